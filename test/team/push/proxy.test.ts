import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { expect, it, onTestFinished, vi } from 'vitest';
import { postBatch } from '../../../src/team/push/request.ts';

/** What a proxy hears of a push. It opens no tunnel. The server's address is this machine's, yet not loopback by name. */
async function heardByProxy(scheme: string, variable: string, noProxy = ''): Promise<string> {
  let heard = '';
  const proxy = createServer((socket) =>
    socket.once('data', (data) => {
      heard += data.toString('latin1');
      socket.end('HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n');
    }),
  );
  const server = createServer((socket) => socket.once('data', () => socket.destroy()));
  const [proxyPort, serverPort] = await Promise.all(
    [proxy, server].map(async (one) => {
      await once(one.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => void one.close());
      return (one.address() as AddressInfo).port;
    }),
  );
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY', 'no_proxy'])
    vi.stubEnv(name, undefined);
  vi.stubEnv(variable, `http://127.0.0.1:${proxyPort}`).stubEnv('NO_PROXY', noProxy);
  const to = { server: `${scheme}://0.0.0.0:${serverPort}`, token: 'nrt_abc' };
  await expect(postBatch(to, { project: 'p', runs: [] })).rejects.toThrow(/Cannot reach.*proxy/i);
  return heard;
}

it.each(['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY'])(
  'asks %s for a tunnel, and shows it no token',
  async (variable) => {
    const heard = await heardByProxy('https', variable);
    expect(heard).toMatch(/^CONNECT 0\.0\.0\.0:\d+ /);
    expect(heard).not.toContain('nrt_');
  },
);

it('goes round the proxy to a server that NO_PROXY names, or that speaks plain HTTP', async () => {
  expect(await heardByProxy('https', 'HTTPS_PROXY', 'example.com,0.0.0.0')).toBe('');
  expect(await heardByProxy('http', 'HTTP_PROXY')).toBe('');
});
