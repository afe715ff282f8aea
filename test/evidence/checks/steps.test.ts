import fc from 'fast-check';
import { quote } from 'shell-quote';
import { describe, expect, it } from 'vitest';
import { linksIn, stepsIn } from '../../../src/evidence/checks/steps.ts';
import { recipeOf } from '../../../src/project/manifests/makefile.ts';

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
      expect(linksIn(`${script.join('')}last`)).toEqual(expected);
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
