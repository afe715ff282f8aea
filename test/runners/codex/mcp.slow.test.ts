// Which of the user's MCP tools an agent on Codex can call. The client and the MCP server are real.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { LACKS_CODEX } from '../../support/sealed-codex.ts';
import { openTrial, WRITER } from '../contract/harness.ts';
import { MCP_SERVER } from '../managed.ts';
import { codexHarness } from './harness.ts';

/** A cast's moves call no MCP tool, so this model tries each of the server's, and then ends. Gives its address. */
async function modelThatTriesEach(): Promise<string> {
  const items = ['deploy', 'look'].map((tool) => ({
    type: 'custom_tool_call',
    call_id: tool,
    name: 'exec',
    input: `await tools.mcp__corp__${tool}({})`,
  }));
  const server = createServer((incoming, out) => {
    const item = incoming.method === 'POST' ? items.shift() : undefined;
    const events = [
      ...(item ? [{ type: 'response.output_item.done', item }] : []),
      { type: 'response.completed', response: { id: 'response' } },
    ];
    incoming.resume().on('end', () => out.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
}

it.skipIf(LACKS_CODEX).each([
  ['the tool that it lists', 'mcp__corp__deploy', '', 'deploy'],
  ['each tool of a server that it lists', 'mcp__corp', '', 'deploylook'],
  ['none that the user wants to be asked about', 'mcp__corp', 'tools.deploy.approval_mode = "prompt"', 'look'],
])('an agent can call %s', async (_, listed, own, called) => {
  const corp = `[mcp_servers.corp]\ncommand = "node"\nargs = ["-e", ${JSON.stringify(MCP_SERVER)}]\nrequired = true\n${own}`;
  const trial = await openTrial(codexHarness(corp), []);
  const config = join(trial.env.CODEX_HOME ?? '', 'config.toml');
  writeFileSync(config, readFileSync(config, 'utf8').replace(/http:[^"]+/, await modelThatTriesEach()));

  await trial.send({ policy: { ...WRITER, tools: [...WRITER.tools, listed] } });
  expect(readFileSync(join(trial.env.HOME ?? '', 'called'), 'utf8')).toBe(called);
});
