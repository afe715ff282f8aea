import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** File contents by path. Null deletes. */
export type Files = Record<string, string | Buffer | null>;

let parent: string | undefined;

/** A new empty folder, removed when this process ends. */
export function scratchFolder(): string {
  if (parent === undefined) {
    const made = realpathSync.native(
      mkdtempSync(join(process.env.NEURALRELAY_TEST_TMP ?? tmpdir(), 'neuralrelay-test-')),
    );
    process.once('exit', () => rmSync(made, { recursive: true, force: true }));
    parent = made;
  }
  return mkdtempSync(join(parent, 'p-'));
}

export function writeFiles(root: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const file = join(root, path);
    if (content === null) {
      rmSync(file, { recursive: true, force: true });
    } else {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
  }
}

export function git(root: string, ...args: string[]): string {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
  return execFileSync('git', [...identity, ...args], { cwd: root, encoding: 'utf8', stdio: 'pipe' });
}

/** Git on the store of a repository's snapshots, as a person would call it. */
export function storeGit(root: string, ...args: string[]): string {
  return git(root, '--git-dir', '.git/neuralrelay/store', ...args);
}

/** Pushes in each way that sends many refs, and returns every object that arrived: ids and contents. */
export function pushedByMirror(root: string): string {
  const bare = scratchFolder();
  git(bare, 'init', '--bare');
  for (const what of ['--all', 'refs/*:refs/*', '--mirror']) git(root, 'push', bare, what);
  return git(bare, 'cat-file', '--batch-all-objects', '--batch');
}

/** A folder with these files, and no git. */
export function folderWith(files: Files): string {
  const root = scratchFolder();
  writeFiles(root, files);
  return root;
}

/** A git repository with these files in its one commit. */
export function repositoryWith(files: Files): string {
  const root = folderWith(files);
  git(root, 'init', '--quiet', '--initial-branch=main');
  git(root, 'add', '--all');
  git(root, 'commit', '--quiet', '--allow-empty', '--message=Start');
  return root;
}

/** Each file and link under a folder, less git's and ours: its mode and a digest, or where it leads. */
export function contentsOf(root: string, folder = ''): Record<string, string> {
  const entries = readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    const file = join(root, path);
    if (entry.name === '.git' || entry.name === '.neuralrelay') return [];
    if (entry.isDirectory()) return Object.entries(contentsOf(root, path));
    if (entry.isSymbolicLink()) return [[path, `-> ${readlinkSync(file)}`]];
    const bytes = readFileSync(file);
    return [[path, `${statSync(file).mode} ${bytes.length < 100 ? bytes.toString() : hash('sha1', bytes)}`]];
  });
  return Object.fromEntries(entries);
}
