import type { UserInput } from '../chain/events.ts';
import { changedPlan } from '../chain/plan-changes.ts';
import type { Run } from '../chain/run.ts';
import { type ChainStore, chainFolder, loadRun } from '../chain/store.ts';
import { judgeResume } from '../pipeline/resumption.ts';
import { ownIdentity } from '../processes/identity.ts';
import type { Repository } from '../project/git/repository.ts';
import { UserError } from '../support/errors.ts';
import { catchUp } from './catch-up.ts';
import { withRunContext } from './context.ts';
import { driveRun } from './drive.ts';
import type { EngineOptions, RunContext } from './engine.ts';
import { withRun } from './locks.ts';
import { checkRunners } from './start.ts';
import { reopenWorktree } from './worktree/open.ts';

export interface ResumeRequest {
  store: ChainStore;
  id: string;
  input: UserInput;
}

/** Drives a run on until it halts. One that has nothing to go on with is returned as it is. */
export async function resumeRun({ store, id, input }: ResumeRequest, options: EngineOptions): Promise<Run> {
  return withRun(store, id, async (repository) => {
    const folder = chainFolder(store, id);
    // Read under the lock, since another resume may have moved the run on a moment ago.
    const { run } = loadRun(folder);
    const verdict = judgeResume(run, input);
    if (verdict.is === 'refused') throw new UserError(verdict.why);
    if (verdict.is === 'idle') return run;

    const plan = changedPlan(run.plan, input);
    await Promise.all([checkRunners(plan, options), requireSnapshots(run, repository)]);
    const goOn = (context: RunContext): Promise<Run> => continueRun(context, input, options);
    const { worktree } = run;
    return worktree === null
      ? withRunContext({ folder, repository, plan, signal: options.signal }, goOn)
      : reopenWorktree({ origin: repository, path: worktree.path, folder, plan }, { run, worktree }, options, goOn);
  });
}

export async function requireSnapshots(run: Run, repository: Repository): Promise<void> {
  if (await repository.has(run.tree)) return;
  throw new UserError(
    `The snapshots of run ${run.id} are not in this repository: they were cleaned, or the chain was copied here.`,
  );
}

export async function continueRun(context: RunContext, input: UserInput, options: EngineOptions): Promise<Run> {
  const lastAliveAt = catchUp(context, options.runners);
  const event = { type: 'run_resumed' as const, process: ownIdentity(), input, lastAliveAt };
  return driveRun(context, event, options, loadRun(context.folder));
}
