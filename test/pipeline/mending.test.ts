import { expect, it } from 'vitest';
import { isToMend, redsMeant } from '../../src/pipeline/mending.ts';

it.each([
  'fix the failing tests',
  'Fix the tests',
  'Fix CI',
  'CI is red',
  'make the test suite run again',
  'Implement the parser so the tests pass',
  'Implement it so that the tests in test/parse.test.js pass',
  'Get all the unit tests passing on Node 24',
  '`npm test` fails since the upgrade',
  'The test suite no longer runs',
  'pytest doesn’t start',
  'The tests are\nbroken after the merge',
  'Repair the broken integration tests',
  'Keep going until CI is green',
])('takes %j for a task to mend the tests', (task) => {
  expect(isToMend({ task })).toBe(true);
});

it.each([
  'Add double(n)',
  'Fix the login bug and add tests',
  'Write a failing test first, then fix the rounding',
  'Add failing tests for the parser',
  'Add paging, and make sure the tests pass',
  'Refactor the cart so the tests still pass',
  'Make the tests run faster',
  'Make the tests run in parallel',
  'Send a mail if the tests fail',
  'Make sure no tests fail',
  'The latest release is broken',
  'Fix the testimonials page',
])('does not take %j for one, unless the flag says so', (task) => {
  expect(isToMend({ task })).toBe(false);
  expect(isToMend({ task, fixTests: true })).toBe(true);
});

const REDS = [
  ['test/parser.test.js', 'reads a header'],
  ['test/parser.test.js', 'reads a list'],
  ['tests/unit/test_cart.py', 'test_rounding_up'],
].map(([file = '', title]) => ({ file, title, cited: `${file}::${title}` }));

it.each([
  ['CI is red on main. Make the tests pass.', [0, 1, 2]],
  ['Fix the failing tests. The log ends with "reads a list".', [0, 1, 2]],
  ['Get all the unit tests passing', [0, 1, 2]],
  ['The unit tests are failing', [0, 1, 2]],
  ['Fix the failing checkout test', [0, 1, 2]],
  ['The parser tests are failing', [0, 1]],
  ['Make the tests in test/parser.test.js pass', [0, 1]],
  ['Fix the failing test "reads a list"', [1]],
  ['Fix the failing rounding test', [2]],
  ['The test fails: `test_rounding_up`', [2]],
])('%j means the red tests %j', (task, meant) => {
  expect(redsMeant(task, REDS)).toEqual(meant.map((at) => REDS[at]));
});
