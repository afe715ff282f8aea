import { existsSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { applyRevert, planRevert } from '../../../src/project/git/revert.ts';
import { UserError } from '../../../src/support/errors.ts';
import { folderWith, git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { checkedOut, edit, onDisk, open, seen, snapshotPaths } from './support.ts';

afterEach(() => {
  vi.unstubAllEnvs();
});

/** Uses every operation. Returns what of the user's files and git folder did not come out as it went in. */
async function touchedByARun(root: string, gitRoot = root) {
  const ours = /^\.git\/(worktrees\/[^/]+\/)?neuralrelay$/;
  const state = (): Record<string, unknown> => ({
    ...onDisk(gitRoot, ours),
    ...onDisk(root, ours),
    'time of the index': statSync(join(gitRoot, '.git/index'), { throwIfNoEntry: false })?.mtimeMs,
  });
  const before = state();
  const repository = await open(root);
  const base = await repository.baseSnapshot();
  await repository.keep('run/snapshots', base, 'Base');
  const changes = await edit(repository, { 'agent/new.txt': 'new\n' });
  expect(await repository.patch(changes)).toEqual([
    { path: 'agent/new.txt', binary: false, added: 1, removed: 0, text: '@@ -0,0 +1 @@\n+new\n' },
  ]);
  await repository.keep('run/snapshots', await repository.snapshot(), 'Stage');
  const copy = await checkedOut(repository, base);
  await applyRevert(repository, await planRevert(repository, [changes]));
  expect(onDisk(copy)).toEqual(onDisk(root));
  await repository.forget('run');
  await repository.compact();
  const after = state();
  return Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
}

describe("the user's work stays byte for byte", () => {
  test('with staged, unstaged and untracked work and a stash', async () => {
    const root = repositoryWith({ staged: '1', unstaged: '1', stashed: '1', removed: '1' });
    writeFiles(root, { stashed: '2' });
    git(root, 'stash');
    writeFiles(root, { staged: '2' });
    git(root, 'add', 'staged');
    writeFiles(root, { staged: '3', unstaged: '2', untracked: '1', removed: null });
    expect(await touchedByARun(root)).toEqual([]);
    expect(git(root, 'stash', 'list')).toContain('stash@{0}');
  });

  test.each([[[]], [['--object-format=sha256']]])('before the first commit, after git init %j', async (options) => {
    const root = folderWith({ a: '1' });
    git(root, 'init', ...options);
    expect(await touchedByARun(root)).toEqual([]);
  });

  test('in the middle of a merge with conflicts', async () => {
    const root = repositoryWith({ a: 'base\n' });
    git(root, 'switch', '--create', 'other');
    writeFiles(root, { a: 'other\n' });
    git(root, 'commit', '-am', 'Other');
    git(root, 'switch', 'main');
    writeFiles(root, { a: 'main\n' });
    git(root, 'commit', '-am', 'Main');
    expect(() => git(root, 'merge', 'other')).toThrow('Command failed');
    expect(await touchedByARun(root)).toEqual([]);
  });

  test('in a linked worktree, which has its own state folder', async () => {
    const main = repositoryWith({ a: '1' });
    const linked = join(scratchFolder(), 'linked');
    git(main, 'worktree', 'add', linked);
    expect(await touchedByARun(linked, main)).toEqual([]);
    expect((await open(linked)).stateFolder).not.toBe((await open(main)).stateFolder);
  });

  test('with a split index', async () => {
    const root = repositoryWith({ a: '1' });
    git(root, 'config', 'core.splitIndex', 'true');
    git(root, 'update-index', '--split-index');
    expect(await touchedByARun(root)).toEqual([]);
  });

  test('with hooks, filters, signing and diff settings, and no identity', async () => {
    const root = repositoryWith({ 'a.txt': '$Id$\r\nmixed\n', '.gitattributes': '*.txt filter=x diff=x ident text\n' });
    const trace = join(scratchFolder(), 'ran');
    const script = `#!/bin/sh\ntouch '${trace}'\nexit 1\n`;
    const hooks = scratchFolder();
    for (const hook of ['reference-transaction', 'post-index-change', 'post-checkout', 'program']) {
      writeFileSync(join(hooks, hook), script, { mode: 0o755 });
    }
    const global = join(folderWith({ config: '' }), 'config');
    const programs = 'core.fsmonitor gpg.program diff.external diff.x.textconv filter.x.clean filter.x.smudge';
    const settings = {
      ...Object.fromEntries(programs.split(' ').map((key) => [key, join(hooks, 'program')])),
      'core.hooksPath': hooks,
      'core.logAllRefUpdates': 'always',
      'core.autocrlf': 'true',
      'core.safecrlf': 'true',
      'commit.gpgsign': 'true',
      'user.useConfigOnly': 'true',
      'color.ui': 'always',
      'diff.noprefix': 'true',
      'status.showUntrackedFiles': 'no',
    };
    for (const [key, value] of Object.entries(settings)) {
      git(root, 'config', key, value);
      git(root, 'config', '--file', global, key, value);
    }
    vi.stubEnv('GIT_CONFIG_GLOBAL', global);
    expect(await touchedByARun(root)).toEqual([]);
    expect(existsSync(trace)).toBe(false);
  });

  test('when called from a hook of another repository', async () => {
    const root = repositoryWith({ a: '1' });
    const other = repositoryWith({ b: '1' });
    const before = onDisk(other, /^$/);
    vi.stubEnv('GIT_DIR', join(other, '.git'));
    vi.stubEnv('GIT_WORK_TREE', other);
    vi.stubEnv('GIT_INDEX_FILE', join(other, '.git/index'));
    expect(await touchedByARun(root)).toEqual([]);
    expect(onDisk(other, /^$/)).toEqual(before);
  });
});

describe('a project in a subfolder', () => {
  test('gives every path from the project, even when reached through a link', async () => {
    const top = repositoryWith({ 'apps/web/a': '1', 'apps/api/b': '1', c: '1', '.gitignore': 'dist\n' });
    const link = join(scratchFolder(), 'link');
    symlinkSync(join(top, 'apps/web'), link);
    const repository = await open(link);
    const base = await repository.snapshot();
    const changes = await edit(repository, () =>
      writeFiles(top, { 'apps/web/a': '2', 'apps/api/b': null, c: '2', 'dist/x': '1' }),
    );
    expect(changes.map(({ path }) => path)).toEqual(['../api/b', 'a', '../../c']);
    expect(await repository.ignored()).toEqual(['../../dist/']);
    expect(existsSync(join(await checkedOut(repository, base), 'apps/web/a'))).toBe(true);
    await applyRevert(repository, await planRevert(repository, [changes]));
    expect(await repository.snapshot()).toBe(base);
  });

  test.each(['scratch/', '*'])('is seen though the enclosing repository ignores %s', async (rule) => {
    const top = repositoryWith({});
    writeFiles(top, { '.gitignore': rule, 'scratch/app/a': '1' });
    const repository = await open(join(top, 'scratch/app'));
    expect(await seen(repository, { a: '2', b: '1' })).toEqual(['modified a', 'created b']);
  });

  test('keeps to the enclosing rules where those ignore only some of it', async () => {
    const top = repositoryWith({ '.gitignore': 'app/*\n!app/a\n', 'app/a': '1', 'app/.env': 'secret' });
    expect(await snapshotPaths(await open(join(top, 'app')))).toEqual(['../.gitignore', 'a']);
  });
});

describe('a project without git', () => {
  test('may be empty', async () => {
    expect(await seen(await open(scratchFolder()), { a: '1' })).toEqual(['created a']);
  });

  test('keeps its snapshots through a later git init, out of the new repository', async () => {
    const root = folderWith({ a: 'old', '.gitignore': '*.log\n', 'x.log': '1' });
    const first = await open(root);
    const tree = await first.snapshot();
    await first.keep('run/snapshots', tree, 'Base');
    expect(existsSync(join(root, '.git'))).toBe(false);

    writeFiles(root, { a: 'new' });
    git(root, 'init');
    git(root, 'add', '--all');
    git(root, 'add', '--force', 'x.log');
    expect(git(root, 'ls-files')).toBe('.gitignore\na\nx.log\n');

    const second = await open(root);
    const [change] = await second.changes(tree, await second.snapshot());
    expect(String(await second.readBlob(change!.before!.blob))).toBe('old');
    expect(await snapshotPaths(second)).toContain('x.log');
    await second.forget('other');
    await second.compact();
    expect(await second.has(tree)).toBe(true);
  });
});

describe('set-up faults', () => {
  async function refusal(root: string) {
    const error = await open(root).catch((reason: unknown) => reason);
    expect(error).toBeInstanceOf(UserError);
    return String(error);
  }

  test('no git on PATH', async () => {
    vi.stubEnv('PATH', scratchFolder());
    expect(await refusal(scratchFolder())).toMatch(/git was not found on PATH.*install git/);
  });

  test("another user's repository", async () => {
    const root = repositoryWith({});
    vi.stubEnv('GIT_TEST_ASSUME_DIFFERENT_OWNER', '1');
    vi.stubEnv('GIT_CONFIG_GLOBAL', '/dev/null');
    vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
    expect(await refusal(root)).toMatch(/belongs to another user.*safe\.directory/);
  });

  test('a broken repository is not taken for none', async () => {
    expect(await refusal(folderWith({ '.git': 'gitdir: moved/away\n' }))).toMatch(/will not open.*git status/);
  });

  test('no working tree', async () => {
    expect(await refusal(join(repositoryWith({}), '.git'))).toMatch(/no working tree/);
  });

  test('no such folder', async () => {
    expect(await refusal(join(scratchFolder(), 'gone'))).toMatch(/gone, but there is none/);
  });
});
