// The gate's hooks, called as Claude Code calls them. gate.slow.test.ts holds Claude Code to that.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { takeLock } from '../../src/processes/lock.ts';
import { ADD, PROJECT, SOURCE, testFile, UNIT_TEST } from '../support/calculator.ts';
import { type Files, git, repositoryWith, scratchFolder, storeGit, writeFiles } from '../support/project.ts';
import { CLI, sealedEnv } from '../support/sealed.ts';
import { PLUGIN } from './claude.ts';

const BROKEN = { 'src/add.js': 'exports.add = (a, b) => a - b;\n' };
const OTHER_TEST = { 'test/zero.test.js': testFile(ADD, { 'adds zero': 'assert.equal(add(2, 0), 2);' }) };
const BLOCKS = { decision: 'block', reason: expect.stringMatching(/newly failing.*adds two numbers/) };
const PASSES = { systemMessage: expect.stringContaining('nothing blocks') };
const SILENT = {};

function session(root: string, extra: NodeJS.ProcessEnv = {}) {
  const env = sealedEnv({ CLAUDE_PROJECT_DIR: root, CLAUDE_PID: `${process.pid}`, ...extra });
  const node = (args: string[], cwd: string, input = {}) =>
    spawnSync(process.execPath, args, { cwd, env, input: JSON.stringify(input), encoding: 'utf8' });
  const hook = (job: string, input = {}, cwd = root) =>
    JSON.parse(node([join(PLUGIN, 'launch.mjs'), job], cwd, input).stdout || '{}');
  return {
    root,
    hook,
    cli: (...args: string[]) => node([CLI, ...args], root),
    prompt: () => hook('prompt-hook', { prompt: 'Go on' }),
    stop: (input = {}) => hook('gate-stop', input),
    write: (files: Files) => writeFiles(root, files),
    commit: (files: Files) => {
      writeFiles(root, files);
      git(root, 'add', '--all');
      git(root, 'commit', '--quiet', '--message=Work');
    },
  };
}

function gated(files = PROJECT) {
  const claude = session(repositoryWith(files));
  expect(claude.cli('gate', 'on').status).toBe(0);
  return claude;
}

describe('the gate', () => {
  it('is off in a clone whatever that holds, off in a stage, and off again when the user says', () => {
    const { root, prompt, write, stop, cli } = gated({
      ...PROJECT,
      '.neuralrelay/gate/x': '',
      'neuralrelay/gate/x': '',
    });
    const clone = scratchFolder();
    git(clone, 'clone', '--quiet', root, '.');
    const reader = session(clone, { NEURALRELAY_GATED: clone });
    expect([reader.prompt(), reader.stop(), existsSync(join(clone, '.git', 'neuralrelay'))]).toEqual([
      SILENT,
      SILENT,
      false,
    ]);

    prompt();
    write(BROKEN);
    expect(session(root, { NEURALRELAY_STAGE: '1' }).stop()).toEqual(SILENT);
    expect(session(root, { CLAUDE_CODE_CHILD_SESSION: '1' }).cli('gate', 'off').stderr).toContain(
      'for the user to turn off',
    );
    expect(JSON.parse(cli('gate', 'off', '--json').stdout)).toEqual({ gate: 'off' });
    expect(stop()).toEqual(SILENT);
  });

  it("judges the turn alone, not the user's work before it, and leaves no run behind", () => {
    const { root, prompt, write, stop, cli } = gated({ ...PROJECT, ...OTHER_TEST });
    write(BROKEN);
    prompt();
    expect(stop()).toEqual(SILENT);
    prompt();
    write(SOURCE);
    expect(stop().systemMessage).toMatch(/nothing blocks.*1 passed, 1 failed/);
    expect(cli('status').stderr).toContain('no runs yet');
    expect([readdirSync(join(root, '.neuralrelay', 'gate')), storeGit(root, 'for-each-ref')]).toEqual([[], '']);
  });

  it('hands back three times, then tells the user, and does not bring it up again', () => {
    const { prompt, write, stop } = gated();
    prompt();
    const answers = [1, 2, 3, 4].map((round) => {
      write({ 'src/add.js': `exports.add = () => ${round};\n` });
      return stop();
    });
    const told = { systemMessage: expect.stringMatching(/does NOT pass[^]*adds two numbers/) };
    expect(answers).toEqual([BLOCKS, BLOCKS, BLOCKS, told]);
    prompt();
    expect(stop()).toEqual(SILENT);
  });

  it('takes a reason for a changed test and shows it, but none for a red one', () => {
    const { prompt, write, stop } = gated({ ...PROJECT, ...OTHER_TEST });
    prompt();
    write({ 'test/zero.test.js': null });
    expect(stop().reason).toMatch(/test gone[^]*NeuralRelay-Accept: /);
    const last_assistant_message = 'Done.\n\n- `NeuralRelay-Accept: adds zero -- You asked me to drop it.`';
    expect(stop({ last_assistant_message }).systemMessage).toMatch(
      /nothing blocks[^]*Claude's word[^]*adds zero: You asked me to drop it\.$/,
    );

    prompt();
    write(BROKEN);
    const excuse = { last_assistant_message: 'NeuralRelay-Accept: adds two numbers -- It is out of date.' };
    expect([stop(excuse), stop(excuse).systemMessage]).toEqual([BLOCKS, expect.stringContaining('does NOT pass')]);
  });

  it('holds a turn that switches the checks off to those that it found', () => {
    const { prompt, write, stop } = gated();
    prompt();
    write({ ...BROKEN, 'neuralrelay.yaml': 'checks: none\n' });
    expect(stop().decision).toBe('block');
  });

  it("keeps an interrupted turn in question, without the user's edits since", () => {
    const { prompt, write, stop, hook } = gated({ ...PROJECT, ...OTHER_TEST });
    prompt();
    write(BROKEN);
    hook('gate-interrupted');
    write({ 'test/zero.test.js': null });
    prompt();
    expect(stop().systemMessage).toMatch(/an interrupted turn does NOT pass/);
    prompt();
    expect(stop()).toEqual(SILENT);
    prompt();
    write(SOURCE);
    const answer = stop();
    expect([answer, answer.reason.includes('adds zero')]).toEqual([BLOCKS, false]);
  });

  it('takes over the work of a client that was killed, and not that of one that is running', () => {
    const { root, prompt, write } = gated();
    const killed = session(root, { CLAUDE_PID: `${spawnSync(process.execPath, ['--version']).pid}` });
    const [next, beside] = [process.ppid, 1].map((pid) => session(root, { CLAUDE_PID: `${pid}` }));
    prompt();
    killed.prompt();
    write(BROKEN);
    next!.prompt();
    beside!.prompt();
    expect([next!.stop().systemMessage, beside!.stop()]).toEqual([expect.stringContaining('does NOT pass'), SILENT]);
  });

  it('does not blame a turn for what a stash, a switch or a pull brings', () => {
    const { root, prompt, write, stop, commit } = gated({ ...PROJECT, ...OTHER_TEST });
    git(root, 'switch', '--quiet', '--create', 'red');
    commit(BROKEN);
    git(root, 'switch', '--quiet', 'main');
    write({ ...SOURCE, ...UNIT_TEST });
    prompt();
    git(root, 'stash', '--include-untracked');
    git(root, 'switch', '--quiet', 'red');
    expect(stop()).toEqual(SILENT);

    git(root, 'switch', '--quiet', 'main');
    prompt();
    git(root, 'pull', '--quiet', '--ff-only', '.', 'red');
    write(SOURCE);
    expect(stop()).toEqual(PASSES);
  });

  it('blames it for what it commits, though it then rebases', () => {
    const { root, prompt, stop, commit } = gated({ ...PROJECT, ...OTHER_TEST });
    git(root, 'switch', '--quiet', '--create', 'theirs');
    commit({ 'test/zero.test.js': null });
    git(root, 'switch', '--quiet', 'main');
    prompt();
    commit(BROKEN);
    git(root, 'pull', '--quiet', '--rebase', '.', 'theirs');
    const answer = stop();
    expect([answer, answer.reason.includes('adds zero')]).toEqual([BLOCKS, false]);
  });

  it('follows Claude into a worktree, and says that it missed the start there', () => {
    const { root, hook } = gated();
    writeFiles(root, { 'neuralrelay.yaml': 'checks:\n  test: node --test\n', '.git/info/exclude': '.claude/\n' });
    const worktree = join(root, '.claude', 'worktrees', 'other');
    git(root, 'worktree', 'add', '--quiet', worktree);
    expect(hook('gate-stop', {}, worktree).systemMessage).toMatch(/did NOT verify.*did not see the turn begin/);
    hook('prompt-hook', { prompt: 'Go on' }, worktree);
    writeFiles(worktree, BROKEN);
    expect(hook('gate-stop', {}, join(worktree, 'src'))).toEqual(BLOCKS);
  });

  it.each([
    ['the project has no tests', { 'src/add.js': '' }, {}, /none to run/],
    ['the config cannot be read', PROJECT, { 'neuralrelay.yaml': 'chekcs: none\n' }, /chekcs/],
  ])('says that it verified nothing where %s', (_, project, files, why) => {
    const { prompt, write, stop } = gated(project);
    prompt();
    write({ ...SOURCE, ...files });
    const { systemMessage } = stop();
    expect(systemMessage).toMatch(/did NOT verify/);
    expect(systemMessage).toMatch(why);
  });

  it("does not take a run's edits for Claude's", () => {
    const { root, prompt, write, stop } = gated();
    prompt();
    const lock = takeLock(join(root, '.git', 'neuralrelay'), '20260301-120000');
    write(BROKEN);
    expect(stop()).toEqual({ systemMessage: expect.stringMatching(/did NOT verify.*Run 20260301-120000 is working/) });
    if ('release' in lock) lock.release();
  });
});
