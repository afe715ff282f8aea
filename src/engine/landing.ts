// Whether a finished run's work has reached the user's history. It goes by content, which a squash or a rebase keeps.
import { editsOf, isFinished, usersRework, workOf } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import type { ChainStore } from '../chain/store.ts';
import { blobOnDisk } from '../project/git/blobs.ts';
import { dirtyFiles } from '../project/git/checkout.ts';
import { gitIn, linesOf, printedId, unlessGitFails } from '../project/git/command.ts';
import { formerSpellings } from '../project/git/letter-case.ts';
import { toTreePath } from '../project/git/paths.ts';
import { openRepository, type Repository } from '../project/git/repository.ts';
import { isSameVersion, revertFile } from '../project/git/revert-file.ts';
import { type FileChange, type FileVersion, reversed } from '../protocol/tree.ts';
import { unique } from '../support/collections.ts';
import { trailerOf } from './worktree/message.ts';

/** `followsCommit` where the work from before a rework is committed. */
export type Landing = { followsCommit?: boolean } & (
  | { is: 'merged' | 'committed'; commit: string; into: string }
  /** In the working tree: as the run left it, `changed` since, or with no git to take it. */
  | { is: 'open' | 'changed' | 'no_git' }
);

const MOST_COMMITS = 200;
const MOST_PATHS = 100;

export async function landingOf(run: Run, store: ChainStore): Promise<Landing | undefined> {
  const { worktree, pullRequest } = run;
  const work = workToLand(run);
  if (!isFinished(run.status) || run.undone || work.length === 0 || worktree?.commit === null) return undefined;
  const repository = await openRepository(store.root, { exclude: [], toRead: true });
  if (!repository.hasGit) return { is: 'no_git' };
  const current = async (): Promise<string> =>
    (await printedId(gitIn({ cwd: repository.treeRoot })(['branch', '--show-current']))) || 'HEAD';
  if (worktree?.commit) {
    const changes = await repository.changes(worktree.firstCommit, worktree.commit);
    const proposedTo = pullRequest && `${pullRequest.target.remote}/${pullRequest.target.base}`;
    const isOwn = (branch: string): boolean =>
      branch === 'HEAD' || branch === worktree.branch || branch === pullRequest?.pushed?.branch;
    for (const into of unique([worktree.from.branch, await current(), proposedTo])) {
      const commit = into && !isOwn(into) && (await search(repository, run, changes, into)).commit;
      if (commit) return { is: 'merged', commit, into };
    }
    return undefined;
  }

  const { commit, latest, followsCommit } = await search(repository, run, work, 'HEAD');
  if (commit) return { is: 'committed', commit, into: await current() };
  if (await isChangedSince(repository, run, work)) return { is: 'changed' };
  // Git's own account holds where a filter or line endings make a commit's bytes differ from the disk's.
  const paths = work.map(({ path }) => path);
  const dirty = latest && (await dirtyFiles(repository, paths.length > MOST_PATHS ? [] : paths));
  if (dirty && !paths.some((path) => dirty.has(path)))
    return { is: 'committed', commit: latest, into: await current() };
  return { is: 'open', followsCommit };
}

/** A rework that the user asked for may have taken back what is already committed. The net change does not show that. */
export function workToLand(run: Run): FileChange[] {
  const edits = usersRework(run) ? editsOf(run).flat() : [];
  return [...new Map([...edits, ...workOf(run)].map((change) => [change.path, change])).values()];
}

/** What `version` becomes with these edits of one file, oldest first. Undefined where they conflict with it. */
export async function withEditsMade(
  repository: Repository,
  edits: readonly FileChange[],
  version: FileVersion | null,
): Promise<FileVersion | null | undefined> {
  const made = await revertFile(repository, edits.map(reversed).reverse(), version);
  return 'version' in made ? made.version : undefined;
}

/** Takes no snapshot. A file need not be as its last edit left it, since the user may have written in it meanwhile. */
async function isChangedSince(repository: Repository, { tree }: Run, work: readonly FileChange[]): Promise<boolean> {
  const former = formerSpellings(
    repository.root,
    work.map(({ path }) => path),
  );
  const onDisk = (path: string): string | undefined =>
    former.has(path) ? undefined : blobOnDisk(repository, path, tree);
  const others = work.filter(({ path, after }) => onDisk(path) !== after?.blob);
  const left = others.length > 0 ? await repository.list(tree) : undefined;
  return others.some(({ path }) => onDisk(path) !== left?.get(path)?.blob);
}

/** Among the commits of a branch since the run began: the first that has its changes, and the latest to touch them. */
async function search(
  repository: Repository,
  run: Run,
  all: readonly FileChange[],
  branch: string,
): Promise<{ commit?: string; latest?: string; followsCommit?: boolean }> {
  const { id, startedAt } = run;
  const git = gitIn({ cwd: repository.treeRoot });
  const newest = ['rev-list', '-1', `--since=${startedAt}`, '--end-of-options', branch, '--'];
  const tip = await unlessGitFails(printedId(git(newest)));
  if (!tip) return {};
  const changes = all.slice(0, MOST_PATHS);
  const paths = changes.map(({ path }) => toTreePath(repository.prefix, path));
  const since = ['--literal-pathspecs', 'rev-list', '--reverse', '--full-history', `--since=${startedAt}`, tip];
  const [[tagged], commits] = await Promise.all([
    linesOf(git([...since, `--grep=^ *${trailerOf(id)}$`])),
    linesOf(git([...since, '--', ...paths])),
  ]);
  for (const commit of commits.slice(0, MOST_COMMITS)) {
    const asked = paths.map((path) => `${commit}:${path}\n`).join('');
    const blobs = await linesOf(git(['cat-file', '--batch-check=%(objectname)'], asked));
    if (await hasAll(repository, changes, blobs)) return { commit };
  }
  // The trailer outlasts a conflict that was resolved by hand, but does not tell one cycle's commit from the next.
  return { commit: usersRework(run) ? undefined : tagged, latest: commits.at(-1), followsCommit: tagged !== undefined };
}

/** `blobs` are git's answers for those files: an id, or words that say it is missing. */
async function hasAll(repository: Repository, changes: readonly FileChange[], blobs: string[]): Promise<boolean> {
  for (const [at, change] of changes.entries()) {
    const blob = blobs[at] ?? '';
    const version = blob.includes(' ') ? null : { mode: (change.after ?? change.before)?.mode ?? '', blob };
    const made = await withEditsMade(repository, [change], version);
    if (made === undefined || !isSameVersion(made, version)) return false;
  }
  return true;
}
