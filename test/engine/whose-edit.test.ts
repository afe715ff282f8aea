import { existsSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { backupOf } from '../../src/chain/backup.ts';
import { workOf } from '../../src/chain/queries.ts';
import { listChainIds } from '../../src/chain/store.ts';
import { undoRun } from '../../src/engine/undo.ts';
import { development, HONEST, PROJECT, SOURCE, TASK, UNIT_TEST } from '../support/calculator.ts';
import { folderWith, git, storeGit, writeFiles } from '../support/project.ts';
import { rehearse } from '../support/rehearsal.ts';
import { calculator, NO_CHECKS, pipeline, readJson, standing } from '../support/runs.ts';

const DEVELOPER = pipeline('implementation');
const WORK = ['src/double.js', 'test/double.test.js'];
const paths = (run) => workOf(run).map(({ path }) => path);
const read = (root, path) => readFileSync(join(root, path), 'utf8');
const undo = (play, run) => undoRun(play.store, run.id, async () => true);

describe("the user's own work", () => {
  it('stays byte for byte through a run and its undo, and is never counted', async () => {
    const play = calculator(DEVELOPER + NO_CHECKS, {}, { 'a.txt': 'a\n', 'b.txt': 'b\n' });
    const { root } = play;
    writeFiles(root, { 'a.txt': 'stashed\n' });
    git(root, 'stash');
    writeFiles(root, { 'a.txt': 'staged\n' });
    git(root, 'add', 'a.txt');
    writeFiles(root, { 'a.txt': 'staged, then edited\r\n', 'b.txt': null, 'notes.txt': 'untracked' });
    const state = () => ({
      index: readFileSync(join(root, '.git/index')),
      refs: git(root, 'for-each-ref', 'refs/heads', 'refs/stash'),
      files: ['a.txt', 'notes.txt'].map((path) => read(root, path)),
      deleted: !existsSync(join(root, 'b.txt')),
    });
    const status = git(root, 'status', '--porcelain');
    const before = state();

    const run = await play.start(TASK);
    expect(paths(run)).toEqual(WORK);
    expect(state()).toEqual(before);
    const { recoveryRef } = await undo(play, run);
    expect(state()).toEqual(before);
    expect(git(root, 'status', '--porcelain')).toBe(status);
    expect(storeGit(root, 'show', `${recoveryRef}:src/double.js`)).toBe(SOURCE['src/double.js']);
    await expect(play.resume(run, { rework: '' })).rejects.toThrow(/was undone/);
  });

  it('is reported, blamed on no one and left alone, when made during a stage or a pause', async () => {
    const play = calculator(pipeline('requirements, approval: required', 'implementation') + NO_CHECKS, {
      implementation(cue) {
        writeFiles(cue.root, { 'during.txt': 'mine' });
        return HONEST.implementation(cue);
      },
    });
    const paused = await play.start(TASK);
    writeFiles(play.root, { 'src/add.js': '// mine\n' });
    const run = await play.resume(paused, { approve: true });

    expect(paths(run)).toEqual(WORK);
    expect(standing(run)).toEqual(expect.arrayContaining(['tree_changed src/add.js', 'tree_changed during.txt']));
    await undo(play, run);
    expect([read(play.root, 'src/add.js'), read(play.root, 'during.txt')]).toEqual(['// mine\n', 'mine']);
  });

  it('is not undone where it was made to the same file while the run was down', async () => {
    const play = calculator(DEVELOPER + NO_CHECKS);
    const run = await play.start(TASK);
    // As if the engine had died a minute ago, just after the agent's edits.
    const journal = join(play.folder(run), 'journal.jsonl');
    const minuteAgo = new Date(Date.now() - 60_000);
    const before = play.events.slice(
      0,
      play.events.findIndex(({ type }) => type === 'submission_seen'),
    );
    writeFileSync(journal, before.map((event) => `${JSON.stringify({ ...event, at: minuteAgo })}\n`).join(''));
    utimesSync(journal, minuteAgo, minuteAgo);
    rmSync(backupOf(play.folder(run)), { recursive: true });
    writeFiles(play.root, { 'src/double.js': '// mine\n' });

    const { plan } = await undo(play, run);
    expect(plan.kept).toContainEqual(expect.objectContaining({ path: 'src/double.js', inDoubt: true }));
    expect(read(play.root, 'src/double.js')).toBe('// mine\n');
  });

  it('makes undo refuse, changing nothing, where it overlaps', async () => {
    const play = calculator(DEVELOPER + NO_CHECKS);
    const run = await play.start(TASK);
    writeFiles(play.root, { 'src/double.js': 'exports.double = (n) => n + n;\n' });
    const { plan, recoveryRef } = await undo(play, run);
    expect(plan.conflicts.map(({ path }) => path)).toEqual(['src/double.js']);
    expect(recoveryRef).toBeNull();
    expect(existsSync(join(play.root, 'test/double.test.js'))).toBe(true);
  });
});

describe('files_changed', () => {
  it("is git's, with what the agent left out or made up on record", async () => {
    const play = calculator(
      DEVELOPER + NO_CHECKS,
      {
        implementation: ({ root }) => ({
          write: { ...SOURCE, ...UNIT_TEST },
          run: 'node -e "fs.rmSync(\'old.txt\')"',
          submit: {
            handoff: development({
              files_changed: [
                { path: join(root, 'src/double.js'), change_type: 'modified', summary: 'The function' },
                { path: './test/double.test.js', change_type: 'created', summary: 'Its test' },
                { path: 'src/add.js', change_type: 'modified', summary: 'Tidied' },
              ],
            }),
          },
        }),
      },
      { 'old.txt': 'old' },
    );
    const run = await play.start(TASK);
    const handoff = readJson(play.folder(run), '01-dev-agent.json');

    expect(handoff.files_changed).toEqual([
      { path: 'old.txt', change_type: 'deleted', summary: 'Changed by the implementation stage.' },
      { path: 'src/double.js', change_type: 'created', summary: 'The function' },
      { path: 'test/double.test.js', change_type: 'created', summary: 'Its test' },
    ]);
    expect(handoff.evidence.claimed.files_changed).toHaveLength(3);
    expect(standing(run)).toEqual(expect.arrayContaining(['file_unreported old.txt', 'claim_contradicted src/add.js']));
  });

  it('leaves out what the checks write, even when the agent ran them', async () => {
    const play = calculator(
      `${pipeline('requirements', 'implementation', 'review')}checks:\n  test: node stamp.js\n`,
      { implementation: async (cue) => ({ ...(await HONEST.implementation(cue)), run: 'node stamp.js' }) },
      { 'stamp.js': "require('fs').appendFileSync('runs.log', 'x');" },
    );
    const run = await play.start(TASK);

    expect(paths(run)).toEqual(WORK);
    expect(run.findings.map(({ code }) => code)).not.toContain('tree_changed');
    // The base, the agent's own run, and the developer's tree. The log itself does not make a new tree.
    expect(read(play.root, 'runs.log')).toBe('xxx');
    expect((await undo(play, run)).plan.conflicts).toEqual([]);
  });

  it('is right in a project without git, which gains no .git', async () => {
    const play = rehearse(folderWith({ ...PROJECT, 'neuralrelay.yaml': DEVELOPER + NO_CHECKS }), HONEST);
    const run = await play.start(TASK);
    expect(paths(run)).toEqual(WORK);
    await undo(play, run);
    expect(['.git', ...WORK].filter((path) => existsSync(join(play.root, path)))).toEqual([]);
  });
});

describe('a check that cannot start', () => {
  it('stops the run before any spend, and leaves no chain', async () => {
    const play = calculator('checks:\n  test: no-such-test-runner --all\n');
    await expect(play.start(TASK)).rejects.toThrow(/"test" \(no-such-test-runner --all\) cannot start/);
    expect(play.cues).toEqual([]);
    expect(listChainIds(play.store)).toEqual([]);
  });
});
