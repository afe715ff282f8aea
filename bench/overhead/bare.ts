// A run's `claude` calls, recorded and then made again with no engine around them.
import { randomUUID } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MARKS_VARIABLE } from '../../src/processes/marks.ts';
import { folderWith } from '../../test/support/project.ts';
import { ownClaude, type Theatre } from '../../test/support/sealed.ts';
import { inNewProject, start } from './relay.ts';
import { type Command, timed } from './timed.ts';

export type Call = Pick<Command, 'args' | 'env' | 'stdin'>;

function recorder(): string {
  return `#!${process.execPath}
const fs = require('node:fs');
const call = { args: process.argv.slice(2), env: process.env, stdin: '' };
const client = require('node:child_process').spawn(${JSON.stringify(ownClaude())}, call.args, { stdio: ['pipe', 1, 2] });
process.stdin.on('data', (chunk) => (call.stdin += chunk)).pipe(client.stdin);
client.on('close', (code) => {
  fs.appendFileSync(__dirname + '/calls.jsonl', JSON.stringify(call) + '\\n');
  process.exit(code);
});
`;
}

/** The stages' calls. The engine's question about the login is left out, and so counts as its overhead. */
export async function recordCalls(): Promise<Call[]> {
  const folder = folderWith({ 'claude.cjs': recorder() });
  const claude = join(folder, 'claude.cjs');
  chmodSync(claude, 0o755);
  await inNewProject({}, (theatre) =>
    timed({ ...start(theatre), env: { ...theatre.env, NEURALRELAY_CLAUDE: claude } }),
  );
  const lines = readFileSync(join(folder, 'calls.jsonl'), 'utf8').trimEnd().split('\n');
  return lines.map((line) => JSON.parse(line) as Call).filter(({ args }) => args.includes('--session-id'));
}

export function bareCall({ args, env, stdin }: Call, theatre: Theatre): Command {
  return {
    program: ownClaude(),
    args: args.with(args.indexOf('--session-id') + 1, randomUUID()),
    cwd: theatre.root,
    env: { ...env, ...theatre.env, [MARKS_VARIABLE]: undefined },
    // The other lines set up the engine's hooks, and answer them.
    stdin: stdin?.split(/(?<=\n)/).find((line) => (JSON.parse(line) as { type: string }).type === 'user'),
  };
}
