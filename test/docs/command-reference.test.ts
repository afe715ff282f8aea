import type { Command } from 'commander';
import { expect, it } from 'vitest';
import { cliGrammar } from '../cli/plugin/grammar.ts';
import { read } from './pages.ts';

const SECTIONS = read('docs/commands.md').split(/^## /m).slice(1);

const shownIn = (command: Command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter((inner) => inner.name() !== 'help');

/** Its flags and subcommands, at any depth. The page says once that all take `--json`. */
function wordsOf(command: Command): string[] {
  const flags = command.options.flatMap(({ hidden, long }) => (hidden || !long || long === '--json' ? [] : long));
  return [...flags, ...shownIn(command).flatMap((inner) => [inner.name(), ...wordsOf(inner)])];
}

it('docs/commands.md has a section for each command, which names all that its help does', async () => {
  const commands = shownIn(await cliGrammar());
  const missing = commands.flatMap((command) => {
    const section = SECTIONS.find((text) => text.split('\n')[0]?.split(' ').includes(command.name()));
    const words = section?.match(/[\w-]+/g) ?? [];
    return [command.name(), ...wordsOf(command)]
      .filter((word) => !words.includes(word))
      .map((word) => `${command.name()}: ${word}`);
  });
  expect(commands.length).toBeGreaterThan(15);
  expect(missing).toEqual([]);
});
