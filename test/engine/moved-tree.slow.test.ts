import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { workOf } from '../../src/chain/queries.ts';
import { listChainIds } from '../../src/chain/store.ts';
import { HONEST, TASK } from '../support/calculator.ts';
import { git, writeFiles } from '../support/project.ts';
import { calculator, NO_CHECKS, pipeline, standing } from '../support/runs.ts';

const WORK = ['src/double.js', 'test/double.test.js'];
const MOVED = { status: 'paused', reason: { code: 'tree_moved' } };
const developerTurns = (play) => play.cues.filter(({ stage }) => stage === 'implementation').length;

function commit(root, message = 'Mine') {
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', message);
}

/** The user does `act` while the reviewer is first at work. */
function duringReview(act, checks = '') {
  const review = (cue) => {
    if (cue.turn === 0 && cue.cycle === 0) act(cue.root);
    return HONEST.review(cue);
  };
  const play = calculator(pipeline('implementation', 'review') + checks, { review });
  git(play.root, 'branch', 'other');
  return play;
}

function conflict(root) {
  for (const [branch, text] of [
    ['theirs', 'a'],
    ['ours', 'b'],
  ]) {
    git(root, 'switch', '-qc', branch, 'other');
    writeFiles(root, { 'notes.txt': text });
    git(root, 'add', 'notes.txt');
    git(root, 'commit', '-qm', text);
  }
  expect(() => git(root, 'merge', 'theirs')).toThrow(/git .*merge/);
}

describe('a run pauses, says what moved, and goes on once that is put back', () => {
  it.each([
    [
      'a commit and a switch to another branch',
      (root) => [commit(root), git(root, 'switch', '-q', 'other')],
      /moving from \w+ to other.*src\/double\.js/,
      (root) => git(root, 'switch', '-q', '-'),
    ],
    [
      'a stash',
      (root) => git(root, 'stash', '-u'),
      /\(stash: WIP on [^;]*\).*src\/double\.js/,
      (root) => git(root, 'stash', 'pop'),
    ],
    ['a merge that conflicts', conflict, /conflicts in notes\.txt/, (root) => git(root, 'merge', '--abort')],
  ])('%s', async (name, act, words, putBack) => {
    const play = duringReview(act);
    const paused = await play.start(TASK);
    expect(paused).toMatchObject(MOVED);
    expect(paused.reason?.message).toMatch(words);
    expect(await play.resume(paused)).toMatchObject(MOVED);

    putBack(play.root);
    if (name.includes('merge')) git(play.root, 'switch', '-q', 'other');
    const run = await play.resume(paused);
    expect(run.status).toBe('approved');
    expect(workOf(run).map(({ path }) => path)).toEqual(WORK);
    expect(standing(run).filter((finding) => finding.startsWith('tree_changed'))).toEqual([]);
    expect(developerTurns(play)).toBe(1);
  });
});

it('pauses where the work was cleaned away, and goes on from there only when that is approved', async () => {
  const play = duringReview((root) => git(root, 'clean', '-fd'));
  const paused = await play.start(TASK);
  expect(paused.reason?.message).toContain("The agents' work is no longer in the tree: src/double.js");
  expect(await play.resume(paused)).toMatchObject(MOVED);
  expect(developerTurns(play)).toBe(1);
  expect((await play.resume(paused, { approve: true })).reason?.code).not.toBe('tree_moved');
  expect(developerTurns(play)).toBeGreaterThan(1);
});

it('ends a check that is running on the wrong files', async () => {
  const check = 'test ! -e src/double.js || { git stash -u; sleep 600; }';
  const play = calculator(`${pipeline('implementation')}checks:\n  test: ${JSON.stringify(check)}\n`);
  expect(await play.start(TASK)).toMatchObject({ ...MOVED, measurements: 1 });
});

it('does not take the approval of a tree for that of a stage', async () => {
  const play = calculator(pipeline('implementation, approval: required', 'review') + NO_CHECKS);
  const atGate = await play.start(TASK);
  git(play.root, 'stash', '-u');
  expect(await play.resume(atGate, { allow: ['make'] })).toMatchObject(MOVED);
  expect((await play.resume(atGate, { approve: true })).reason?.code).toBe('approval_required');
});

it.each([
  ['commits the work', commit],
  ['commits it on a new branch', (root) => [git(root, 'switch', '-qc', 'feature'), commit(root)]],
  ['stages it and thinks again', (root) => [git(root, 'add', '-A'), git(root, 'reset', '-q')]],
])('goes on where the user only %s', async (_, act) => {
  const play = duringReview(act, NO_CHECKS);
  expect((await play.start(TASK)).status).toBe('approved');
  expect(existsSync(join(play.root, 'src/double.js'))).toBe(true);
});

it('does not start among conflicts, except in a worktree', async () => {
  const play = duringReview(() => {}, NO_CHECKS);
  conflict(play.root);
  await expect(play.start(TASK)).rejects.toThrow(/middle of a merge, with conflicts in notes\.txt/);
  expect([play.cues, listChainIds(play.store)]).toEqual([[], []]);
  expect((await play.start(TASK, { worktree: {} })).status).toBe('approved');
});
