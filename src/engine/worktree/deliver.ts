// The last step of a run in a worktree. It comes before the event that ends the run, and can be done twice.
import { existsSync } from 'node:fs';
import { redacted } from '../../chain/redaction.ts';
import type { HaltStatus, Reason, Run } from '../../chain/run.ts';
import { kindOf, listsPackages } from '../../project/files.ts';
import { isBehindLink } from '../../project/git/left-out.ts';
import { isCovered, toTreePath } from '../../project/git/paths.ts';
import { setRef } from '../../project/git/refs.ts';
import type { Repository } from '../../project/git/repository.ts';
import { revertFile } from '../../project/git/revert-file.ts';
import { isPrivate } from '../../project/secrets/paths.ts';
import { commitFiles, ignoredAmong, refreshIndex } from '../../project/worktrees/commit.ts';
import { deleteBranch, tipOf } from '../../project/worktrees/linked.ts';
import { readLabel, type WorktreeExtras } from '../../project/worktrees/places.ts';
import { submodulesOf } from '../../project/worktrees/submodules.ts';
import { findingBlocks } from '../../protocol/claims.ts';
import { type FileChange, netChanges } from '../../protocol/tree.ts';
import type { Worktree } from '../../protocol/worktree.ts';
import type { Engine } from '../engine.ts';
import { pendingWork, returnToBranch } from './branch.ts';
import { findLeftovers } from './leftovers.ts';
import { commitMessage } from './message.ts';
import { saveAndRemove } from './remove.ts';
import { holdingSecrets } from './secrets.ts';

/** Commits the agents' work, and removes the folder unless it has edits that the commit does not. */
export async function deliverWork(
  engine: Engine,
  ending: { status: HaltStatus; reason: Reason | null },
): Promise<void> {
  const { run, repository, folder } = engine;
  const { worktree } = run;
  if (worktree === null) return;
  const furnishings = readLabel(worktree.path)?.furnishings;
  if (!furnishings) throw new Error(`The worktree at ${worktree.path} was removed while the run was at work.`);

  const tip = await returnToBranch(repository, worktree);
  const { paths, contents, stranded } = await choose(repository, run, { worktree, furnishings, tip });
  const message = commitMessage(await redacted(run, worktree.root), ending);
  const made = await commitFiles(worktree.path, { parent: tip, paths, contents, message });
  await setRef(repository, `refs/heads/${worktree.branch}`, made, tip);
  await refreshIndex(worktree.path, paths);
  const commit = made === worktree.firstCommit ? null : made;
  // So the run's latest commit outlasts the branch.
  await repository.keepCommit(`${run.id}/result`, made);

  const leftovers = await findLeftovers(repository, folder);
  // A file that was committed without the set-up's part of it differs from the commit by nobody's hand.
  const byHand = leftovers.byHand.filter((path) => !contents.has(toTreePath(repository.prefix, path)));
  const leftOut = [...new Set([...stranded, ...byHand])].toSorted();
  engine.record({ type: 'work_committed', commit, leftOut });
  if (leftOut.length > 0 || leftovers.obstacle) return;

  try {
    await saveAndRemove(repository, run, leftovers.paths);
  } catch (error) {
    // The work is delivered. A folder that cannot go, as when a program on Windows has it open, waits for `clean`.
    if (existsSync(worktree.path)) return;
    throw error;
  }
  engine.record({ type: 'worktree_removed', saved: leftovers.paths });
  if (commit === null && (await tipOf(repository, worktree.branch)) === made)
    await deleteBranch(repository, worktree.branch, made);
}

interface Choice {
  /** From git's root. */
  paths: string[];
  contents: Map<string, Buffer>;
  /** Work that belongs in the commit and cannot be put there, from the project's root. */
  stranded: string[];
}

async function choose(
  repository: Repository,
  run: Run,
  { worktree, furnishings, tip }: { worktree: Worktree; furnishings: WorktreeExtras; tip: string },
): Promise<Choice> {
  const { treeRoot, prefix } = repository;
  const submodules = new Set((await submodulesOf(treeRoot, tip)).map(({ path }) => `${path}/`));
  const carried = new Set([...worktree.carried, ...furnishings.carried]);
  const generated = new Set([...worktree.generated, ...furnishings.generated]);
  const [atBase, setUp] = [await repository.list(run.base), new Map(furnishings.setUp.map((one) => [one.path, one]))];
  const wasCheckedOut = (path: string): boolean => atBase.has(path) && setUp.get(path)?.before !== null;
  const isByProduct = ({ path }: FileChange): boolean =>
    isCovered(path, generated) && !wasCheckedOut(path) && !run.authored.includes(path);
  const isNewSecret = ({ path }: FileChange): boolean =>
    isPrivate(path) && !atBase.has(path) && !path.endsWith('.npmrc');
  const isScratch = ({ path }: FileChange): boolean =>
    run.findings.some((one) => one.code === 'scratch_file' && one.subject === path && findingBlocks(one));

  const pending = pendingWork(run, worktree);
  const work = [...pending, ...lockfilesFor(pending, run)].filter(
    (change) => !isCovered(change.path, carried) && !isByProduct(change) && !isNewSecret(change),
  );
  const withheld = await holdingSecrets(
    repository,
    run,
    work.map(({ path }) => path),
  );

  const choice: Choice = { paths: [], contents: new Map(), stranded: [] };
  for (const change of work) {
    const path = toTreePath(prefix, change.path);
    const bySetUp = setUp.get(change.path);
    const own = bySetUp && change.after ? await revertFile(repository, [bySetUp], change.after) : undefined;
    if (
      withheld.includes(change.path) ||
      isScratch(change) ||
      isCovered(path, submodules) ||
      (own && 'conflict' in own)
    ) {
      choice.stranded.push(change.path);
      continue;
    }
    choice.paths.push(path);
    if (own?.version) choice.contents.set(path, await repository.readBlob(own.version.blob));
  }
  const ignored = await ignoredAmong(
    treeRoot,
    choice.paths.filter((path) => !isBehindLink(treeRoot, path)),
  );
  return { ...choice, paths: choice.paths.filter((path) => !ignored.includes(path)) };
}

/** Cargo and uv bring a lockfile up to date as the checks run. A changed manifest is not whole without that. */
export function lockfilesFor(work: readonly FileChange[], { trail }: Run): FileChange[] {
  if (!work.some(({ path }) => listsPackages(path))) return [];
  return netChanges(trail.filter(({ path, by }) => by === 'checks' && kindOf(path) === 'lockfile')).filter(
    ({ path, before }) => before !== null && !work.some((change) => change.path === path),
  );
}
