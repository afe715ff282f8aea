// Whole runs in which it matters what a file is, which file a path means, or what the base is.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { workOf } from '../../src/chain/queries.ts';
import { undoRun } from '../../src/engine/undo.ts';
import { ADD, development, TASK, testFile } from '../support/calculator.ts';
import { type Files, git } from '../support/project.ts';
import { calculator, NO_CHECKS, NODE_TEST, pipeline, standing } from '../support/runs.ts';

const DEVELOPER = pipeline('implementation');

function develops(write: Files) {
  const files_changed = Object.keys(write).map((path) => ({ path, change_type: 'modified', summary: 'In step' }));
  const handoff = development({
    files_changed,
    functions_added: [],
    unit_tests_written: { count: 0, passing: 0, files: [], summary: 'None were needed' },
  });
  return { implementation: () => ({ write, submit: { handoff } }) };
}

describe('a file that the source imports, edited in step with it', () => {
  const shifted = (path: string, by: number) => ({
    'src/add.js': `exports.add = (a, b) => a + b + require('./${path}') - ${by};\n`,
    [`src/${path}`]: `module.exports = ${by};\n`,
  });

  it.each(['fixtures/shift.js', '__generated__/shift.js', 'app.config.js'])('is source: %s', async (path) => {
    const idle = { 'test/idle.test.js': testFile(ADD, { idle: 'assert.equal(add(1, 1), 2);' }) };
    const play = calculator(DEVELOPER + NODE_TEST, develops({ ...shifted(path, 2), ...idle }), shifted(path, 1));
    const run = await play.start(TASK);
    // Without the change, both files are put back, so the new test passes there too.
    expect([run.status, standing(run)]).toEqual(['passed', ['test_passes_without_change test/idle.test.js::idle']]);
  });

  it('is a helper where the config says so', async () => {
    const config = `${DEVELOPER + NODE_TEST}settings: { max_rework_cycles: 0, files: { helper: src/fixtures/ } }`;
    const run = await calculator(
      config,
      develops(shifted('fixtures/shift.js', 2)),
      shifted('fixtures/shift.js', 1),
    ).start(TASK);
    expect(standing(run)).toEqual(['test_expectation_changed test/add.test.js::adds two numbers']);
  });
});

describe('a file that is written through a committed link', () => {
  function linked() {
    const play = calculator(
      pipeline('implementation', 'review') + NO_CHECKS,
      develops({ 'src/shared/product.js': 'PRODUCT\n' }),
      { 'common/a.js': '' },
    );
    symlinkSync('../common', join(play.root, 'src/shared'));
    git(play.root, 'add', '.');
    git(play.root, 'commit', '--message=Link');
    return play;
  }

  it("is the agent's, for the reviewer and for undo", async () => {
    const play = linked();
    const run = await play.start(TASK);
    expect(workOf(run).map(({ path }) => path)).toEqual(['common/product.js']);
    expect(standing(run)).toEqual(['not_checked tests']);
    expect(play.cues.at(-1)?.brief).toContain('PRODUCT');
    await undoRun(play.store, run.id, async () => true);
    expect(existsSync(join(play.root, 'common/product.js'))).toBe(false);
  });

  it('is on the branch', async () => {
    const play = linked();
    const run = await play.start(TASK, { worktree: {} });
    expect(git(play.root, 'show', `${run.worktree?.branch}:common/product.js`)).toBe('PRODUCT\n');
  });
});
