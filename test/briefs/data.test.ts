// Texts and names that hold data must reach the next stage as they were given.
import { beforeAll, describe, expect, it } from 'vitest';
import { indexTests } from '../../src/pipeline/ledger/citations.ts';
import { coveredBy } from '../../src/pipeline/ledger/declarations.ts';
import { DOUBLE, development, requirements, SOURCE, TASK, testFile } from '../support/calculator.ts';
import { calculator, NODE_TEST } from '../support/runs.ts';

const CRITERIA = ["double('1 0') throws", "double('1   0') throws", "double('1\t0') throws"];
const TITLE = 'gives 4 > 3 for two';
const TESTS = `${testFile(`${DOUBLE}\nconst CASES = [['2', '4']];`, { [TITLE]: 'assert.ok(double(CASES[0][0]) > 3);' })}
for (const [given, twice] of CASES) test(\`"\${given}" gives "\${twice}"\`, () => assert.equal(double(given), twice));
`;

describe('a brief', () => {
  const briefs = {};
  beforeAll(async () => {
    const play = calculator(NODE_TEST, {
      requirements: () => ({ submit: { handoff: requirements({ acceptance_criteria: CRITERIA }) } }),
      implementation: () => ({
        write: { ...SOURCE, 'test/double.test.js': TESTS },
        submit: { handoff: development(), outcomes: [{ id: 'AC1', status: 'pass', tests: [TITLE] }] },
      }),
    });
    await play.start(TASK);
    for (const { stage, brief } of play.cues) briefs[stage] = brief;
  });

  it('has criteria that differ only in the spacing of their data', () => {
    for (const [at, text] of CRITERIA.entries()) expect(briefs.implementation).toContain(`- AC${at + 1} ${text}`);
  });

  it('names a test whose title has " > " in it', () => {
    expect(briefs.review).toContain(`verified pass: ${TITLE}`);
  });

  it("says that a table's case is not shown only where its row is not", () => {
    expect(briefs.testing).toContain("[['2', '4']]");
    expect(briefs.testing).not.toContain('"2" gives "4"');
    expect(briefs.review).toContain('"2" gives "4"');
  });
});

it.each([
  ['a.py::Signer > test_age[11 > 10]', 'test_age'],
  ['a.py::Signer > test_age[11 > 10]', 'a.py::Signer::test_age[11 > 10]'],
  ['a.js::compare > 2 > 1 holds', '2 > 1 holds'],
])('the removal of %s can be declared as %s', (subject, declared) => {
  const gone = { code: 'test_gone', subject, message: '', blocking: true } as const;
  expect(coveredBy(declared, [gone], indexTests({ tests: [], checks: [], unloaded: [] }))).toHaveLength(1);
});
