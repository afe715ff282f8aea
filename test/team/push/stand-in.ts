import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

type Answer = (response: ServerResponse, body: string) => void;

export const takeAll: Answer = (response, body) => {
  response.end(JSON.stringify({ results: JSON.parse(body).runs.map(() => ({ outcome: 'created' })) }));
};

/** Something at a server's address, for the current test. It keeps each body, and `answer` may be changed. */
export async function standIn(answer: Answer) {
  const http = createServer(async (request, response) => {
    const body = await text(request);
    self.bodies.push(body);
    self.answer(response, body);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => http.close().closeAllConnections());
  const server = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  const self = { server, token: 'nrt_abc', bodies: [] as string[], answer };
  return self;
}
