import fc from 'fast-check';
import { quote } from 'shell-quote';
import { describe, expect, it } from 'vitest';
import { recipeOf } from '../../../src/project/manifests.ts';
import { commandsIn } from '../../../src/project/shell/commands.ts';
import { expandedSteps, stepsIn } from '../../../src/project/shell/steps.ts';
import { folderWith } from '../../support/project.ts';

const SEEDED = { seed: 1, numRuns: 200 };

describe('the steps of a shell script', () => {
  it.each([
    ['./check.sh > out.log 2>&1', [['./check.sh']]],
    ['pytest -n 2 >> log', [['pytest', '-n', '2']]],
    ['PYTHONPATH=$(pwd) pytest # all of them', [['pytest']]],
    ['(cd api && pytest) |& tee log', [['cd', 'api'], ['pytest'], ['tee', 'log']]],
    ['case $1 in unit) pytest ;; esac', [['pytest']]],
    ['timeout 60 jest', [['jest']]],
  ])('reads %s', (script, steps) => {
    expect(stepsIn(script)).toEqual(steps);
  });

  it('gives back the words and operators that a script was made of', () => {
    const link = fc.record({
      words: fc.array(fc.stringMatching(/^[\w ;&|"'./-]{1,8}$/), { maxLength: 3 }).map((args) => ['tool', ...args]),
      next: fc.constantFrom('&&', '||', '|', ';'),
      before: fc.constantFrom('', 'CI=1 ', 'env A=b '),
      after: fc.constantFrom('', ' > log', ' 2>&1', ' \\\n', ' \\\r\n'),
    });
    const property = fc.property(fc.array(link), (links) => {
      const script = links.map(({ words, next, before, after }) => `${before}${quote(words)}${after} ${next} `);
      const expected = [...links, { words: ['last'], next: ';' }].map(({ words, next }) => ({ words, next }));
      expect(commandsIn(`${script.join('')}last`)).toMatchObject(expected);
    });
    fc.assert(property, SEEDED);
  });

  it('reads any text, and finds no empty step', () => {
    const property = fc.property(fc.stringMatching(/^[a2 \n\r$(){}<>|&;#\\"'*=]{0,30}$/), (script) => {
      expect(stepsIn(script)).not.toContainEqual([]);
    });
    fc.assert(property, SEEDED);
  });
});

it.each(['\n', '\r\n'])('reads a recipe from all the rules of its target, with line ends %j', (end) => {
  const lines = ['test: lint a.c', 'lint:', '\truff', 'test:', '\t@pytest \\', '-q', '\t-$(MAKE) docs', ''];
  expect(recipeOf(lines.join(end), 'test')).toEqual(['make lint', 'pytest  -q', 'make docs || true']);
  expect(recipeOf(lines.join(end), 'docs')).toBeUndefined();
});

it.each([
  ['npm test -- -w', ['tsc', 'jest -w']],
  ['npm test --workspaces', ['npm test --workspaces']],
  ['bun run own', ['bun test']],
  ['bun test', ['bun test']],
  ['run-s lint:*', ['eslint .']],
  ['make', ['python3 -m pytest']],
  ['sh ci/all.sh -x', ['cd ci/..', 'tsc', 'jest -x']],
  ['(cd ci && ./unsure.sh); npm run lint:js', ['cd ci', 'mypy .', 'eslint .']],
  ['node_modules/.bin/jest', ['node_modules/.bin/jest']],
  ['npm run loop', ['tsc']],
])('follows %s through the scripts of the project', (command, steps) => {
  const scripts = { pretest: 'tsc', test: 'jest', own: 'bun test', 'lint:js': 'eslint .', loop: 'tsc; npm run loop' };
  const root = folderWith({
    'package.json': JSON.stringify({ scripts }),
    Makefile: 'PYTHON = python3\ntest:\n\t$(PYTHON) -m pytest\n',
    'ci/all.sh': 'cd "$(dirname "$0")/.."\nnpm test -- "$@"\n',
    'ci/unsure.sh': 'mypy . <<END\n`date`\nEND\n',
    'node_modules/.bin/jest': '#!/bin/sh\nexec node jest.js\n',
  });
  expect(expandedSteps(command, root).map((words) => words.join(' '))).toEqual(steps);
});
