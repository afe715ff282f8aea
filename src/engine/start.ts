import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { JOURNAL_FORMAT } from '../chain/events.ts';
import { STARTER_FILE, snapshotsRef } from '../chain/layout.ts';
import type { Run } from '../chain/run.ts';
import { chainFolder, createChainFolder, hasNotBegun } from '../chain/store.ts';
import { readHistory } from '../history/summaries.ts';
import { isToMend } from '../pipeline/mending.ts';
import { conflictsText } from '../pipeline/moved-tree.ts';
import { ownIdentity } from '../processes/identity.ts';
import { conflictedFiles } from '../project/git/checkout.ts';
import { idClaimer } from '../project/git/refs.ts';
import type { Repository } from '../project/git/repository.ts';
import { findStartingPoint } from '../project/worktrees/starting-point.ts';
import type { Issue, PullRequestTarget } from '../protocol/github.ts';
import type { Plan } from '../protocol/plan.ts';
import type { TreeId } from '../protocol/tree.ts';
import type { NewWorktree, WorktreeRequest } from '../protocol/worktree.ts';
import { UserError } from '../support/errors.ts';
import { packageVersion } from '../support/package-files.ts';
import { admitBase } from './admit-base.ts';
import { rememberModes } from './authors/modes.ts';
import { withRunContext } from './context.ts';
import { driveRun } from './drive.ts';
import type { EngineOptions, RunContext } from './engine.ts';
import { repositoryOf, withLock } from './locks.ts';
import { beginInWorktree } from './worktree/open.ts';

export interface StartRequest {
  root: string;
  task: string;
  command: 'start' | 'quick';
  plan: Plan;
  /** The user has said that the task is to get the tests to pass. Else its words decide. */
  fixTests?: boolean;
  /** Set for a run on a branch of its own, which leaves the working tree alone. */
  worktree?: WorktreeRequest;
  /** For a run in the working tree: a snapshot to judge the tree against, in place of the tree as it is found. */
  base?: TreeId;
  issue?: Issue;
  /** Set for a worktree's run that is to end in a pull request. */
  pullRequest?: PullRequestTarget;
}

/** Starts a run and drives it until it halts. A UserError means that nothing was spent, and leaves no chain. */
export async function startRun(request: StartRequest, options: EngineOptions): Promise<Run> {
  const { root, task, command, issue, pullRequest } = request;
  const plan = { ...request.plan, mendsTests: isToMend(request) };
  const store = { root, handoffDir: plan.settings.handoffDir };
  // First, because to open a project that has no git gives it a git folder of ours.
  const start = request.worktree && (await findStartingPoint(root, store.handoffDir, request.worktree));
  const origin = await repositoryOf(store);
  if (!start) await refuseConflicts(origin);
  const id = createChainFolder(store, new Date(), idClaimer(origin));
  const folder = chainFolder(store, id);
  const starter = join(folder, STARTER_FILE);

  const begin = async (context: RunContext, base: TreeId, worktree?: NewWorktree): Promise<Run> => {
    await context.keeper.admit(base);
    const outlook = await admitBase(context, base, { plan, worktree, onPreparing: options.onPreparing });
    await context.repository.keep(snapshotsRef(id), base, 'Base');
    const given = request.base ? { base: request.base, changes: await origin.changes(request.base, base) } : undefined;
    const writer = { format: JOURNAL_FORMAT, version: packageVersion(), process: ownIdentity() };
    const run = { id, task, command, plan, history: readHistory(store), base, given, worktree, issue, pullRequest };
    return driveRun(context, { type: 'run_started', ...writer, ...run, ...outlook }, options);
  };
  try {
    writeFileSync(starter, JSON.stringify(ownIdentity()));
    return await withLock(start ? folder : origin.stateFolder, id, async () => {
      if (start) {
        await checkRunners(plan, options);
        return beginInWorktree({ origin, folder, id, plan, start }, options, begin);
      }
      return withRunContext({ folder, repository: origin, plan, signal: options.signal }, async (context) =>
        begin(context, await prepare(context, request.base, checkRunners(plan, options))),
      );
    });
  } finally {
    rmSync(hasNotBegun(folder) ? folder : starter, { recursive: true, force: true });
  }
}

async function refuseConflicts(repository: Repository): Promise<void> {
  const conflicted = await conflictedFiles(repository);
  if (conflicted.length === 0) return;
  throw new UserError(
    `${conflictsText(conflicted)} Resolve them and \`git add\` the files, or abort as \`git status\` says. --worktree starts from the last commit, and leaves this tree alone.`,
  );
}

/** Takes a snapshot of the tree and starts the base's checks, while the clients are being asked. */
async function prepare(
  { folder, repository, measurer }: RunContext,
  given: TreeId | undefined,
  clients: Promise<unknown>,
): Promise<TreeId> {
  // Its failure waits for the snapshot, which would otherwise go on to start checks for a run that is over.
  clients.catch(() => {});
  const base = await repository.baseSnapshot();
  rememberModes({ folder, repository }, base);
  void (given ? measurer.measureBase(given, 'copy') : measurer.measureBase(base));
  await clients;
  return base;
}

export async function checkRunners(plan: Plan, { runners }: Pick<EngineOptions, 'runners'>): Promise<string[]> {
  return Promise.all([...new Set(plan.stages.map((stage) => stage.runner))].map((name) => runners[name].check(plan)));
}
