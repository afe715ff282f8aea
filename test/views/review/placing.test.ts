import { createPatch } from 'diff';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readPatch } from '../../../src/project/hunks.ts';
import { remarksOf } from '../../../src/views/review/marks.ts';
import { carrier, placeMarks } from '../../../src/views/review/placing.ts';
import { begin, claim, finish, runAfter } from '../runs.ts';

const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join('');

it('carries each line that a patch keeps to where it now is, and no line that it changes', () => {
  const edits = fc.array(fc.constantFrom('keep', 'keep', 'remove', 'add'), { minLength: 1, maxLength: 40 });
  fc.assert(
    fc.property(edits, fc.nat(3), (steps, context) => {
      const without = (step: string) => steps.flatMap((one, index) => (one === step ? [] : `line ${index}`));
      const [before, after] = [without('add'), without('remove')];
      const carry = carrier(readPatch(createPatch('a', textOf(before), textOf(after), '', '', { context })).lines);
      expect(before.map((_, at) => carry(at + 1))).toEqual(before.map((line) => after.indexOf(line) + 1 || undefined));
    }),
    { seed: 1 },
  );
});

it('puts a mark under the last of its lines, and one with no line in a hunk at the head', () => {
  const { lines } = readPatch('@@ -10,3 +10,4 @@\n same\n-old\n+new\n+newer\n same\n');
  const marks = [
    { line: 11 },
    { line: 11, removed: true },
    { line: 11, span: 2 },
    { line: 13, span: 9 },
    { line: 2 },
    { was: 11 },
    {},
  ].map((place, id) => ({ path: 'a.js', id, ...place }));
  const { head, below } = placeMarks(lines, marks);
  expect([...below].map(([row, [mark]]) => [mark.id, lines[row].text])).toEqual([
    [0, '+new'],
    [1, '-old'],
    [2, '+newer'],
    [3, ' same'],
  ]);
  expect(head.map(({ id }) => id)).toEqual([4, 5, 6]);
});

it.each([
  ['src/a.js:12', 'src/a.js', 12],
  ['./src/a.js:12-14', 'src/a.js', 12],
  ['`src/a.js`, in parse()', 'src/a.js', undefined],
  ['In src/a.js, line 7.', 'src/a.js', 7],
  ['my docs/a b.md:3', 'my docs/a b.md', 3],
  ['src/gone.js:4', undefined, undefined],
  ['', undefined, undefined],
])('reads the location %j, and keeps the bug whatever it names', (location, path, line) => {
  const run = runAfter(...begin(0), finish({ evidence: { tree: 'then' } }, [claim('B1', { location })]));
  const remarks = remarksOf(run, undefined, (name) => ['src/a.js', 'my docs/a b.md'].find((one) => one === name));
  expect(remarks.map(({ spot }) => [spot?.path, spot?.line, spot?.tree])).toEqual([[path, line, path && 'then']]);
});
