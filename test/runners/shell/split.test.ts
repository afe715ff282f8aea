import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { quote } from 'shell-quote';
import { expect, it } from 'vitest';
import { plainCommands } from '../../../src/runners/shell/plain.ts';
import { splitCommands } from '../../../src/runners/shell/split.ts';
import { scratchFolder } from '../../support/project.ts';
import { lacks } from '../../support/tools.ts';

it('reads back any words that were quoted for a shell', () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab \'"\\$`;|&<>()#*'.split('')), minLength: 1 });
  fc.assert(
    fc.property(fc.array(word, { maxLength: 4 }), (words) => {
      expect(splitCommands(quote(['run', ...words]))).toEqual([{ words: ['run', ...words], writesTo: [] }]);
    }),
    { seed: 11, numRuns: 500 },
  );
});

it.skipIf(lacks('bash'))('finds in a plain command the words that bash does', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab  \'\'""\\$`;&(#{=!'.split('')), maxLength: 8 });
  const plain = fc.sample(text, { seed: 12, numRuns: 20_000 }).flatMap((args) => {
    const line = `show ${args}`;
    const [command, ...others] = plainCommands(line) ?? [];
    return command && others.length === 0 && !/[;&] *$|; *;/.test(line) ? [{ line, words: command.words }] : [];
  });
  const input = ['show() { printf "<%s>" show "$@"; echo; }', ...plain.map(({ line }) => line)].join('\n');
  const shown = execFileSync('bash', { input, cwd: scratchFolder(), encoding: 'utf8' });

  expect(plain.length).toBeGreaterThan(1000);
  expect(shown.trimEnd().split('\n')).toEqual(plain.map(({ words }) => `<${words.join('><')}>`));
});
