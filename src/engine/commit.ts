// Commits what a run did in the user's working tree, and nothing that the user did there.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFinished } from '../chain/queries.ts';
import { redacted } from '../chain/redaction.ts';
import type { HaltStatus, Run } from '../chain/run.ts';
import { type ChainStore, chainFolder, inspectRun } from '../chain/store.ts';
import { conflictedFiles, dirtyFiles } from '../project/git/checkout.ts';
import { gitIn, printedId } from '../project/git/command.ts';
import { isCovered, splitRecords, toTreePath } from '../project/git/paths.ts';
import type { Repository } from '../project/git/repository.ts';
import { isSameVersion } from '../project/git/revert-file.ts';
import { isPrivate } from '../project/secrets/paths.ts';
import { commitAsUser, ignoredAmong, refreshIndex, type StagedFile, stageFiles } from '../project/worktrees/commit.ts';
import { commitAt } from '../project/worktrees/linked.ts';
import { uncommittedEntries } from '../project/worktrees/uncommitted.ts';
import type { FileChange, TreeId } from '../protocol/tree.ts';
import { UserError } from '../support/errors.ts';
import { hint, listSome, oneLine } from '../support/text.ts';
import { landingOf, withEditsMade, workToLand } from './landing.ts';
import { withWorkingTree } from './locks.ts';
import { requireSnapshots } from './resume.ts';
import { lockfilesFor } from './worktree/deliver.ts';
import { commitMessage } from './worktree/message.ts';
import { holdingSecrets } from './worktree/secrets.ts';

export interface RunCommit {
  /** Null for a dry run. */
  commit: string | null;
  message: string;
  changes: FileChange[];
  /** The files in which the user has uncommitted work of their own. The checks ran with it. */
  left: string[];
}

interface CommitRequest {
  message?: string;
  dryRun?: boolean;
  /** Takes what git and the hooks print. */
  onOutput: (text: string) => void;
}

const BY_HAND = 'Choose the lines yourself, with `git add --patch` and `git commit`.';
/** With one of these, git would make the commit a part of that. */
const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

/** As far as its journal tells. */
export function whyNotCommit({ id, undone, worktree, status }: Run): string | undefined {
  const see = `See \`${hint(`status ${id}`)}\`.`;
  if (undone) return `Run ${id} was undone, so there is nothing to commit.`;
  if (worktree) return `Run ${id} commits to its own branch, ${worktree.branch}. ${see}`;
  return isFinished(status) ? undefined : `Run ${id} has not finished: it is ${status}. ${see}`;
}

export async function commitRun(store: ChainStore, id: string, request: CommitRequest): Promise<RunCommit> {
  const { run } = inspectRun(chainFolder(store, id));
  const why = whyNotCommit(run);
  if (why !== undefined) throw new UserError(why);
  return withWorkingTree(store, 'commit', async (repository) => {
    const { treeRoot: top, stateFolder } = repository;
    if (!repository.hasGit) throw new UserError('This project is not in a git repository, so nothing was committed.');
    if (UNDER_WAY.some((name) => existsSync(join(dirname(stateFolder), name))))
      throw new UserError('Git is in the middle of a merge, rebase, cherry-pick or revert. Finish that first.');
    refuse(await conflictedFiles(repository), 'git has conflicts in', 'Resolve those first.');
    await requireSnapshots(run, repository);
    const landing = await landingOf(run, store);
    if (landing?.is === 'committed')
      throw new UserError(`The change of run ${id} is already committed, as ${landing.commit.slice(0, 7)}.`);

    const [now, head] = [await repository.aside().snapshot(), await commitAt(top, 'HEAD')];
    const paths = await pathsToCommit(repository, run, now);
    const changes = await madeOn(repository, run, paths, await repository.asCommitted(now, head));
    if (changes.length === 0) throw new UserError(`Run ${id} has no change to commit.`);
    // What the user has staged of these files must gain the run's lines, or their next commit would take those out.
    const git = gitIn({ cwd: top });
    const staged = splitRecords(await git(['diff', '--cached', '--name-only', '--no-renames', '-z']));
    const shared = paths.filter((path) => staged.includes(toTreePath(repository.prefix, path)));
    const index = shared.length > 0 && (await repository.asCommitted(now, await printedId(git(['write-tree']))));
    const restaged = index ? await madeOn(repository, run, shared, index) : [];

    const onDisk = await repository.list(now);
    const isWhole = (path: string): boolean =>
      changes.some((change) => change.path === path && isSameVersion(change.after, onDisk.get(path) ?? null));
    const left = [...(await dirtyFiles(repository))].filter((path) => !isWhole(path));
    const ending = { status: run.status as HaltStatus, reason: run.reason };
    const shown = await redacted(run, store.root);
    const message =
      request.message ?? commitMessage(shown, { ...ending, reason: shown.reason }, landing?.followsCommit);
    if (request.dryRun) return { commit: null, message, changes, left };

    const place = { top, index: join(dirname(stateFolder), 'index') };
    if (!(await commitAsUser(place, await toStage(repository, changes), message, request.onOutput)))
      throw new UserError('Git did not make the commit, and your index is as it was. -m TEXT gives another message.');
    // By the commit, since a hook may have put more in it.
    const made = splitRecords(await git(['diff-tree', '-r', '--root', '--no-commit-id', '--name-only', '-z', 'HEAD']));
    await refreshIndex(
      top,
      made.filter((path) => !staged.includes(path)),
    );
    await stageFiles(top, await toStage(repository, restaged));
    return { commit: await commitAt(top, 'HEAD'), message, changes, left };
  });
}

function refuse(paths: readonly string[], why: string, advice: string): void {
  if (paths.length > 0) throw new UserError(`Nothing was committed: ${why} ${oneLine(listSome(paths, 8))}. ${advice}`);
}

/** Refuses unless each is as the run left it, surely its work, and fit for a commit. */
async function pathsToCommit(repository: Repository, run: Run, now: TreeId): Promise<string[]> {
  const work = workToLand(run);
  const all = [...work, ...lockfilesFor(work, run)].map(({ path }) => path);
  const inTree = (path: string): string => toTreePath(repository.prefix, path);
  const { submodules, repositories } = await uncommittedEntries(repository);
  const nested = all.filter((path) => isCovered(path, new Set([...submodules, ...repositories])));
  refuse(nested, 'another repository holds', 'Commit there first, and then here, with git.');
  const ignored = await ignoredAmong(repository.treeRoot, all.map(inTree));
  const paths = all.filter((path) => !ignored.includes(inTree(path)));
  const among = (changes: readonly FileChange[]): string[] =>
    paths.filter((path) => changes.some((change) => change.path === path));

  refuse(among(await repository.changes(run.tree, now)), 'since the run, there are changes to', BY_HAND);
  const doubtful = run.trail.filter(({ by, inDoubt }) => by === 'agent' && inDoubt);
  refuse(among(doubtful), 'it may have been you, and not the run, that changed', BY_HAND);
  const added = work.filter(({ path, before }) => before === null && isPrivate(path) && !path.endsWith('.npmrc'));
  const secrets = new Set([...among(added), ...(await holdingSecrets(repository.aside(), run, paths))]);
  refuse([...secrets], 'a secret would go in with', `Have it taken out with \`${hint(`resume ${run.id} --rework`)}\`.`);
  return paths;
}

/** The run's edits of these files, made on the versions that `tree` has. */
async function madeOn(repository: Repository, run: Run, paths: string[], tree: TreeId): Promise<FileChange[]> {
  const files = await repository.list(tree);
  const [changes, mixed]: [FileChange[], string[]] = [[], []];
  for (const path of paths) {
    const before = files.get(path) ?? null;
    const edits = run.trail.filter((edit) => edit.path === path && edit.by !== 'others');
    const after = await withEditsMade(repository, edits, before);
    if (after === undefined) mixed.push(path);
    else if (!isSameVersion(before, after)) changes.push({ path, before, after });
  }
  refuse(mixed, "the run's lines cannot be told from your uncommitted ones in", BY_HAND);
  return changes;
}

async function toStage(repository: Repository, changes: readonly FileChange[]): Promise<StagedFile[]> {
  const files: StagedFile[] = [];
  for (const { path, before, after } of changes) {
    const content = after && (await repository.readBlob(after.blob));
    const mode = after?.mode === before?.mode && after?.mode !== '120000' ? undefined : after?.mode;
    files.push({ path: toTreePath(repository.prefix, path), content, mode });
  }
  return files;
}
