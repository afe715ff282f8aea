import { expect, it } from 'vitest';
import { postBatch } from '../../../src/team/push/request.ts';
import { bodiesOf, postBodies } from '../../../src/team/push/send.ts';
import { MOST_BODY_BYTES } from '../../../src/team/push/wire.ts';
import { aStage, aSummary } from '../../support/summaries.ts';
import { pushed } from '../server/servers.ts';
import { standIn, takeAll } from './stand-in.ts';

const ONE = { project: 'p', runs: [pushed(aSummary())] };

it('keeps each request within the limits, in bytes and not in characters', () => {
  const long = pushed(aSummary({ stages: Array(300).fill(aStage({ name: '語'.repeat(100) })) }));
  const runs = [...Array(150).fill(ONE.runs[0]), ...Array(9).fill(long)];
  const bodies = [...bodiesOf('p', runs)];
  expect(bodies.flatMap((body) => body.runs.map(({ summary }) => summary.stages.length))).toEqual(
    runs.map(({ summary }) => summary.stages.length),
  );
  expect(bodies[0].runs).toHaveLength(100);
  for (const body of bodies) expect(Buffer.byteLength(JSON.stringify(body))).toBeLessThanOrEqual(MOST_BODY_BYTES);
});

it('follows no redirect', async () => {
  const elsewhere = await standIn(takeAll);
  const first = await standIn((response) => response.writeHead(307, { Location: elsewhere.server }).end());
  await expect(postBatch(first, ONE)).rejects.toThrow(`redirects to ${elsewhere.server}`);
  expect(elsewhere.bodies).toEqual([]);
});

it.each(['<html>Sign in</html>', '{"results":[]}'])('does not take a 200 with %s for a receipt', async (page) => {
  const proxy = await standIn((response) => response.end(page));
  await expect(postBatch(proxy, ONE)).rejects.toThrow('did not answer as a NeuralRelay server does');
});

it('gives up on an answer that never ends', async () => {
  const stuck = await standIn((response) => response.write('{'));
  await expect(postBatch(stuck, ONE, 200)).rejects.toThrow('no answer in');
});

it("keeps what was acknowledged before a failure, and prints no escape of the server's", async () => {
  const failing = await standIn((response, body) => {
    takeAll(response, body);
    failing.answer = (next) => next.writeHead(503).end(JSON.stringify({ error: { message: 'Busy\u001b[2J\nnow.' } }));
  });
  const { results, failure } = await postBodies(failing, [ONE, ONE, ONE]);
  expect([results.length, failing.bodies.length]).toEqual([1, 2]);
  expect(failure).toMatchObject({ code: 'unreachable', message: expect.stringContaining('answered 503. Busy now.') });
});

it("waits out a proxy's 429, and leaves a wait that is too long to the next push", async () => {
  const proxy = await standIn((response) => {
    response.writeHead(429, { 'Retry-After': new Date().toUTCString() }).end('<html>Slow down</html>');
    proxy.answer = takeAll;
  });
  expect(await postBodies(proxy, [ONE])).toMatchObject({ failure: null, results: [{ outcome: 'created' }] });
  proxy.answer = (response) => response.writeHead(429, { 'Retry-After': '3600' }).end();
  expect((await postBodies(proxy, [ONE])).failure?.code).toBe('unreachable');
});
