import { expect, it } from 'vitest';
import { type Stretch, testFilesReaching } from '../../../src/evidence/coverage/reach.ts';

const points = [1, 2, 3].map((line) => ({
  path: 'a.js',
  line,
  column: 0,
  lastLine: line,
  lines: [line],
  inFunction: line > 1,
}));
const tests = ['one', 'two'].map((file) => ({ file, status: 'passed' }));
const reaching = (line: number, ...stretches: Stretch[]) =>
  testFilesReaching({ tests, reach: { points, stretches } }, 'a.js', line);
const ONE = { file: 'one', ran: [0, 1] };

it('names the test files that ran a line, and none for a line that none ran', () => {
  expect([2, 3].map((line) => reaching(line, ONE, { file: 'two', ran: [] }))).toEqual([['one'], []]);
});

it('adds the files that may have run it out of sight', () => {
  expect(reaching(2, ONE)).toEqual(['one', 'two']);
  expect(reaching(3, ONE, { file: 'two', ran: [], isPartial: true })).toEqual(['two']);
});

it('does not know for a line that runs on loading, or that was not watched', () => {
  expect([reaching(1, ONE), reaching(9, ONE), reaching(2, { file: null, ran: [1] })]).toEqual([null, null, null]);
});
