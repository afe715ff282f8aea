import { expect, it } from 'vitest';
import { DOUBLE, development, SOURCE, TASK, testFile } from '../../support/calculator.ts';
import { inTurn } from '../../support/cast.ts';
import { calculator, NODE_TEST, pipeline } from '../../support/runs.ts';

it('sends back a criterion that rests on a skipped test, until the skip is declared', async () => {
  const skipped = testFile(DOUBLE, { 'doubles two': 'assert.equal(double(2), 4);' }).replace('test("', 'test.skip("');
  const write = { ...SOURCE, 'test/double.test.js': skipped };
  const submit = { handoff: development(), outcomes: [{ id: 'AC1', status: 'pass', tests: ['doubles two'] }] };
  const declared = { ...submit, test_changes: [{ test: 'doubles two', reason: 'It needs a service.' }] };
  const play = calculator(pipeline('requirements', 'implementation', 'review') + NODE_TEST, {
    implementation: inTurn({ write, submit }, { submit: declared }),
  });
  const run = await play.start(TASK);
  expect(play.cues[2].message).toContain('test_skipped: test/double.test.js::doubles two\nIt is cited for AC1');
  expect(run.findings).toContainEqual(expect.objectContaining({ declaredAs: 'T1', resolved: true }));
  expect(run.status).toBe('approved');
});
