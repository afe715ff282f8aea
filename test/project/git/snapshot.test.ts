import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { openRepository } from '../../../src/project/git/repository.ts';
import { applyRevert, planRevert } from '../../../src/project/git/revert.ts';
import { folderWith, git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { ON_WINDOWS } from '../../support/tools.ts';
import { checkedOut, edit, onDisk, open, read, seen, snapshotPaths } from './support.ts';

describe('what a snapshot sees', () => {
  test.skipIf(ON_WINDOWS)('odd names, through to a revert', async () => {
    const names = ['a b', 'new\nline', 'tab\t"q"\\', 'żółć-日本💥', '-rf', '--', '*', '[a]?', ':(top)x', ':!y', ' '];
    const root = repositoryWith(Object.fromEntries(names.map((name) => [name, 'old\n'])));
    const before = onDisk(root);
    const repository = await open(root);
    const paths = names.flatMap((name) => [name, `d/${name}/${name}`]);
    const changes = await edit(repository, Object.fromEntries(paths.map((path) => [path, 'new\n'])));
    expect(changes.map(({ path }) => path).toSorted()).toEqual(paths.toSorted());
    await applyRevert(repository, await planRevert(repository, [changes]));
    expect(onDisk(root)).toEqual(before);
  });

  test.skipIf(process.platform !== 'linux')('a name that is not UTF-8', async () => {
    const root = repositoryWith({ é: '1' });
    const file = Buffer.concat([Buffer.from(`${root}/caf`), Buffer.of(0xe9)]);
    const repository = await open(root);
    const changes = await edit(repository, () => writeFileSync(file, '1'));
    await applyRevert(repository, await planRevert(repository, [JSON.parse(JSON.stringify(changes))]));
    expect(changes).toHaveLength(1);
    expect(readdirSync(root).toSorted()).toEqual(['.git', 'é']);
  });

  test.skipIf(ON_WINDOWS)('a project whose own path is odd', async () => {
    const root = join(scratchFolder(), 'a:b\n*c');
    mkdirSync(root);
    git(root, 'init');
    expect(await seen(await open(root), { a: '1' })).toEqual(['created a']);
  });

  test('an edit of the same size in the same second, even when the next snapshot comes later', async () => {
    const root = repositoryWith({});
    const repository = await open(root);
    await sleep(1020 - (Date.now() % 1000));
    writeFiles(root, { a: '1' });
    const first = await repository.snapshot();
    writeFiles(root, { a: '2' });
    await sleep(1000);
    expect(await repository.changes(first, await repository.snapshot())).toHaveLength(1);
  });

  test('files marked assume-unchanged or skip-worktree', async () => {
    const root = repositoryWith({ a: '1', b: '1' });
    git(root, 'update-index', '--assume-unchanged', 'a');
    git(root, 'update-index', '--skip-worktree', 'b');
    expect(await seen(await open(root), { a: '2', b: '2' })).toEqual(['modified a', 'modified b']);
  });

  test('in a sparse checkout, what is on disk', async () => {
    const root = repositoryWith({ 'in/a': '1', 'out/b': '1' });
    git(root, 'sparse-checkout', 'set', '--sparse-index', 'in');
    const repository = await open(root);
    expect(await seen(repository, { 'in/a': '2', 'out/c': '1' })).toEqual(['modified in/a', 'created out/c']);
    expect(await snapshotPaths(repository)).toEqual(['in/a', 'out/c']);
  });

  test('no change of mode where the file system has none', async () => {
    const root = repositoryWith({ a: '1' });
    git(root, 'config', 'core.fileMode', 'false');
    expect(await seen(await open(root), () => chmodSync(join(root, 'a'), 0o755))).toEqual([]);
  });
});

describe('repositories inside the project', () => {
  test('a submodule is seen file by file, and reverted', async () => {
    const library = repositoryWith({ a: '1', 'dist/built': '1' });
    const root = repositoryWith({ '.gitignore': 'dist/\n' });
    git(root, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'lib');
    git(root, 'commit', '-m', 'Add lib');
    const repository = await open(root);
    const changes = await edit(repository, { 'lib/a': '2', 'lib/b': '1', 'lib/dist/built': '2' });
    expect(changes.map(({ path }) => path)).toEqual(['lib/a', 'lib/b', 'lib/dist/built']);
    await applyRevert(repository, await planRevert(repository, [changes]));
    expect(git(root, 'status', '--porcelain')).toBe('');
  });

  test('so are nested ones, with no commit, no file, or in place of a file', async () => {
    const root = repositoryWith({ swapped: '1' });
    const repository = await open(root);
    const changes = await seen(repository, () => {
      writeFiles(root, { swapped: null });
      writeFiles(root, { 'outer/a': '1', 'outer/inner/b': '1', 'swapped/c': '1' });
      for (const folder of ['outer', 'outer/inner', 'empty', 'swapped']) git(root, 'init', folder);
    });
    expect(changes).toEqual(['created outer/a', 'created outer/inner/b', 'deleted swapped', 'created swapped/c']);
    expect(await seen(repository, { 'empty/d': '1' })).toEqual(['created empty/d']);
  });

  test('a linked worktree is not', async () => {
    const root = repositoryWith({ a: '1' });
    expect(await seen(await open(root), () => git(root, 'worktree', 'add', 'trees/other'))).toEqual([]);
  });
});

describe('what is left out', () => {
  test('ignored files, by any kind of rule, unless they are tracked', async () => {
    const root = repositoryWith({ 'build/tracked': '1' });
    git(root, 'config', 'core.excludesFile', join(folderWith({ rules: '*.global' }), 'rules'));
    writeFiles(root, { '.gitignore': 'build/\n.env\n', '.git/info/exclude': '*.local' });
    writeFiles(root, { 'build/out/x': '1', 'config/.env': '1', 'a.local': '1', 'a.global': '1' });
    const repository = await open(root);
    expect(await seen(repository, { 'build/tracked': '2', 'config/new': '1' })).toEqual([
      'modified build/tracked',
      'created config/new',
    ]);
    expect(await repository.ignored()).toEqual(['a.global', 'a.local', 'build/out/', 'config/.env']);
  });

  test('dependencies and caches that nobody ignored, unless they are tracked', async () => {
    const root = repositoryWith({ 'fixture/node_modules/a': '1', 'tools/a': '1' });
    writeFiles(root, { 'node_modules/x/y': '1', 'src/__pycache__/m.pyc': '1', 'src/venv/source.py': '1' });
    writeFiles(root, { 'env/pyvenv.cfg': '', 'env/lib/x': '1', 'target/CACHEDIR.TAG': '', 'tools/pyvenv.cfg': '' });
    const repository = await open(root);
    expect(await snapshotPaths(repository)).toEqual([
      'fixture/node_modules/a',
      'src/venv/source.py',
      'tools/a',
      'tools/pyvenv.cfg',
    ]);
    expect(await repository.ignored()).toEqual(['env/', 'node_modules/', 'src/__pycache__/', 'target/']);
  });

  test('excluded folders and .neuralrelay, even when tracked or seen before', async () => {
    const root = repositoryWith({ 'c[1]/a': '1', 'c[1].txt': '1', 'c1/a': '1', 'sub/.neuralrelay/a': '1' });
    await (await open(root)).snapshot();
    const repository = await openRepository(root, { exclude: ['./c[1]/', '.'] });
    writeFiles(root, { 'c[1]/b': '1', '.neuralrelay/b': '1' });
    expect(await snapshotPaths(repository)).toEqual(['c1/a', 'c[1].txt']);
    expect(await repository.ignored()).toEqual([]);
  });

  test('a tracked path that now leads through an ignored link', async () => {
    const root = repositoryWith({ 'data/a': '1' });
    writeFiles(root, { data: null, '.gitignore': 'data\n' });
    symlinkSync(folderWith({ a: 'outside' }), join(root, 'data'));
    expect(await snapshotPaths(await open(root))).toEqual(['.gitignore']);
  });
});

describe('when the ignore rules change', () => {
  const withSecrets = () => repositoryWith({ '.gitignore': '.env\ndata/\n', '.env': 'secret', 'data/db': 'rows' });

  test('a file that was ignored is not new, and a revert leaves it', async () => {
    const root = withSecrets();
    const changes = await edit(await open(root), { '.gitignore': null, new: '1' });
    expect(changes.map(({ path }) => path)).toEqual(['.gitignore', 'new']);
    const later = await open(root);
    await applyRevert(later, await planRevert(later, [changes]));
    expect([read(root, '.env'), read(root, 'data/db')]).toEqual(['secret', 'rows']);
  });

  test('nor is one that is forced into git', async () => {
    const root = withSecrets();
    expect(await seen(await open(root), () => git(root, 'add', '--force', '.env', 'data'))).toEqual([]);
  });

  test('nor against a tree derived from the snapshot', async () => {
    const repository = await open(withSecrets());
    const derived = await repository.withFiles(await repository.snapshot(), [{ path: '.gitignore', version: null }]);
    writeFiles(repository.root, { '.gitignore': null });
    expect(await repository.changes(derived, await repository.snapshot())).toEqual([]);
  });

  test('a file made under a rule and then freed of it is new against the base', async () => {
    const repository = await open(repositoryWith({ '.gitignore': 'lib/\n' }));
    const base = await repository.snapshot();
    expect(await seen(repository, { 'lib/a': '1', main: '1' })).toEqual(['created main']);
    writeFiles(repository.root, { '.gitignore': '' });
    const changes = await repository.changes(base, await repository.snapshot());
    expect(changes.map(({ path }) => path)).toEqual(['.gitignore', 'lib/a', 'main']);
  });

  test('a file that was seen stays seen, until the next run starts', async () => {
    const root = folderWith({ 'out/a': '1' });
    expect(await seen(await open(root), { '.gitignore': 'out\n' })).toEqual(['created .gitignore']);
    const repository = await open(root);
    expect(await seen(repository, { 'out/a': '2' })).toEqual(['modified out/a']);
    await repository.baseSnapshot();
    expect(await seen(repository, { 'out/a': '3' })).toEqual([]);
  });
});

describe('under stress', () => {
  test('calls overlap, in one repository object or several', async () => {
    const root = folderWith({ a: '1', 'b/c': '2' });
    const repositories = await Promise.all([open(root), open(root), open(root)]);
    const trees = await Promise.all(repositories.flatMap((each) => [each.snapshot(), each.snapshot()]));
    expect(new Set(trees).size).toBe(1);
    expect([...(await repositories[0].list(trees[0]!)).keys()]).toEqual(['a', 'b/c']);
  });

  test('what a killed process left blocks nothing, and is swept once old', async () => {
    const root = repositoryWith({ a: '1' });
    const { stateFolder } = await open(root);
    writeFiles(stateFolder, { index: 'torn', 'index.lock': '', 'scratch/call-x/index.lock': '' });
    writeFiles(root, { '.git/index.lock': '' });
    utimesSync(join(stateFolder, 'scratch/call-x'), 0, 0);
    expect(await seen(await open(root), { a: '2' })).toEqual(['modified a']);
    expect(readdirSync(join(stateFolder, 'scratch'))).toEqual([]);
    expect(existsSync(join(root, '.git/index.lock'))).toBe(true);
  });

  test('the objects of an earlier snapshot are gone', async () => {
    const root = repositoryWith({});
    writeFiles(root, { 'dir/untracked': 'only here' });
    const repository = await open(root);
    const tree = await repository.snapshot();
    writeFiles(repository.storeFolder, { 'own-objects': null });
    await open(root);
    expect(await repository.has(tree)).toBe(false);
    const copy = await checkedOut(repository, await repository.snapshot());
    expect(read(copy, 'dir/untracked')).toBe('only here');
  });

  test('files come and go meanwhile', async () => {
    const root = repositoryWith({ steady: '1' });
    const churn = `const fs = require('fs'); console.log('started');
      setInterval(() => {
        fs.rmSync('tmp', { recursive: true, force: true });
        fs.mkdirSync('tmp');
        for (let i = 0; i < 30; i++) fs.writeFileSync('tmp/' + i, String(Math.random()));
      }, 1);`;
    const writer = spawn(process.execPath, ['-e', churn], { cwd: root });
    try {
      await once(writer.stdout, 'data');
      const repository = await open(root);
      for (let round = 0; round < 10; round++) expect(await snapshotPaths(repository)).toContain('steady');
    } finally {
      writer.kill();
      await once(writer, 'exit');
    }
  });
});
