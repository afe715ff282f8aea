import type { Command } from 'commander';
import { expect, it } from 'vitest';
import { COMMAND_CODE } from '../../src/cli/grammar/code.ts';
import { cliGrammar } from './plugin/grammar.ts';

function pathsIn(parent: Command): string[] {
  return parent.commands.flatMap((one) => [one.name(), ...pathsIn(one).map((path) => `${one.name()} ${path}`)]);
}

it('has code for every command but those that only hold others', async () => {
  const without = pathsIn(await cliGrammar()).filter((path) => !(path in COMMAND_CODE));
  // The bridge needs the grammar itself, so the program gives it its code.
  expect(without).toEqual(['plugin', 'token', 'bridge']);
});
