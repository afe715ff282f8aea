import { execSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { workOf } from '../../src/chain/queries.ts';
import { undoRun } from '../../src/engine/undo.ts';
import { HONEST, TASK } from '../support/calculator.ts';
import { contentsOf, writeFiles } from '../support/project.ts';
import { calculator, NO_CHECKS, pipeline, standing } from '../support/runs.ts';
import { ON_WINDOWS } from '../support/tools.ts';

const WORK = ['src/double.js', 'test/double.test.js'];
const LIST = 'one\ntwo\nthree\nfour\nfive\n';
const paths = (run) => workOf(run).map(({ path }) => path);
const read = (root, path) => readFileSync(join(root, path), 'utf8');
const undo = (play, run, also) => undoRun(play.store, run.id, async () => true, also);
const messageOf = (run, code) => run.findings.find((finding) => finding.code === code).message;
const shown = (root, message) => execSync(/git --git-dir .*/.exec(message)[0], { cwd: root, encoding: 'utf8' });

/** A developer who does the task, and then `work`, in which `save` is the user at their editor. */
function developer(work, { files = {}, checks = NO_CHECKS } = {}) {
  const implementation = async (cue) => ({
    ...(await HONEST.implementation(cue)),
    work: (hands) => work(hands, (saved) => writeFiles(cue.root, saved)),
  });
  return calculator(pipeline('implementation') + checks, { implementation }, { 'list.txt': LIST, ...files });
}

describe("the user's edit", () => {
  it("is theirs a moment before an agent's command, and a moment after its edit of the same file", async () => {
    const play = developer(async (agent, save) => {
      save({ 'src/add.js': '// mine\n', 'notes.md': 'mine\n' });
      await agent.run('node -e 0');
      await agent.write('list.txt', LIST.replace('one', 'ONE'));
      save({ 'list.txt': `${LIST.replace('one', 'ONE')}mine\n` });
    });
    const run = await play.start(TASK);
    expect(paths(run)).toEqual(['list.txt', ...WORK]);

    const { plan } = await undo(play, run);
    expect(plan.kept).toEqual([]);
    const mine = ['src/add.js', 'notes.md', 'list.txt'].map((path) => read(play.root, path));
    expect(mine).toEqual(['// mine\n', 'mine\n', `${LIST}mine\n`]);
  });

  it("is in doubt during an agent's test run: judged with the change, and kept while all else is undone", async () => {
    const play = developer(async (agent, save) => {
      await agent.write('list.txt', LIST.replace('one', 'ONE'));
      await agent.run('node --test', () =>
        save({ 'list.txt': `${LIST.replace('one', 'ONE')}mine\n`, 'notes.md': 'x' }),
      );
    });
    const run = await play.start(TASK);
    expect(paths(run)).toEqual(['list.txt', 'notes.md', ...WORK]);
    expect(standing(run)).toContain('tree_changed list.txt');

    const { plan } = await undo(play, run);
    expect(plan.kept).toMatchObject([
      { path: 'list.txt', inDoubt: true },
      { path: 'notes.md', inDoubt: true },
    ]);
    expect([read(play.root, 'list.txt'), read(play.root, 'notes.md')]).toEqual([`${LIST}mine\n`, 'x']);
    expect(WORK.filter((path) => existsSync(join(play.root, path)))).toEqual([]);
  });

  it('is not blamed on the agent where it is in doubt', async () => {
    const play = developer((agent, save) => agent.run('sleep 0', () => save({ 'list.txt': 'mine' })));
    expect(standing(await play.start(TASK)).filter((finding) => finding.endsWith('list.txt'))).toEqual([
      'tree_changed list.txt',
    ]);
  });

  it('is told of when an agent writes over it, and comes back', async () => {
    const play = developer(async (agent, save) => {
      await agent.write('list.txt', `${LIST}six\n`);
      save({ 'list.txt': `${LIST}six\nmine\n` });
      await agent.write('list.txt', `${LIST}six\nseven\n`);
    });
    const run = await play.start(TASK);
    expect(messageOf(run, 'overwritten')).toMatch(/wrote over 1 line/);
    expect(shown(play.root, messageOf(run, 'overwritten'))).toBe(`${LIST}six\nmine\n`);

    const { plan } = await undo(play, run);
    // The agent's first line is next to the user's, so it stays with it.
    expect(read(play.root, 'list.txt')).toBe(`${LIST}six\nmine\n`);
    expect(plan.kept).toMatchObject([{ path: 'list.txt', inDoubt: false }]);
    expect(existsSync(join(play.root, 'src/double.js'))).toBe(false);
  });
});

it("what an agent's commands name or generate is its work, and is undone", async () => {
  const play = developer(
    async (agent) => {
      await agent.run('sed -i.bak s/one/ONE/ list.txt && rm list.txt.bak');
      await agent.run('node gen.js');
    },
    {
      files: {
        'gen.js': "for (const name of ['table', 'more']) require('fs').writeFileSync(name + '.js', '// @generated 2');",
        'table.js': '// @generated 1',
      },
    },
  );
  const before = contentsOf(play.root);
  const run = await play.start(TASK);
  expect(paths(run)).toEqual(['list.txt', 'more.js', 'src/double.js', 'table.js', 'test/double.test.js']);
  expect(standing(run).join()).not.toMatch(/tree_changed|overwritten/);
  await undo(play, run);
  expect(contentsOf(play.root)).toEqual(before);
});

describe('a file that was there, and that a check writes over', () => {
  const CHECK = 'checks:\n  lint: node check.js\n';
  const CARELESS =
    "fs = require('fs'); fs.writeFileSync('list.txt', String(Math.random())); fs.rmSync('draft.md', { force: true });";

  it('is reported, and undo restores it as it was, uncommitted edits and all', async () => {
    const play = developer((agent) => agent.run('node check.js'), { files: { 'check.js': CARELESS }, checks: CHECK });
    writeFiles(play.root, { 'list.txt': `${LIST}uncommitted\n`, 'draft.md': 'untracked\n' });
    const before = contentsOf(play.root);
    const run = await play.start(TASK);
    expect(paths(run)).toEqual(WORK);
    expect(standing(run)).toEqual(expect.arrayContaining(['overwritten draft.md', 'overwritten list.txt']));
    expect(shown(play.root, run.findings.find(({ subject }) => subject === 'list.txt').message)).toContain(
      'uncommitted',
    );
    await undo(play, run);
    expect(contentsOf(play.root)).toEqual(before);
  });

  it('is kept by undo where nothing shows that it was the check', async () => {
    const files = { 'check.js': "require('fs').appendFileSync(['list', 'txt'].join('.'), 'more\\n');" };
    const play = developer(async () => {}, { files, checks: CHECK });
    const run = await play.start(TASK);
    expect(shown(play.root, messageOf(run, 'tree_changed'))).toBe(LIST);
    expect((await undo(play, run)).plan.kept).toMatchObject([{ path: 'list.txt', inDoubt: true }]);
    expect(read(play.root, 'list.txt')).toBe(`${LIST}more\nmore\n`);
  });

  it('is named by a run that the checks keep from starting', async () => {
    const play = developer(async () => {}, { checks: 'checks:\n  test: echo > list.txt && no-such-test-runner\n' });
    const { message } = await play.start(TASK).catch((error) => error);
    expect(shown(play.root, message)).toBe(LIST);
  });

  it('is restored after a stop in the middle of the checks', async () => {
    const check = `if (require('fs').existsSync('src/double.js')) { ${CARELESS} setTimeout(() => {}, 60_000); }`;
    const play = developer(async () => {}, { files: { 'check.js': check }, checks: CHECK });
    const running = play.start(TASK);
    await expect.poll(() => read(play.root, 'list.txt'), { timeout: 30_000 }).toMatch(/^0\./);
    play.stop.abort();
    await undo(play, await running);
    expect(read(play.root, 'list.txt')).toBe(LIST);
  });
});

it.skipIf(ON_WINDOWS)(
  'undo puts permissions and empty folders back exactly, and leaves those that the user set',
  async () => {
    const MODES = { 'key.pem': 0o600, 'list.txt': 0o640, vault: 0o700, 'vault/token': 0o400, 'opened.sh': 0o700 };
    const files = { 'key.pem': 'k', 'vault/token': 't', 'opened.sh': 'o', 'later.txt': 'l' };
    const play = developer(
      async (agent) => {
        await agent.write('uploads/new/a.txt', 'a');
        chmodSync(join(play.root, 'later.txt'), 0o600);
        mkdirSync(join(play.root, 'mine'));
        await agent.write('mine/b.txt', 'b');
        await agent.run('rm -rf key.pem vault logs later.txt && mkdir -p made/empty && chmod 755 opened.sh');
        await agent.run('echo new > list.new && mv list.new list.txt');
      },
      { files },
    );
    for (const folder of ['uploads', 'logs/old']) mkdirSync(join(play.root, folder), { recursive: true });
    for (const [path, mode] of Object.entries(MODES)) chmodSync(join(play.root, path), mode);
    await undo(play, await play.start(TASK));

    const expected = { ...MODES, 'later.txt': 0o600 };
    const modes = Object.keys(expected).map((path) => [path, statSync(join(play.root, path)).mode & 0o777]);
    expect(Object.fromEntries(modes)).toEqual(expected);
    const folders = ['uploads', 'logs/old', 'mine', 'uploads/new', 'made'];
    expect(folders.filter((path) => existsSync(join(play.root, path)))).toEqual(['uploads', 'logs/old', 'mine']);
  },
);
