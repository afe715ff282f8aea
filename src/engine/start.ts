import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { keepAttachments } from '../chain/attachments.ts';
import { JOURNAL_FORMAT } from '../chain/events.ts';
import { givenRef, STARTER_FILE, snapshotsRef } from '../chain/layout.ts';
import { onlyMeasures } from '../chain/queries.ts';
import type { Run, RunCommand } from '../chain/run.ts';
import { chainFolder, createChainFolder, hasNotBegun } from '../chain/store.ts';
import { readHistory } from '../history/summaries.ts';
import { isToMend } from '../pipeline/mending.ts';
import { conflictsText } from '../pipeline/moved-tree.ts';
import { ownIdentity } from '../processes/identity.ts';
import { conflictedFiles } from '../project/git/checkout.ts';
import { readModes } from '../project/git/modes.ts';
import { idClaimer } from '../project/git/refs.ts';
import type { Repository } from '../project/git/repository.ts';
import { unseenAt } from '../project/git/unseen.ts';
import { findStartingPoint, type PlannedStart } from '../project/worktrees/starting-point.ts';
import type { Issue, PullRequestTarget } from '../protocol/github.ts';
import type { ChangeRequest } from '../protocol/given.ts';
import type { Plan } from '../protocol/plan.ts';
import type { Attachment } from '../protocol/requests.ts';
import { judges, rolesOf } from '../protocol/roles.ts';
import type { TreeId } from '../protocol/tree.ts';
import type { NewWorktree, WorktreeRequest } from '../protocol/worktree.ts';
import { payersOf } from '../runners/installed.ts';
import { UserError } from '../support/errors.ts';
import { packageVersion } from '../support/package-files.ts';
import { admitBase } from './admit-base.ts';
import { rememberModes } from './authors/modes.ts';
import { withRunContext } from './context.ts';
import { driveRun } from './drive.ts';
import type { EngineOptions, RunContext } from './engine.ts';
import { refuseOtherPackages } from './given/doubts.ts';
import { checksOfCommit, differsFromHead, type FoundChange, findEnds, readGiven } from './given/find.ts';
import { repositoryOf, withLock } from './locks.ts';
import { beginInWorktree } from './worktree/open.ts';

export interface StartRequest {
  root: string;
  task: string;
  command: RunCommand;
  plan: Plan;
  /** The user has said that the task is to get the tests to pass. Else its words decide. */
  fixTests?: boolean;
  /** Set for a run on a branch of its own, which leaves the working tree alone. */
  worktree?: WorktreeRequest;
  /** Set for a run that judges a change which is there already. Its task may then be empty. */
  change?: ChangeRequest;
  /** Files that go with the task, by their absolute paths. */
  attach?: string[];
  issue?: Issue;
  /** Set for a worktree's run that is to end in a pull request. */
  pullRequest?: PullRequestTarget;
}

/** Starts a run and drives it until it halts. A UserError means that nothing was spent, and leaves no chain. */
export async function startRun(request: StartRequest, options: EngineOptions): Promise<Run> {
  const { root, task, command, issue, pullRequest } = request;
  const plan = { ...request.plan, mendsTests: !onlyMeasures(request) && command !== 'plan' && isToMend(request) };
  const store = { root, handoffDir: plan.settings.handoffDir };
  // First, because to open a project that has no git gives it a git folder of ours.
  const start = request.worktree && (await findStartingPoint(root, store.handoffDir, request.worktree));
  const opened = await repositoryOf(store);
  const origin = onlyMeasures(request) ? opened.aside() : opened;
  if (!start && request.change?.commit === undefined) await refuseConflicts(origin, command);
  const change = await findChange(opened.aside(), request, start);
  if (change?.commit !== undefined) {
    await refuseOtherPackages(opened.aside(), change);
    plan.checks = await checksOfCommit(opened.aside(), change, plan.checks);
  }
  const id = createChainFolder(store, new Date(), idClaimer(origin));
  const folder = chainFolder(store, id);
  const starter = join(folder, STARTER_FILE);
  let attachments: Attachment[] | undefined;

  const begin = async (context: RunContext, base: TreeId, worktree?: NewWorktree): Promise<Run> => {
    const { repository, keeper } = context;
    if (!onlyMeasures(request)) await keeper.admit(base);
    const given = change && (await readGiven(repository, change, base));
    const outlook = !given && (await admitBase(context, base, { plan, worktree, onPreparing: options.onPreparing }));
    await repository.keep(snapshotsRef(id), base, 'Base');
    if (given && given.base !== base) await repository.keep(givenRef(id), given.base, 'Before the given change');
    const writer = { format: JOURNAL_FORMAT, version: packageVersion(), process: ownIdentity() };
    const history = onlyMeasures(request) ? [] : readHistory(store);
    const run = { id, task: task || `Verify ${given?.compared}`, command, plan, history, base, given };
    const payers = payersOf(plan, options.runners);
    return driveRun(
      context,
      { type: 'run_started', ...writer, ...run, worktree, attachments, issue, pullRequest, payers, ...outlook },
      options,
    );
  };
  try {
    writeFileSync(starter, JSON.stringify(ownIdentity()));
    // At once, since a screenshot in a temporary folder may not outlast the base's checks.
    if (request.attach?.length) attachments = keepAttachments(folder, request.attach);
    return await withLock(start || onlyMeasures(request) ? folder : origin.stateFolder, id, async () => {
      if (start) {
        await checkRunners(plan, options);
        return beginInWorktree({ origin, folder, id, plan, start, isGiven: change !== undefined }, options, begin);
      }
      return withRunContext({ folder, repository: origin, plan, signal: options.signal }, async (context) =>
        begin(context, await prepare(context, change, checkRunners(plan, options))),
      );
    });
  } finally {
    rmSync(hasNotBegun(folder) ? folder : starter, { recursive: true, force: true });
  }
}

/** With no developer to make one, the change that a pipeline is there to judge is the uncommitted work. */
async function findChange(
  origin: Repository,
  { change, plan }: StartRequest,
  start: PlannedStart | undefined,
): Promise<FoundChange | undefined> {
  if (change) return findEnds(origin, change);
  const roles = rolesOf(plan.stages);
  if (roles.includes('developer') || !roles.some(judges) || !origin.hasGit) return undefined;
  const hasWork = start ? start.uncommitted.included : await differsFromHead(origin);
  return hasWork ? findEnds(origin, { base: 'HEAD' }) : undefined;
}

async function refuseConflicts(repository: Repository, command: RunCommand): Promise<void> {
  const conflicted = await conflictedFiles(repository);
  if (conflicted.length === 0) return;
  const instead = command === 'verify' ? '--commit HEAD verifies' : '--worktree starts from';
  throw new UserError(
    `${conflictsText(conflicted)} Resolve them and \`git add\` the files, or abort as \`git status\` says. ${instead} the last commit, and leaves this tree alone.`,
  );
}

/** Takes a snapshot of the tree and starts the base's checks, while the clients are being asked. */
async function prepare(
  { folder, repository, measurer }: RunContext,
  change: FoundChange | undefined,
  clients: Promise<unknown>,
): Promise<TreeId> {
  // Its failure waits for the snapshot, which would otherwise go on to start checks for a run that is over.
  clients.catch(() => {});
  const base = await repository.baseSnapshot();
  rememberModes({ folder, repository }, await readModes(repository, unseenAt(repository, base)));
  if (!change) void measurer.measureBase(base);
  await clients;
  return change?.commit === undefined ? base : repository.asCommitted(base, change.head.commit);
}

export async function checkRunners(plan: Plan, { runners }: Pick<EngineOptions, 'runners'>): Promise<string[]> {
  return Promise.all([...new Set(plan.stages.map((stage) => stage.runner))].map((name) => runners[name].check(plan)));
}
