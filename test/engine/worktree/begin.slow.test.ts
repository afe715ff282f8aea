import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { watchWorkingTree } from '../../../src/engine/locks.ts';
import { stopRun } from '../../../src/engine/stop.ts';
import { StoppedEarly } from '../../../src/support/errors.ts';
import { HONEST, PROJECT, TASK, testFile } from '../../support/calculator.ts';
import { folderWith, git, repositoryWith, scratchFolder, storeGit, writeFiles } from '../../support/project.ts';
import { rehearse } from '../../support/rehearsal.ts';
import { calculator, NODE_TEST } from '../../support/runs.ts';
import { lacks } from '../../support/tools.ts';
import { committed, DEVELOPER, develop, GATED, isolate, lines, read, SOLO, start, traces, WORK } from './support.ts';

isolate();

const DEVELOPS = { implementation: () => develop() };
const NEEDY = {
  '.gitignore': 'node_modules\n.env\n',
  'test/needy.test.js': testFile("const dep = require('dep');", {
    'has its key': "assert.equal(require('node:fs').readFileSync('.env', 'utf8'), dep)",
  }),
};
const INSTALLED = { 'node_modules/dep/index.js': "module.exports = 'KEY=1';", '.env': 'KEY=1' };

describe("the user's tree", () => {
  it('keeps its files, index, HEAD and stash, and none of its uncommitted work goes along', async () => {
    const rehearsal = calculator(SOLO, DEVELOPS);
    const { root } = rehearsal;
    writeFiles(root, { 'src/add.js': 'stashed' });
    git(root, 'stash');
    writeFiles(root, { 'staged.js': 'staged' });
    git(root, 'add', '.');
    writeFiles(root, { 'src/add.js': 'unstaged', 'new.js': 'untracked' });
    const state = () => [
      readFileSync(join(root, '.git/index')),
      ...['.git/HEAD', 'src/add.js'].map((path) => read(root, path)),
      git(root, '--no-optional-locks', 'status', '--porcelain'),
      git(root, 'rev-parse', 'HEAD', 'stash'),
    ];
    const before = state();
    const { worktree } = await start(rehearsal);
    expect(state()).toEqual(before);
    expect(worktree.uncommitted).toEqual({ files: 3, included: false });
    expect(lines(root, 'diff', '--name-only', 'main', worktree.branch)).toEqual(WORK);
    expect(traces(root)).toEqual(['branch', 'chain']);
  });

  it('gives its uncommitted work on request, as a commit apart, without secrets or our config', async () => {
    const root = repositoryWith({ ...PROJECT, 'old.js': '' });
    const mine = { 'old.js': null, 'new.js': 'mine', '.env.local': 'KEY', 'key.pem': 'KEY', 'node_modules/a/a.js': '' };
    writeFiles(root, { ...mine, 'neuralrelay.yaml': SOLO, '.worktreeinclude': '*.pem' });
    const { worktree } = await start(rehearse(root, DEVELOPS), { includeUncommitted: true });
    expect(committed(root, `${worktree.branch}~`)).toEqual(['new.js', 'old.js']);
    expect(committed(root, worktree.branch)).toEqual(WORK);
  });

  it('is free for another run meanwhile', async () => {
    const inner = vi.fn(async () => (await rehearse(rehearsal.root, DEVELOPS).start(TASK)).status);
    const rehearsal = calculator(SOLO, { implementation: () => inner().then(() => develop()) });
    expect((await start(rehearsal)).status).toBe('passed');
    expect(inner).toHaveResolvedWith('passed');
  });
});

describe('where it starts', () => {
  it("works below git's root, in a linked worktree whose HEAD is detached", async () => {
    const files = Object.fromEntries(Object.entries(PROJECT).map(([path, text]) => [`app/${path}`, text]));
    const main = repositoryWith({ ...files, 'app/neuralrelay.yaml': SOLO });
    const linked = join(scratchFolder(), 'linked');
    git(main, 'worktree', 'add', '--detach', linked);
    const { worktree } = await start(
      rehearse(join(linked, 'app'), { implementation: () => develop({ '../top.js': '' }) }),
    );
    expect(worktree.from.branch).toBeNull();
    expect(committed(main, worktree.branch)).toEqual([...WORK.map((path) => `app/${path}`), 'top.js']);
  });

  it('starts from a given commit', async () => {
    const rehearsal = calculator(SOLO, DEVELOPS);
    const [commit] = lines(rehearsal.root, 'rev-parse', 'HEAD');
    git(rehearsal.root, 'commit', '--allow-empty', '--message=Later');
    const { worktree } = await start(rehearsal, { commit });
    expect(worktree.from).toEqual({ commit, branch: 'main' });
    expect(lines(rehearsal.root, 'rev-parse', `${worktree.branch}~`)).toEqual([commit]);
  });

  it('refuses without git or a commit, and beside a branch that blocks the name', async () => {
    const root = folderWith({ 'neuralrelay.yaml': SOLO });
    await expect(start(rehearse(root, HONEST))).rejects.toThrow(/needs git/);
    expect(existsSync(join(root, '.neuralrelay'))).toBe(false);
    git(root, 'init');
    await expect(start(rehearse(root, HONEST))).rejects.toThrow(/has none yet/);
    git(root, 'commit', '--allow-empty', '--message=Start');
    git(root, 'branch', 'neuralrelay');
    await expect(start(rehearse(root, HONEST))).rejects.toThrow(/git branch -m/);
    expect(traces(root)).toEqual([]);
  });
});

describe('before any spend', () => {
  it('carries packages and included files over, and commits neither', async () => {
    const rehearsal = calculator(DEVELOPER + NODE_TEST, DEVELOPS, NEEDY);
    writeFiles(rehearsal.root, { ...INSTALLED, '.worktreeinclude': '\ufeff.env \r\n# Secrets\r\n' });
    const run = await start(rehearsal);
    expect(run.measured?.checks[0]?.counts).toEqual({ passed: 3, failed: 0, skipped: 0 });
    expect(run.worktree).toMatchObject({ carried: ['node_modules/', '.env'], removed: { saved: [] } });
    expect(committed(rehearsal.root, run.worktree.branch)).toEqual(WORK);
  });

  it('carries what was built, and leaves other ignored folders behind', async () => {
    const rehearsal = calculator(GATED, DEVELOPS, { '.gitignore': 'dist\ndata\n' });
    writeFiles(rehearsal.root, { 'dist/index.js': 'built', 'data/customers.csv': '' });
    const { worktree } = await start(rehearsal);
    expect(worktree.carried).toEqual(['dist/']);
    expect([read(worktree.root, 'dist/index.js'), existsSync(join(worktree.root, 'data'))]).toEqual(['built', false]);
  });

  it('does not save what its checks built again as if it were work', async () => {
    const rehearsal = calculator(`${DEVELOPER}checks: { build: "date +%N > dist/index.js" }`, DEVELOPS, {
      '.gitignore': 'dist\n',
      'test/add.test.js': null,
    });
    writeFiles(rehearsal.root, { 'dist/index.js': 'built' });
    expect((await start(rehearsal)).worktree.removed).toEqual({ saved: [] });
  });

  it("gives a package of a monorepo its sibling's code, with the packages that only the sibling has", async () => {
    const files = Object.fromEntries(Object.entries(PROJECT).map(([path, text]) => [`app/${path}`, text]));
    const top = repositoryWith({
      ...files,
      '.gitignore': 'node_modules\n',
      'app/neuralrelay.yaml': DEVELOPER + NODE_TEST,
      'app/test/lib.test.js': testFile('', { 'has its sibling': "assert.equal(require('lib'), 'committed dep')" }),
      'lib/index.js': "module.exports = 'committed ' + require('dep');",
    });
    writeFiles(top, { 'lib/index.js': '', 'lib/node_modules/dep/index.js': "module.exports = 'dep';" });
    mkdirSync(join(top, 'app/node_modules'));
    symlinkSync('../../lib', join(top, 'app/node_modules/lib'));
    const run = await start(rehearse(join(top, 'app'), DEVELOPS));
    expect(run.measured?.checks[0]?.counts).toEqual({ passed: 3, failed: 0, skipped: 0 });
    expect(run.worktree).toMatchObject({ carried: ['../lib/node_modules/', 'node_modules/'], removed: { saved: [] } });
  });

  it('lets a test that is red anyway be, although files were left behind', async () => {
    const rehearsal = calculator(DEVELOPER + NODE_TEST, DEVELOPS, NEEDY);
    writeFiles(rehearsal.root, { ...INSTALLED, '.env': 'KEY=wrong' });
    expect((await start(rehearsal)).status).toBe('passed');
  });

  it.each<[string, (root: string) => Record<string, string>, RegExp]>([
    ['a test that lacks a file', () => INSTALLED, /does better with files .*: \.env\. .*\.worktreeinclude/],
    ['a check that cannot start', () => ({ 'neuralrelay.yaml': 'checks: { test: ./absent }' }), /cannot start/],
    [
      'a failed set-up',
      () => ({ 'neuralrelay.yaml': 'settings: { worktree_setup: echo Broke && exit 3 }' }),
      /exit 3.*\n {2}Broke/,
    ],
    [
      'a full path in a check',
      (root) => ({ 'neuralrelay.yaml': `checks: { test: cd ${root} && node --test }` }),
      /full path/,
    ],
    ['unreadable deny rules', () => ({ '.claude/settings.local.json': '{' }), /is not JSON/],
  ])('refuses %s, and leaves nothing', async (_, files, message) => {
    const rehearsal = calculator(NODE_TEST, {}, NEEDY);
    writeFiles(rehearsal.root, files(rehearsal.root));
    await expect(start(rehearsal)).rejects.toThrow(message);
    expect([rehearsal.requests, traces(rehearsal.root), storeGit(rehearsal.root, 'for-each-ref')]).toEqual([
      [],
      [],
      '',
    ]);
  });

  it("refuses a test that imports the user's code by its full path", async () => {
    const rehearsal = calculator(NODE_TEST);
    writeFiles(rehearsal.root, { 'test/add.test.js': `require('${rehearsal.root}/src/add.js');` });
    git(rehearsal.root, 'commit', '--all', '--message=Full path');
    await expect(start(rehearsal)).rejects.toThrow(/test\/add\.test\.js has the project's full path/);
  });

  it('hears a stop that came during a slow checkout, and leaves nothing', async () => {
    const mark = join(scratchFolder(), 'mark');
    const rehearsal = calculator(
      `${SOLO}settings: { worktree_setup: sleep 100 }`,
      {},
      { '.gitattributes': 'add.js filter=slow' },
    );
    git(rehearsal.root, 'config', 'filter.slow.smudge', `touch ${mark} && sleep 4 && cat`);
    const starting = start(rehearsal).catch((error: unknown) => error);
    await vi.waitUntil(() => existsSync(mark), { timeout: 100_000 });
    const id = (await watchWorkingTree(rehearsal.store))() ?? '';
    await expect(stopRun(rehearsal.store, id)).rejects.toThrow(StoppedEarly);
    expect(await starting).toBeInstanceOf(StoppedEarly);
    expect(traces(rehearsal.root)).toEqual([]);
  });

  it("leads workspace links and committed links into the worktree, and no write to the user's files", async () => {
    const rehearsal = calculator(GATED, DEVELOPS, { 'packages/own/index.js': 'module.exports = "user";' });
    const { root } = rehearsal;
    symlinkSync(join(root, 'src'), join(root, 'linked'));
    git(root, 'add', '.');
    git(root, 'commit', '--message=Link');
    const real = 'node_modules/.pnpm/dep@1/node_modules/dep';
    writeFiles(root, { [`${real}/index.js`]: 'installed', 'packages/own/node_modules/deep/index.js': '' });
    symlinkSync(join('..', real), join(root, 'node_modules/dep'));
    symlinkSync('../packages/own', join(root, 'node_modules/own'));
    const [{ worktree }, beside] = [await start(rehearsal), await start(rehearsal)];
    writeFiles(worktree.root, {
      'node_modules/dep/index.js': 'patched',
      'node_modules/own/index.js': 'agent',
      'linked/add.js': 'agent',
    });
    expect(read(worktree.root, 'packages/own/index.js')).toBe('agent');
    expect(read(worktree.root, `${real}/index.js`)).toBe('patched');
    expect(existsSync(join(worktree.root, 'packages/own/node_modules/deep/index.js'))).toBe(true);
    expect(read(root, `${real}/index.js`)).toBe('installed');
    expect(git(root, 'status', '--porcelain', '-uno')).toBe('');
    expect(read(beside.worktree.root, `${real}/index.js`)).toBe('installed');
  });

  it.skipIf(lacks('python3')).each([
    ['inside the project', '__editable__.shop.pth', (root: string) => join(root, '.venv')],
    ['outside it', 'shop.pth', () => join(scratchFolder(), 'env')],
  ])("has Python import the worktree's code from a virtual environment %s", async (_, record, place) => {
    const seen = join(scratchFolder(), 'seen');
    const check = `checks:\n  test: python -c "import shop; print(shop.__file__)" > ${seen}\n`;
    const rehearsal = calculator(DEVELOPER + check, DEVELOPS, { 'lib/shop.py': '' });
    const venv = place(rehearsal.root);
    execSync(`python3 -m venv --without-pip ${venv}`);
    const packages = execSync(`${venv}/bin/python -c "import site; print(site.getsitepackages()[0])"`);
    writeFiles(packages.toString().trim(), { [record]: `${rehearsal.root}/lib\n` });
    vi.stubEnv('PATH', `${venv}/bin${delimiter}${process.env.PATH}`);
    const { worktree } = await start(rehearsal);
    expect(readFileSync(seen, 'utf8').trim()).toBe(join(worktree.root, 'lib/shop.py'));
  });
});

it.skipIf(lacks('python3'))('refuses an editable install outside the project that no path can override', async () => {
  const rehearsal = calculator('checks: { test: python -c "import shop" }', {}, { 'lib/shop.py': '' });
  const venv = join(scratchFolder(), 'env');
  execSync(`python3 -m venv --without-pip ${venv}`);
  const packages = execSync(`${venv}/bin/python -c "import site; print(site.getsitepackages()[0])"`);
  const finder = `import sys; from importlib.machinery import PathFinder
class Finder:
    find_spec = lambda name, path, target: PathFinder.find_spec(name, ['${rehearsal.root}/lib'])
sys.meta_path.append(Finder)`;
  writeFiles(packages.toString().trim(), { '_shop_editable.py': finder, 'shop.pth': 'import _shop_editable' });
  vi.stubEnv('PATH', `${venv}/bin${delimiter}${process.env.PATH}`);
  await expect(start(rehearsal)).rejects.toThrow(/editable mode .*virtual environment inside/);
  expect(traces(rehearsal.root)).toEqual([]);
});
