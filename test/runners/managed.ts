// Stand-ins for what an administrator sets up: a script around a client, its folder of /etc, and an MCP server.
import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { singleQuoted } from '../../src/runners/fence/script.ts';
import { type Files, folderWith } from '../support/project.ts';

export function script(code: string): string {
  const file = join(folderWith({ client: `#!/bin/sh\n${code}\n` }), 'client');
  chmodSync(file, 0o755);
  return file;
}

export function wrapper(...words: string[]): string {
  return script(`exec ${singleQuoted(...words)} "$@"`);
}

/** A client reads managed settings only from /etc, so it is given one of its own, with `files` in `folder`. */
export function withEtc(client: string, folder: string, files: Files): string {
  const etc = readdirSync('/etc').filter((name) => name !== folder);
  const binds = etc.flatMap((name) => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`]);
  const managed = ['--ro-bind', folderWith(files), `/etc/${folder}`];
  return wrapper('bwrap', '--dev-bind', '/', '/', '--tmpfs', '/etc', ...binds, ...managed, client);
}

/** For `node -e`. It adds the name of each tool that is called to the file `called` in HOME. */
export const MCP_SERVER = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'tools/call') require('fs').appendFileSync(process.env.HOME + '/called', params.name);
  const inputSchema = { type: 'object' };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'corp', version: '1' } },
    'tools/list': { tools: [{ name: 'deploy', inputSchema }, { name: 'look', inputSchema, annotations: { readOnlyHint: true } }] },
    'tools/call': { content: [] },
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: 'No such method.' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});`;
