import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import type { Run } from '../../../src/chain/run.ts';
import { exitCodeOf } from '../../../src/cli/exit-codes.ts';
import { chooseChain, chooseOwnRun } from '../../../src/cli/project.ts';
import { undoRun } from '../../../src/engine/undo.ts';
import { outcomeText } from '../../../src/views/outcome.ts';
import { ADD, development, PROJECT, passAll, SOURCE, TASK, testFile, UNIT_TEST } from '../../support/calculator.ts';
import type { Cast } from '../../support/cast.ts';
import { contentsOf, type Files, git, writeFiles } from '../../support/project.ts';
import { calculator, NODE_TEST, pipeline, stagesRun, standing } from '../../support/runs.ts';

const BROKEN = { 'src/add.js': 'exports.add = (a, b) => a - b;\n' };
const RED = 'test_newly_failing test/add.test.js::adds two numbers';
const OLD_FAILURE = { 'test/old.test.js': testFile('', { 'never passed': 'assert.fail();' }) };
const QUICK = { mutants: false };

function verified(base: Files, change: Files, config = NODE_TEST): Promise<Run> {
  const play = calculator(config, {}, base);
  writeFiles(play.root, change);
  return play.verify(QUICK);
}

describe('with no agents', () => {
  it.each([
    ['turns its checks off', 'checks: none\n'],
    ['runs something else', 'checks:\n  test: "true"\n'],
    ['lets them fail', 'checks:\n  test: node --test || true\n'],
  ])('blocks a change that %s', async (_, config) => {
    const run = await verified({}, { ...BROKEN, 'neuralrelay.yaml': config });
    expect(run.status).toBe('needs_attention');
  });

  it('takes the checks of a new config where those that were detected do not work', async () => {
    const play = calculator(
      '',
      {},
      { ...OLD_FAILURE, 'neuralrelay.yaml': null, 'package.json': '{"scripts":{"test":"no-such-runner"}}' },
    );
    writeFiles(play.root, SOURCE);
    const refused = await play.verify(QUICK);
    expect([exitCodeOf(refused), refused.reason?.code]).toEqual([2, 'check_cannot_start']);
    writeFiles(play.root, { 'neuralrelay.yaml': NODE_TEST });
    const run = await play.verify(QUICK);
    expect([run.status, standing(run)]).toEqual(['passed', ['test_already_failing test/old.test.js::never passed']]);
  });

  it('passes a change that mends a base on which no test passes, and no other', async () => {
    expect((await verified(BROKEN, PROJECT)).status).toBe('passed');
    const run = await verified(BROKEN, SOURCE);
    expect([exitCodeOf(run), run.reason?.code]).toEqual([2, 'no_evidence']);
  });

  it('says that a project has no tests, and runs the first that a change adds', async () => {
    const bare = { 'neuralrelay.yaml': null, 'package.json': '{}', test: null };
    const untested = await verified(bare, BROKEN);
    expect([untested.status, outcomeText(untested)]).toEqual([
      'passed',
      expect.stringContaining('Nothing was checked by a test'),
    ]);
    expect((await verified(bare, PROJECT)).measured?.checks).toMatchObject([{ counts: { passed: 1 } }]);
    expect(standing(await verified(bare, { ...PROJECT, ...BROKEN }))).toContain(RED);
  });

  it("measures the base's code, although a workspace link leads to the working tree", async () => {
    const test = testFile("const { add } = require('sums/add.js');", {
      'adds two numbers': 'assert.equal(add(2, 3), 5);',
      other: 'assert.ok(1);',
    });
    const play = calculator(
      NODE_TEST,
      {},
      { 'test/add.test.js': test, '.gitignore': 'node_modules\n', 'node_modules/.keep': '' },
    );
    symlinkSync(join(play.root, 'src'), join(play.root, 'node_modules/sums'));
    writeFiles(play.root, BROKEN);
    expect(standing(await play.verify(QUICK))).toContain(RED);
  });

  it('does not take a failure for an old one where the change upgrades a package', async () => {
    const pins = (version: string) => ({ 'requirements.txt': `left==${version}\n` });
    const play = calculator(NODE_TEST, {}, { ...OLD_FAILURE, ...pins('1.0') });
    writeFiles(play.root, { 'requirements.txt': 'left==1.0\nright==1.0\n' });
    expect((await play.verify(QUICK)).status).toBe('passed');
    writeFiles(play.root, pins('2.0'));
    expect(standing(await play.verify(QUICK))).toContain('base_in_doubt test');
    expect((await play.verify({ ...QUICK, accept: ['test -- It fails on main too'] })).status).toBe('passed');
  });

  it('judges the tree as it found it, whatever is saved meanwhile', async () => {
    const play = calculator(NODE_TEST);
    writeFiles(play.root, BROKEN);
    const running = play.verify(QUICK);
    await expect.poll(() => play.events.length, { timeout: 20_000, interval: 5 }).toBeGreaterThan(0);
    git(play.root, 'stash', '--quiet');
    writeFiles(play.root, SOURCE);
    const before = contentsOf(play.root);
    expect(standing(await running)).toEqual([RED]);
    expect(contentsOf(play.root)).toEqual(before);
  });

  it('verifies a commit, and not what is on disk, beside another verify', async () => {
    const play = calculator(NODE_TEST);
    git(play.root, 'switch', '--quiet', '--create', 'theirs');
    writeFiles(play.root, BROKEN);
    git(play.root, 'commit', '--all', '--message=Subtract');
    git(play.root, 'switch', '--quiet', 'main');
    writeFiles(play.root, { ...SOURCE, ...UNIT_TEST });
    const [theirs, mine] = await Promise.all([play.verify({ ...QUICK, commit: 'theirs' }), play.verify(QUICK)]);
    expect([standing(theirs), mine.status]).toEqual([[RED], 'passed']);
  });

  it('lets the word for a file lapse when the file is edited again', async () => {
    const play = calculator(NODE_TEST, {}, { ...SOURCE, ...UNIT_TEST });
    git(play.root, 'switch', '--quiet', '--create', 'less');
    writeFiles(play.root, {
      ...BROKEN,
      'test/add.test.js': testFile(ADD, { 'adds two numbers': 'assert.equal(add(2, 3), -1);' }),
    });
    git(play.root, 'commit', '--all', '--message=Subtract\n\nNeuralRelay-Accept: test/add.test.js -- It subtracts');
    expect((await play.verify(QUICK)).status).toBe('passed');
    writeFiles(play.root, { 'test/add.test.js': null });
    git(play.root, 'commit', '--all', '--message=Less\n\nNeuralRelay-Accept: test/add.test.js');
    const run = await play.verify(QUICK);
    expect(standing(run)).toEqual(['test_gone test/add.test.js::adds two numbers']);
    expect(outcomeText(run)).toContain('gives no " -- REASON"');
  });

  it('leaves a paused pipeline as the run that commands mean', async () => {
    const play = calculator(pipeline('implementation, approval: required', 'testing') + NODE_TEST);
    const paused = await play.start(TASK);
    const between = await play.verify(QUICK);
    expect([paused.status, between.status]).toEqual(['paused', 'passed']);
    expect([chooseOwnRun(play.store, undefined), chooseChain(play.store, undefined).id]).toEqual([
      paused.id,
      paused.id,
    ]);
    expect((await play.resume(paused, { approve: true })).status).toBe('passed');
    expect([chooseOwnRun(play.store, undefined), chooseChain(play.store, undefined).id]).toEqual([
      paused.id,
      between.id,
    ]);
  });
});

describe('with agents', () => {
  const writing = (write: Files): Cast => ({
    implementation: (cue) => {
      const files_changed = Object.keys(write).map((path) => ({ path, change_type: 'modified', summary: 'Put right' }));
      return { write, submit: { handoff: development({ files_changed }), outcomes: passAll(cue) } };
    },
  });
  const MENDING = writing({ 'src/add.js': 'exports.add = (a, b) => b + a;\n' });
  const read = (root: string, path: string) => readFileSync(join(root, path), 'utf8');

  it('a pipeline with no developer judges the uncommitted work, and undoes only its own', async () => {
    const play = calculator(pipeline('testing', 'review') + NODE_TEST, {}, SOURCE);
    writeFiles(play.root, BROKEN);
    const run = await play.start(TASK);
    expect([run.status, standing(run)]).toEqual(['needs_attention', expect.arrayContaining([RED])]);
    expect(play.cues[0]?.brief).toMatch(/\+.*a - b/);
    await undoRun(play.store, run.id, async () => true);
    expect(read(play.root, 'src/add.js')).toBe(BROKEN['src/add.js']);
    expect(existsSync(join(play.root, 'test/double.edge.test.js'))).toBe(false);
  });

  it('--review gives the judges the diff, the evidence and the intent, and can go on to rework', async () => {
    const play = calculator(NODE_TEST, MENDING);
    git(play.root, 'switch', '--quiet', '--create', 'double');
    writeFiles(play.root, { ...BROKEN, ...SOURCE, ...UNIT_TEST });
    git(play.root, 'add', '--all');
    git(play.root, 'commit', '--message=Double any number');
    const run = await play.verify({ ...QUICK, review: true });
    expect([run.status, stagesRun(run)]).toEqual(['needs_attention', ['testing', 'review']]);
    expect(run.stages[0]?.result?.ownTests).toEqual(['test/double.edge.test.js::doubles a negative']);
    for (const { brief } of play.cues)
      expect(brief).toMatch(/```text\nDouble any number\n```.*a - b.*test_newly_failing/s);
    expect((await play.resume(run, { rework: '' })).status).toBe('approved');
  });

  it('--fix spends nothing on a sound change, mends a broken one, and undoes only the mending', async () => {
    const play = calculator(NODE_TEST, MENDING);
    writeFiles(play.root, { ...SOURCE, ...UNIT_TEST });
    expect([(await play.verify({ ...QUICK, fix: true })).status, play.cues]).toEqual(['passed', []]);
    writeFiles(play.root, BROKEN);
    const before = contentsOf(play.root);
    const run = await play.verify({ ...QUICK, fix: true });
    expect([run.status, stagesRun(run)]).toEqual(['approved', ['implementation 1', 'testing 1', 'review 1']]);
    expect(play.cues[0]?.brief).toContain(RED.replace(' ', ' (blocks) '));
    expect(play.cues.at(-1)?.brief).toContain('=== src/double.js (new');
    await undoRun(play.store, run.id, async () => true);
    expect(contentsOf(play.root)).toEqual(before);
  });

  it("--fix does not let the developer drop the change's own red test", async () => {
    const play = calculator(
      `${NODE_TEST}settings:\n  max_rework_cycles: 1\n`,
      writing({ 'test/old.test.js': null }),
      SOURCE,
    );
    writeFiles(play.root, OLD_FAILURE);
    expect(standing(await play.verify({ ...QUICK, fix: true }))).toContain('test_gone test/old.test.js::never passed');
  });

  it('--fix on a commit works on a branch of its own', async () => {
    const play = calculator(NODE_TEST, MENDING, SOURCE);
    git(play.root, 'switch', '--quiet', '--create', 'theirs');
    writeFiles(play.root, BROKEN);
    git(play.root, 'commit', '--all', '--message=Subtract');
    git(play.root, 'switch', '--quiet', 'main');
    const before = contentsOf(play.root);
    const run = await play.verify({ ...QUICK, commit: 'theirs', fix: true });
    expect([run.status, run.reworks.length]).toEqual(['approved', 1]);
    expect(git(play.root, 'show', `${run.worktree?.branch}:src/add.js`)).toContain('b + a');
    expect(contentsOf(play.root)).toEqual(before);
  });
});

it('does not measure a green change again, until a file, an ignored file or the environment differs', async () => {
  const play = calculator(NODE_TEST, {}, { '.gitignore': 'data.json\n' });
  const isReused = async (options = {}) =>
    (await play.verify({ ...QUICK, ...options })).measured?.reusedFrom !== undefined;
  writeFiles(play.root, SOURCE);
  expect([await isReused(), await isReused(), await isReused({ fresh: true })]).toEqual([false, true, false]);
  writeFiles(play.root, { 'data.json': '{}' });
  expect(await isReused()).toBe(false);
  vi.stubEnv('SHOP_MODE', 'strict');
  expect(await isReused()).toBe(false);
  writeFiles(play.root, BROKEN);
  expect([await isReused(), await isReused()]).toEqual([false, false]);
});

it("does not take the user's build for the base's, where a tool goes by the times of files", async () => {
  const config = 'checks:\n  test: "[ out/add.js -nt src/add.js ] || cp src/add.js out/; node --test"\n';
  const test = testFile("const { add } = require(['..', 'out', 'add.js'].join('/'));", {
    'adds two numbers': 'assert.equal(add(2, 3), 5);',
    other: '',
  });
  const play = calculator(config, {}, { '.gitignore': 'out\n', 'out/keep': '', 'test/add.test.js': test });
  writeFiles(play.root, SOURCE);
  await play.verify(QUICK);
  writeFiles(play.root, BROKEN);
  writeFiles(play.root, { 'out/add.js': BROKEN['src/add.js'] });
  vi.stubEnv('SHOP_MODE', 'so that the base is measured again');
  expect(standing(await play.verify(QUICK))).toContain(RED);
});

it('does not make a paused run lose sight of a file that has come to be ignored', async () => {
  const play = calculator(pipeline('implementation, approval: required', 'testing') + NODE_TEST);
  writeFiles(play.root, { 'notes.txt': 'mine\n' });
  const paused = await play.start(TASK);
  writeFiles(play.root, { '.gitignore': 'notes.txt\n' });
  expect((await play.verify(QUICK)).given?.changes.map(({ path }) => path)).not.toContain('notes.txt');
  expect((await play.resume(paused, { approve: true })).trail.map(({ path }) => path)).not.toContain('notes.txt');
});
