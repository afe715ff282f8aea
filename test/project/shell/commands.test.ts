import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { quote } from 'shell-quote';
import { expect, it } from 'vitest';
import { commandsIn, readLine } from '../../../src/project/shell/commands.ts';
import { scratchFolder } from '../../support/project.ts';
import { lacks } from '../../support/tools.ts';

it.each([
  ['timeout 60 jest', [{ lead: ['timeout', '60'], words: ['jest'] }]],
  ['cross-env CI=1 git push', [{ lead: ['cross-env', 'CI=1'], words: ['git', 'push'] }]],
  ['bash -euo pipefail -c "git push" x', [{ words: ['git', 'push'] }]],
  ['sh -ce -- "git push"', [{ words: ['git', 'push'] }]],
  ['bash deploy.sh -c ls', [{ words: ['bash', 'deploy.sh', '-c', 'ls'] }]],
  ['[[ 2 > 1 ]]', [{ words: ['[['], writesTo: [] }]],
  ['a && b > f c 2>&1 | d', [{ writesTo: [], next: '&&' }, { words: ['b', 'c'], writesTo: ['f'], next: '|' }, {}]],
  ["node <<'E' | tail\ngit push\nE", [{ words: ['node'], input: 'git push\n', next: '|' }, { words: ['tail'] }]],
  ["node <<'E' 2>&1 | tail\n1\nE", [{ words: ['node'] }, { words: ['tail'] }]],
  ['node -e "(() => 1)()"', [{ words: ['node', '-e', '(() => 1)()'], literal: true }]],
  ['(cd a && b); cd c; d', [{}, { moves: ['a'] }, { moves: [] }, { moves: ['c'] }]],
  ['a "$(b)" || c', [{ words: ['b'], substituted: true }, { literal: false, next: '||' }, { literal: true }]],
])('reads %j', (line, commands) => {
  expect(readLine(line)).toMatchObject({ commands, sure: true });
});

it('reads back any words that were quoted for a shell', () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab \'"\\$`;|&<>()#*'.split('')), minLength: 1 });
  fc.assert(
    fc.property(fc.array(word, { maxLength: 4 }), (words) => {
      expect(commandsIn(quote(['run', ...words]))).toMatchObject([{ words: ['run', ...words], writesTo: [] }]);
    }),
    { seed: 11, numRuns: 500 },
  );
});

it.skipIf(lacks('bash'))('finds in a plain command the words that bash does', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab  \'\'""\\$`;&(#{=!'.split('')), maxLength: 8 });
  const plain = fc.sample(text, { seed: 12, numRuns: 8000 }).flatMap((args) => {
    const line = `show ${args}`;
    const { commands, sure } = readLine(line);
    const [command, ...others] = commands;
    return sure && command?.literal && others.length === 0 && !/[;&\\] *(#.*)?$|; *;/.test(line)
      ? [{ line, words: command.words }]
      : [];
  });
  const input = ['show() { printf "<%s>" show "$@"; echo; }', ...plain.map(({ line }) => line)].join('\n');
  const shown = execFileSync('bash', { input, cwd: scratchFolder(), encoding: 'utf8' });

  expect(plain.length).toBeGreaterThan(1000);
  expect(shown.trimEnd().split('\n')).toEqual(plain.map(({ words }) => `<${words.join('><')}>`));
});
