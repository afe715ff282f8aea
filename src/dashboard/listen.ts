import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { errorCode, UserError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';

export interface Listening {
  /** With no closing slash. */
  url: string;
  /** Lets the requests in hand finish, for a while. */
  close(): Promise<void>;
}

const GRACE_MS = 3000;

/** Port 0 is any free one. A UserError for an address that cannot be had has the system's error as its cause. */
export async function listen(app: Hono, { host, port }: { host: string; port: number }): Promise<Listening> {
  const answer = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void answer(request, response));
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new UserError(whyNotListening(errorCode(error), oneLine(host, 80), port), { cause: error });
  }
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const impatient = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await once(server.close(), 'close');
      clearTimeout(impatient);
    },
  };
}

function whyNotListening(code: string | undefined, host: string, port: number): string {
  if (code === 'EADDRINUSE') return `Port ${port} is in use. Choose another with --port.`;
  if (code === 'EACCES') return `You may not listen on port ${port}. Choose one above 1023 with --port.`;
  return `Cannot listen on ${host} (${code ?? 'no cause given'}). Expected an address of this machine.`;
}

export function readPort(written: string): number {
  const port = /^\d{1,5}$/.test(written.trim()) ? Number(written) : Number.NaN;
  if (port <= 65_535) return port;
  throw new UserError(`--port: "${oneLine(written, 40)}" is not a number from 1 to 65535, or 0 for any free port.`);
}
