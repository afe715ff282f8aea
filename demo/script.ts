// What the scripted model says in the demo. The first version of the code really has the bug that the tester finds.
import { join } from 'node:path';
import { byCycle, type Cast, type Cue, inTurn, type Move } from '../test/support/cast.ts';

export const TASK = 'Add splitBill(cents, people), which shares a bill evenly';

function source(shares: string): string {
  return `/** Each person's share of the bill, in cents. */
export function splitBill(cents, people) {
  if (!Number.isInteger(people) || people < 1) throw new RangeError('people must be a whole number, 1 or more');
${shares}
}
`;
}

const FIRST_TRY = source('  return Array.from({ length: people }, () => Math.round(cents / people));');
const FIXED = source(`  const share = Math.floor(cents / people);
  const spare = cents - share * people;
  return Array.from({ length: people }, (_, person) => (person < spare ? share + 1 : share));`);

const IMPORTS = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { splitBill } from '../src/split.js';
`;

const UNIT_TESTS = `${IMPORTS}
test('splits an even bill', () => {
  assert.deepEqual(splitBill(900, 3), [300, 300, 300]);
});

test('refuses a table of none', () => {
  assert.throws(() => splitBill(900, 0), RangeError);
});
`;

const EDGE_TESTS = `${IMPORTS}
test('loses no cent of an uneven bill', () => {
  const paid = splitBill(100, 3).reduce((sum, share) => sum + share, 0);
  assert.equal(paid, 100, \`the shares add up to \${paid}, not 100\`);
});

test('gives one person the whole bill', () => {
  assert.deepEqual(splitBill(101, 1), [101]);
});

test('splits a bill of nothing', () => {
  assert.deepEqual(splitBill(0, 2), [0, 0]);
});
`;

const UNEVEN = ['loses no cent of an uneven bill'];

const requirements = {
  handoff: {
    task_summary: 'Add splitBill, which shares a bill in cents among several people.',
    acceptance_criteria: ['splitBill(900, 3) returns [300, 300, 300]', 'splitBill(900, 0) throws a RangeError'],
    technical_constraints: ['Amounts are whole cents, as in src/bill.js'],
    out_of_scope: ['Shares by what each person ordered'],
    affected_modules: ['src/split.js', 'test/split.test.js'],
    domain_glossary: { share: 'What one person pays, in cents' },
    estimated_complexity: 'simple',
  },
  key_context: [{ path: 'src/bill.js', start_line: 1, end_line: 5, why: 'How amounts are handled' }],
};

const development = {
  files_changed: [
    { path: 'src/split.js', change_type: 'created', summary: 'splitBill' },
    { path: 'test/split.test.js', change_type: 'created', summary: 'A test for each criterion' },
  ],
  functions_added: [
    { name: 'splitBill', file: 'src/split.js', signature: 'splitBill(cents, people)', purpose: 'Shares a bill evenly' },
  ],
  unit_tests_written: {
    count: 2,
    passing: 2,
    files: ['test/split.test.js'],
    summary: 'An even bill, and a table of none',
  },
  coverage_gaps: ['A bill that does not divide evenly', 'A table of one person', 'A bill of zero cents'],
  properties_believed: [
    { property: 'The shares add up to the bill', confidence: 'medium', evidence: 'Tested on an even bill only' },
  ],
  known_risks: [],
  integration_points: ['Takes the result of total() in src/bill.js'],
};

const bug = {
  severity: 'high',
  description: 'Rounding each share loses a cent',
  location: 'src/split.js:4',
  counterexample: 'splitBill(100, 3) is [33, 33, 33], which adds up to 99',
  suggested_fix: 'Round down, and hand out the spare cents',
  tests: UNEVEN,
};

const testing = {
  test_summary: { total: 3, passing: 2, failing: 1, skipped: 0, coverage_delta: 'Not measured' },
  bugs_found: [bug],
  test_files_created: ['test/split.edges.test.js'],
  remaining_risks: [],
  recommended_focus_for_reviewer: 'src/split.js:4, where the shares are rounded',
};

const review = {
  verdict: 'approved',
  quality_score: 9,
  summary: 'The spare cents are handed out, and the test that showed the loss passes.',
  chain_quality: { requirements_clarity: 7, dev_handoff_completeness: 9, test_coverage_adequacy: 8 },
  issues: [],
  recommendations: [],
};

function read(path: string): (cue: Cue) => Move {
  return ({ root }) => ({ calls: [{ tool: 'Read', input: { file_path: join(root, path) } }] });
}

export const CAST: Cast = {
  requirements: inTurn(read('src/bill.js'), { submit: requirements }),
  implementation: byCycle(
    inTurn(
      { write: { 'src/split.js': FIRST_TRY, 'test/split.test.js': UNIT_TESTS }, run: 'node --test test/split.test.js' },
      {
        submit: {
          handoff: development,
          outcomes: [
            { id: 'AC1', status: 'pass', tests: ['splits an even bill'] },
            { id: 'AC2', status: 'pass', tests: ['refuses a table of none'] },
          ],
        },
      },
    ),
    inTurn(
      { write: { 'src/split.js': FIXED }, run: 'node --test' },
      {
        submit: {
          handoff: development,
          outcomes: [{ id: 'B1', status: 'pass', note: 'The spare cents are handed out.' }],
        },
      },
    ),
  ),
  testing: inTurn(
    { write: { 'test/split.edges.test.js': EDGE_TESTS }, run: 'node --test test/split.edges.test.js' },
    {
      submit: {
        handoff: testing,
        outcomes: [
          { id: 'G1', status: 'fail', tests: UNEVEN },
          { id: 'G2', status: 'pass', tests: ['gives one person the whole bill'] },
          { id: 'G3', status: 'pass', tests: ['splits a bill of nothing'] },
          { id: 'P1', status: 'fail', tests: UNEVEN },
        ],
      },
    },
  ),
  review: () => ({ submit: { handoff: review } }),
};
