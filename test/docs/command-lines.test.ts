import type { Command } from 'commander';
import { parse } from 'shell-quote';
import { expect, it, vi } from 'vitest';
import { cliGrammar } from '../cli/plugin/grammar.ts';
import { CODE_BLOCKS } from './pages.ts';

/** Also after a prompt, a variable, a pipe or `npx`. The plugin's `/neuralrelay` is split by other rules. */
const INVOCATION = /(?:^|[|&;]) *(?:\$ |\w+=\S* |npx )*neuralrelay (.*)/;

const LINES = CODE_BLOCKS.flatMap(({ where, lang, value }) =>
  value
    .replaceAll('\\\n', ' ')
    .split('\n')
    .flatMap((line) => INVOCATION.exec(line)?.[1] ?? [])
    // In a sample of output, a suggested command has its reason beside it.
    .map((line) => ({ where, line: lang === 'sh' ? line : line.split('  ')[0] })),
);

/** Up to a comment, a pipe or a redirection. */
function argumentsIn(line: string) {
  const words = parse(line, (name) => name).map((word) => (word.op === 'glob' ? word.pattern : word));
  const end = words.findIndex((word) => typeof word !== 'string');
  return end < 0 ? words : words.slice(0, end);
}

function disarm(command: Command, action: () => void) {
  command.configureOutput({ writeOut() {}, writeErr() {} }).exitOverride();
  if (command.commands.length === 0 || command.options.length > 1) command.action(action);
  for (const inner of command.commands) disarm(inner, action);
}

async function complaintAbout(line: string) {
  const grammar = await cliGrammar();
  const action = vi.fn();
  disarm(grammar, action);
  try {
    await grammar.parseAsync(argumentsIn(line), { from: 'user' });
    return action.mock.calls.length === 1 ? null : 'it ran nothing';
  } catch (error) {
    return error.exitCode === 0 ? null : error.message;
  }
}

it('every command line in a code block of the docs parses', async () => {
  const complaints = [];
  for (const { where, line } of LINES) complaints.push({ where, line, complaint: await complaintAbout(line) });
  expect(complaints.length).toBeGreaterThan(30);
  expect(complaints.filter(({ complaint }) => complaint !== null)).toEqual([]);
});

it.each(['strat "a task"', 'start --runner other', 'token create ana', 'status one two'])(
  'a line such as `%s` would be caught',
  async (line) => {
    expect(await complaintAbout(line)).not.toBeNull();
  },
);
