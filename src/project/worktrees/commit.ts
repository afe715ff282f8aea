// Commits of a run's work. A snapshot is the bytes on disk, whereas these go through the user's filters and
// line-ending rules, as `git add` would. They are made with a private index.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withTemporaryFolder } from '../../support/folders.ts';
import {
  type Git,
  gitIn,
  objectId,
  orNone,
  printedId,
  unlessGitFails,
  withoutCallerVariables,
} from '../git/command.ts';
import { formerSpellings } from '../git/letter-case.ts';
import { entryAt, joinRecords, splitRecords } from '../git/paths.ts';
import { OWN_IDENTITY } from '../git/refs.ts';
import { commitAt } from './linked.ts';

interface NewCommit {
  parent: string;
  /** From git's root. Each is taken as it is on disk, or as deleted. */
  paths: readonly string[];
  /** For some of those paths, what to take in place of the file's own bytes. */
  contents?: ReadonlyMap<string, Buffer>;
  message: string;
}

// A warning about line endings must not stop the commit, nor may the private index leave files in the git folder.
const STAGING = ['core.safecrlf=false', 'core.splitIndex=false', 'index.sparse=false', 'core.sparseCheckout=false'];

/** With no hook or signature. Returns the commit, on no branch yet; or `parent`, where the files are as it has them. */
export function commitFiles(top: string, { parent, paths, contents, message }: NewCommit): Promise<string> {
  return withTemporaryFolder(join(tmpdir(), 'neuralrelay-index-'), async (scratch) => {
    const git = gitIn({ cwd: top, config: STAGING, env: { GIT_INDEX_FILE: join(scratch, 'index') } });
    await git(['read-tree', objectId(parent)]);
    const missing = paths.filter((path) => entryAt(top, path)?.isDirectory() ?? true);
    const gone = new Set([...missing, ...formerSpellings(top, paths)]);
    await git(['update-index', '--force-remove', '-z', '--stdin'], joinRecords([...gone]));
    const present = paths.filter((path) => !gone.has(path));
    await git(['update-index', '--add', '--replace', '-z', '--stdin'], joinRecords(present));
    for (const [path, content] of contents ?? []) await stageContent(git, path, content);

    const tree = await printedId(git(['write-tree']));
    if (tree === (await printedId(git(['rev-parse', `${parent}^{tree}`])))) return parent;
    const committing = gitIn({ cwd: top, config: ['i18n.commitEncoding=UTF-8'], env: await identity(top) });
    return printedId(committing(['commit-tree', '--no-gpg-sign', '-p', parent, tree], message));
  });
}

/** Without `mode`, the file keeps the one that it has in the index. */
async function stageContent(git: Git, path: string, content: Buffer, mode?: string): Promise<void> {
  const filters = mode === '120000' ? '--no-filters' : `--path=${path}`;
  const blob = await printedId(git(['hash-object', '-w', '--stdin', filters], content));
  mode ??= (await printedId(git(['--literal-pathspecs', 'ls-files', '--stage', '--', path]))).split(' ')[0];
  await git(['update-index', '--replace', '-z', '--index-info'], joinRecords([`${mode} ${blob}\t${path}`]));
}

/** From git's root. A null `content` deletes. */
export interface StagedFile {
  path: string;
  content: Buffer | null;
  mode?: string;
}

export async function stageFiles(top: string, files: readonly StagedFile[], env = {}): Promise<void> {
  const git = gitIn({ cwd: top, config: ['core.safecrlf=false'], env });
  const gone = files.flatMap(({ path, content }) => (content === null ? path : []));
  await git(['update-index', '--force-remove', '-z', '--stdin'], joinRecords(gone));
  for (const { path, content, mode } of files) if (content !== null) await stageContent(git, path, content, mode);
}

/** The user's own `git commit`, hooks and signing included, of HEAD and these files alone. Returns whether git made it. */
export function commitAsUser(
  { top, index }: { top: string; index: string },
  files: readonly StagedFile[],
  message: string,
  onOutput: (text: string) => void,
): Promise<boolean> {
  return withTemporaryFolder(join(tmpdir(), 'neuralrelay-index-'), async (scratch) => {
    const own = { GIT_INDEX_FILE: join(scratch, 'index') };
    // A copy, so that git need not read every file again, and a sparse checkout stays one.
    if (existsSync(index)) copyFileSync(index, own.GIT_INDEX_FILE);
    const head = await commitAt(top, 'HEAD');
    await gitIn({ cwd: top, env: own })(['read-tree', ...(head ? ['--reset', head] : ['--empty'])]);
    await stageFiles(top, files, own);
    writeFileSync(join(scratch, 'message'), message);
    const child = spawn('git', ['commit', '--quiet', '--file', join(scratch, 'message')], {
      cwd: top,
      env: { ...withoutCallerVariables(process.env), ...givenIdentity(), ...own },
      // Signing may ask for a passphrase.
      stdio: [process.stdin.isTTY ? 'inherit' : 'ignore', 'pipe', 'pipe'],
    });
    for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', onOutput);
    return (await once(child, 'close'))[0] === 0;
  });
}

function givenIdentity(): Record<string, string> {
  return Object.fromEntries(
    Object.keys(OWN_IDENTITY).flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])),
  );
}

/** The user's, where they have told git one. Git's guess from the machine's name is nobody's. */
async function identity(top: string): Promise<Record<string, string>> {
  const given = givenIdentity();
  const git = gitIn({ cwd: top, config: ['user.useConfigOnly=true'], env: given });
  const known = await unlessGitFails(
    Promise.all([git(['var', 'GIT_AUTHOR_IDENT']), git(['var', 'GIT_COMMITTER_IDENT'])]),
  );
  return known ? given : { ...OWN_IDENTITY, ...given };
}

/** Brings a worktree's own index up to its HEAD for these paths, and leaves what the user has staged of others. */
export async function refreshIndex(top: string, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const reset = ['--literal-pathspecs', 'reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', 'HEAD'];
  await gitIn({ cwd: top })(reset, joinRecords(paths));
}

/** Those of the paths that git does not track and is told to ignore. None may lie in a submodule or behind a link. */
export async function ignoredAmong(top: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // With "./", a name that starts with a colon is not read as a pattern.
  const asked = joinRecords(paths.map((path) => `./${path}`));
  const found = await orNone(gitIn({ cwd: top })(['check-ignore', '-z', '--stdin'], asked));
  return found === null ? [] : splitRecords(found).map((path) => path.slice(2));
}
