import { execSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, readdirSync, renameSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { undoRun } from '../../../src/engine/undo.ts';
import { sizeOf } from '../../../src/support/folders.ts';
import { packageFile } from '../../../src/support/package-files.ts';
import { develop, isolate, SOLO, start } from '../../engine/worktree/support.ts';
import { TASK } from '../../support/calculator.ts';
import {
  folderWith,
  git,
  pushedByMirror,
  repositoryWith,
  scratchFolder,
  storeGit,
  writeFiles,
} from '../../support/project.ts';
import { calculator } from '../../support/runs.ts';
import { launchCli, sealedEnv } from '../../support/sealed.ts';
import { checkedOut, onDisk, open, read } from './support.ts';

isolate();

const MANY = Object.fromEntries(Array.from({ length: 250 }, (_, at) => [`src/${at}.txt`, `File ${at}\n`]));
const head = (root: string) => git(root, 'rev-parse', 'HEAD').trim();

function commit(root: string, files: Record<string, string>): string {
  writeFiles(root, files);
  git(root, 'add', '--all');
  git(root, 'commit', '--message=More');
  return head(root);
}

function collect(root: string): void {
  git(root, 'reflog', 'expire', '--expire=now', '--all');
  git(root, 'gc', '--prune=now');
}

describe('no push sends', () => {
  function withSecrets() {
    const play = calculator(SOLO, { implementation: () => develop({ '.env': 'KEY=from-the-agent\n' }) });
    // As git-crypt does: one text in commits, another on disk.
    for (const way of ['clean', 'smudge']) git(play.root, 'config', `filter.crypt.${way}`, 'tr a-z n-za-m');
    commit(play.root, { '.gitattributes': 'vault filter=crypt\n', vault: 'decrypted\n' });
    writeFiles(play.root, { '.env': 'KEY=from-the-user\n' });
    return play;
  }

  test.each([undefined, {}])('what a run or its undo stored (worktree: %j)', async (worktree) => {
    const play = withSecrets();
    const objects = () => git(play.root, 'cat-file', '--batch-all-objects', '--batch');
    const { id } = await play.start(TASK, { worktree });
    expect(objects()).not.toMatch(/decrypted|KEY=/);
    await undoRun(play.store, id, async () => true);
    expect(storeGit(play.root, 'log', '--all', '--patch')).toMatch(/^(?=.*decrypted)(?=.*KEY=from-the-agent)/s);
    const pushed = pushedByMirror(play.root);
    expect(pushed).toContain('qrpelcgrq');
    expect(pushed).not.toMatch(/decrypted|KEY=|exports\.double/);
    expect(statSync(join(play.root, '.git/neuralrelay/store')).mode & 0o777).toBe(0o700);
  });
});

describe("the user's gc takes nothing", () => {
  test.each(['sha1', 'sha256'])('of a snapshot whose files were all in a deleted commit (%s)', async (format) => {
    const root = folderWith({});
    git(root, 'init', `--object-format=${format}`);
    const first = commit(root, { a: '1' });
    commit(root, MANY);
    git(root, 'gc');
    const files = onDisk(root);
    const repository = await open(root);
    const tree = await repository.snapshot();
    // They came in one pack, and only the two trees were written.
    expect(
      readdirSync(join(repository.storeFolder, 'own-objects')).filter((name) => name.length === 2).length,
    ).toBeLessThan(3);
    git(root, 'reset', '--hard', first);
    collect(root);
    expect(onDisk(await checkedOut(repository, tree))).toEqual(files);
  });

  const CLONES = {
    whole: [],
    shallow: ['--depth=1'],
    blobless: ['--filter=blob:none', '--sparse'],
    treeless: ['--filter=tree:0'],
  };
  test.each(Object.entries(CLONES))('of a commit, or the unpushed ones under it, in a %s clone', async (_, flags) => {
    const remote = repositoryWith({ a: 'old', 'far/b': 'old' });
    commit(remote, { a: 'pushed', 'far/b': 'pushed' });
    git(remote, 'config', 'uploadpack.allowFilter', 'true');
    const root = join(scratchFolder(), 'odd: "name"');
    git(remote, 'clone', ...flags, `file://${remote}`, root);
    renameSync(remote, `${remote}-offline`);
    commit(root, { a: 'unpushed' });
    const tip = commit(root, { a: 'result' });
    const repository = await open(root);
    await repository.keepCommit('run/result', tip);
    await repository.keep('other/snapshots', await repository.snapshot(), 'Base');
    git(root, 'reset', '--hard', 'origin/main');
    collect(root);
    await repository.forget('other');
    await repository.snapshot();
    expect(await repository.compact()).not.toBeNull();
    expect((await repository.keptTrees('run/')).size).toBe(2);

    await repository.restoreCommit(tip);
    expect([git(root, 'show', `${tip}:a`), git(root, 'show', `${tip}~:a`)]).toEqual(['result', 'unpushed']);
  });

  test('of the files of a commit whose pushed history is rewritten', async () => {
    const root = repositoryWith({ a: '1' });
    git(root, 'update-ref', 'refs/remotes/origin/main', commit(root, { b: '2' }));
    const tip = commit(root, { c: '3' });
    const repository = await open(root);
    const ref = await repository.keepCommit('run/result', tip);
    const unrelated = git(root, 'commit-tree', '-m', 'Again', 'HEAD~^{tree}').trim();
    git(root, 'reset', '--hard', unrelated);
    git(root, 'update-ref', 'refs/remotes/origin/main', unrelated);
    collect(root);
    await repository.compact();
    expect(['a', 'b', 'c'].map((path) => storeGit(root, 'show', `${ref}:${path}`))).toEqual(['1', '2', '3']);
    await expect(repository.restoreCommit(tip)).rejects.toThrow(/no longer has the history.*Its files are in/);
  });
});

test('a copy of the project has all the snapshots, without the original', async () => {
  const root = repositoryWith(MANY);
  const repository = await open(root);
  const ref = await repository.keep('run/snapshots', await repository.snapshot(), 'Base');
  const copy = scratchFolder();
  cpSync(root, copy, { recursive: true });
  writeFiles(root, { '.git': null });
  expect(storeGit(copy, 'show', `${ref}:src/7.txt`)).toBe('File 7\n');
  expect(await (await open(copy)).snapshot()).toBe(storeGit(copy, 'rev-parse', `${ref}^{tree}`).trim());
});

describe('compacting', () => {
  async function withGarbage() {
    const root = repositoryWith({ a: '1' });
    writeFiles(root, { big: randomBytes(500_000) });
    const repository = await open(root);
    const tree = await repository.snapshot();
    writeFiles(root, { big: null });
    await repository.snapshot();
    return { root, repository, tree };
  }

  test('frees the space of what is under no ref or pin', async () => {
    const { repository, tree } = await withGarbage();
    await repository.keep('run/snapshots', tree, 'Base');
    await repository.compact();
    expect(sizeOf(repository.storeFolder)).toBeGreaterThan(500_000);
    await repository.forget('run');
    expect(await repository.compact()).toBeGreaterThan(490_000);
    expect(sizeOf(repository.storeFolder)).toBeLessThan(10_000);
  });

  test("spares another worktree's latest snapshot and its pins", async () => {
    const { root, repository } = await withGarbage();
    const linked = join(scratchFolder(), 'linked');
    git(root, 'worktree', 'add', linked);
    const other = await open(linked);
    const trees = [];
    for (const text of ['pinned', 'passing', 'latest']) {
      writeFiles(linked, { a: text });
      trees.push(await other.snapshot());
    }
    other.pin(trees[0]!);
    await repository.compact();
    expect(await Promise.all(trees.map((tree) => other.has(tree)))).toEqual([true, false, true]);
  });

  test('waits for the end of another process that takes snapshots', async () => {
    const { root, repository, tree } = await withGarbage();
    const script = `import(${JSON.stringify(packageFile('src/project/git/repository.ts'))}).then(async (loaded) => {
      console.log(await (await loaded.openRepository(process.argv[1], { exclude: [] })).snapshot());
      process.stdin.resume();
    })`;
    const child = spawn(process.execPath, ['--import', 'tsx', '--eval', script, root]);
    await once(child.stdout, 'data');
    const meanwhile = [await repository.compact(), await repository.has(tree)];
    child.stdin.end();
    await once(child, 'exit');
    await repository.compact();
    expect([...meanwhile, await repository.has(tree)]).toEqual([null, true, false]);
  });
});

describe("refs in the user's repository", () => {
  const REF = 'refs/neuralrelay/run/snapshots';
  function leave(root: string, text: string): string {
    const made = commit(root, { a: text });
    git(root, 'update-ref', REF, made);
    git(root, 'reset', '--hard', 'HEAD~');
    return made;
  }

  test('are moved by several calls at once, also after a move that was killed', async () => {
    const root = repositoryWith({});
    const made = leave(root, 'old');
    await open(root);
    git(root, 'update-ref', REF, made);
    writeFiles(root, { [`.git/${REF}.lock`]: '' });
    utimesSync(join(root, `.git/${REF}.lock`), 0, 0);
    await Promise.all([open(root), open(root), open(root)]);
    collect(root);
    expect([git(root, 'for-each-ref', REF), storeGit(root, 'show', `${REF}:a`)]).toEqual(['', 'old']);
  });

  test('do not replace those of the same name in the store', async () => {
    const root = repositoryWith({});
    const made = [];
    for (const text of ['first', 'second']) {
      made.push(leave(root, text));
      await open(root);
    }
    expect(storeGit(root, 'for-each-ref', '--format=%(objectname)')).toBe(`${made.join('\n')}\n`);
  });
});

describe('the command that is printed works when pasted', () => {
  async function paste(root: string, args: string[], path = ''): Promise<string> {
    const cwd = join(root, 'src');
    const env = sealedEnv({ NEURALRELAY_WORKTREES: process.env.NEURALRELAY_WORKTREES });
    const { stdout } = await launchCli(args, { cwd, env }).finished;
    collect(root);
    const [command = ''] = /git (--git-dir|fetch) .*/.exec(stdout) ?? [];
    return execSync(command.replace(/PATH$/, path), { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  }
  const project = () => calculator(SOLO, { implementation: () => develop({ 'src/new.js': 'the work' }) });

  test('by undo, and then by clean', async () => {
    const play = project();
    await play.start(TASK);
    const root = `${play.root} it's moved`;
    renameSync(play.root, root);
    expect(await paste(root, ['undo', '--yes'], 'src/new.js')).toBe('the work');
    expect(await paste(root, ['clean', '--older-than', '0d'], 'src/new.js')).toContain('+the work');
  });

  test('by undo of a run in a worktree', async () => {
    const play = project();
    const { worktree } = await start(play);
    await paste(play.root, ['undo', '--yes']);
    git(play.root, 'merge', worktree.branch);
    expect([head(play.root), read(play.root, 'src/new.js')]).toEqual([worktree.commit, 'the work']);
  });
});
