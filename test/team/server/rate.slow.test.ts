import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { postBodies } from '../../../src/team/push/send.ts';
import { RATES } from '../../../src/team/server/rate.ts';
import { createToken } from '../../../src/team/server/tokens.ts';
import { aSummary } from '../../support/summaries.ts';
import { serverOn } from './databases.ts';
import { pushed, read, sqliteFile } from './servers.ts';

const ONE = { project: 'p', runs: [pushed(aSummary())] };
const get = (server: string, token: string) =>
  fetch(`${server}/api/v1/runs`, { headers: { Authorization: `Bearer ${token}` } });

it('limits failed logins, and locks no valid token out of their address', async () => {
  const team = await serverOn(sqliteFile());
  const signIn = (token: string) =>
    fetch(`${team.server}/api/v1/session`, { method: 'POST', body: JSON.stringify({ token }) });
  for (let tries = 0; tries < RATES.failures.points; tries++)
    expect((await (tries % 2 ? signIn(`nrt_${tries}`) : get(team.server, 'nrt_wrong'))).status).toBe(401);

  const refused = await signIn('nrt_another');
  expect([refused.status, Number(refused.headers.get('Retry-After')) > 0]).toEqual([429, true]);
  expect((await postBodies({ ...team, token: 'nrt_wrong' }, [ONE])).failure?.code).toBe('unauthorized');
  expect((await signIn(team.token)).status).toBe(200);
  expect((await postBodies(team, [ONE])).failure).toBeNull();
});

it("limits one token's requests and no other's, and a push waits that out", async () => {
  const team = await serverOn(sqliteFile());
  const { token } = await createToken(team.database, { name: 'other', scopes: ['read'] });
  const answers = await Promise.all(
    Array.from({ length: RATES.requests.points + 5 }, () => get(team.server, team.token)),
  );
  expect(answers.filter(({ status }) => status === 429)).toHaveLength(5);
  expect((await get(team.server, token)).status).toBe(200);

  expect(await postBodies(team, [ONE])).toMatchObject({ failure: null, results: [{ outcome: 'created' }] });
  expect(await read({ ...team, token }, 'runs')).toMatchObject({ total: 1 });
});

it.each([
  ['runs', true, 413],
  ['runs', false, 401],
  ['session', false, 413],
])('answers a client that sends 30 MB to %s before it reads (with a token: %s)', async (route, isKnown, status) => {
  const team = await serverOn(sqliteFile());
  const body = Buffer.alloc(30_000_000, ' ');
  const socket = connect(Number(new URL(team.server).port), '127.0.0.1');
  const token = isKnown ? team.token : 'nrt_wrong';
  const head = `Host: localhost\r\nConnection: close\r\nAuthorization: Bearer ${token}\r\nContent-Length: ${body.length}`;
  socket.write(`POST /api/v1/${route} HTTP/1.1\r\n${head}\r\n\r\n`);
  socket.write(body);
  await once(socket, 'drain');
  expect(await text(socket)).toMatch(`HTTP/1.1 ${status}`);
  expect(team.log).toEqual([]);
});
