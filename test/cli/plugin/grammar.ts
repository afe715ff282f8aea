import { Command } from 'commander';
import { vi } from 'vitest';
import { runCli } from '../../../src/cli/program.ts';

/** The CLI's real grammar, caught as it is about to parse. */
export async function cliGrammar(): Promise<Command> {
  const parse = vi.spyOn(Command.prototype, 'parseAsync').mockResolvedValue(new Command());
  await runCli([]);
  const program = parse.mock.contexts[0] as Command;
  parse.mockRestore();
  return program;
}
