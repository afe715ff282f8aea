import { expect, it } from 'vitest';
import { summariseCoverage } from '../../../src/evidence/coverage/changed-lines.ts';
import type { Stretch } from '../../../src/evidence/coverage/reach.ts';

const NO_RATES = { before: undefined, now: undefined };
const changed = (path: string, ...lines: number[]) => ({
  path,
  lines,
  points: lines.map((line) => ({ path, line, column: 0, lastLine: line, lines: [line], inFunction: true })),
});
const FILES = [changed('a.ts', 2, 3), changed('new.ts', 1)];
const tests = ['one.test.ts', 'two.test.ts'].map((file) => ({
  file,
  name: 't',
  title: 't',
  status: 'passed' as const,
}));
const traced = (...stretches: Stretch[]) => ({
  tests,
  coverage: null,
  reach: { points: FILES.flatMap(({ points }) => points), stretches },
});
const ONE = { file: 'one.test.ts', ran: [0] };
const TWO = { file: 'two.test.ts', ran: [] };
const REST = [
  { path: 'a.ts', lines: [{ start: 3, end: 3 }] },
  { path: 'new.ts', lines: [{ start: 1, end: 1 }] },
];

it('counts a changed file that no test loads as uncovered', () => {
  expect(summariseCoverage([traced(ONE, TWO)], FILES, NO_RATES)).toEqual({
    delta: '1 of 3 changed lines ran',
    uncovered: REST,
  });
});

it.each([
  ['a child process', [traced(ONE, { ...TWO, isPartial: true })]],
  ['a test file that was not traced', [traced(ONE)]],
  ['a suite that goes by its exit code', [traced(ONE, TWO), { tests: null, coverage: null }]],
])('does not say that no test ran a line that %s may have', (_what, suites) => {
  expect(summariseCoverage(suites, FILES, NO_RATES)).toEqual({
    delta: '1 of 3 changed lines ran; 2 more may have, out of sight',
    uncovered: [],
    unseen: REST,
  });
});

it("goes by the project's own reports where nothing was traced, and any one of them is enough", () => {
  const suites = [{ 'a.ts': { ran: [2], missed: [3, 11] } }, { 'a.ts': { ran: [3], missed: [2] } }];
  const summary = summariseCoverage(
    suites.map((coverage) => ({ tests, coverage })),
    [changed('a.ts', 2, 3, 11, 12), changed('new.ts', 1)],
    { before: 0.812, now: 0.84 },
  );
  expect(summary).toEqual({
    delta: '81.2% to 84.0% of lines; 2 of 4 changed lines ran',
    uncovered: [{ path: 'a.ts', lines: [{ start: 11, end: 11 }] }, REST[1]],
  });
});

it('is not put in doubt by a suite whose paths leave the file out', () => {
  const other = { tests: null, coverage: null, isInput: () => false };
  expect(summariseCoverage([traced(ONE, TWO), other], FILES, NO_RATES)?.uncovered).toEqual(REST);
});

it('gives no figure where nothing was measured', () => {
  expect(summariseCoverage([{ tests, coverage: null }], FILES, NO_RATES)).toBeNull();
});
