// Whether a run's snapshots hold work that would be lost with them.
import { savedRef } from '../chain/layout.ts';
import { onlyMeasures, workOf } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { gitIn, unlessGitFails } from '../project/git/command.ts';
import type { Repository } from '../project/git/repository.ts';
import { branchesWith, commitAt, tipOf } from '../project/worktrees/linked.ts';

/** Every file's content that the working tree or any of the user's own refs has, as git object ids. */
export async function safeBlobs(repository: Repository): Promise<Set<string>> {
  const working = await repository.list(await repository.snapshot());
  const safe = new Set([...working.values()].map(({ blob }) => blob));
  const listing = ['rev-list', '--objects', '--no-object-names', '--filter=object:type=blob', '--missing=allow-any'];
  const git = gitIn({ cwd: repository.root });
  // Without a history, as in a project that has no git, less is known to be safe and more is kept.
  const committed = await unlessGitFails(git([...listing, '--all']));
  for (const blob of committed?.toString().split('\n') ?? []) safe.add(blob);
  return safe;
}

/** The paths of which the run's refs have a version that is not `safe`, whether an agent or the user wrote it. */
export async function onlyCopies(repository: Repository, run: Run, safe: ReadonlySet<string>): Promise<string[]> {
  // It wrote over nothing, and there may be one for every draft of a file.
  if (onlyMeasures(run)) return [];
  const [trees, saved] = await Promise.all([
    repository.keptTrees(`${run.id}/`),
    repository.keptTrees(savedRef(run.id)),
  ]);
  const drafts = draftsOf(run);
  const recoverable = await recoverableBlobs(repository, run);
  const generated = new Set(run.byproducts.filter((path) => !run.authored.includes(path)));

  const paths = new Set<string>();
  for (const tree of trees) {
    for (const [path, { blob }] of await repository.list(tree)) {
      // All that was there before the run is the user's, even where a check later wrote over it.
      const disposable = tree !== run.base && !saved.has(tree) && (drafts.has(blob) || generated.has(path));
      if (!safe.has(blob) && !recoverable.has(blob) && !disposable) paths.add(path);
    }
  }
  return [...paths].toSorted();
}

/**
 * A worktree's files may differ from their commit's by filters and line endings, or have been carried over or made by
 * the set-up. Those bytes are in no commit, and yet can be had again.
 */
async function recoverableBlobs(repository: Repository, run: Run): Promise<Set<string>> {
  const { worktree } = run;
  if (worktree === null || !(await repository.has(run.base))) return new Set();
  const isOnBranch = async (commit: string | null): Promise<boolean> =>
    commit !== null &&
    (await commitAt(repository.treeRoot, commit)) !== null &&
    ((await tipOf(repository, worktree.branch)) === commit || (await branchesWith(repository, commit)).length > 0);
  const isDelivered = await isOnBranch(worktree.commit);
  const base = isDelivered || !worktree.uncommitted.included ? [...(await repository.list(run.base)).values()] : [];
  const uncommitted = [...worktree.leftOut, ...(worktree.removed?.saved ?? [])];
  const work = isDelivered
    ? workOf(run).flatMap(({ path, after }) => (after && !uncommitted.includes(path) ? [after] : []))
    : [];
  return new Set([...base, ...work].map(({ blob }) => blob));
}

/** What an agent wrote and a later stage of the same run then rewrote. */
function draftsOf(run: Run): Set<string> {
  const drafts = new Set<string>();
  const latest = new Map<string, string | undefined>();
  for (const { path, before, after } of run.edits.flatMap(({ changes }) => changes)) {
    if (before && before.blob === latest.get(path)) drafts.add(before.blob);
    latest.set(path, after?.blob);
  }
  for (const blob of latest.values()) drafts.delete(blob ?? '');
  return drafts;
}
