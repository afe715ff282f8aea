import { basename } from 'node:path';
import { briefFor } from '../briefs/brief.ts';
import { instructionsFor } from '../briefs/instructions.ts';
import { messageText } from '../briefs/message.ts';
import { JOURNAL_FORMAT } from '../chain/events.ts';
import { fold, foldJournal } from '../chain/fold.ts';
import { ATTACHMENTS_FOLDER } from '../chain/layout.ts';
import { currentStage } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { detectChecks } from '../evidence/checks/detect.ts';
import { readHistory } from '../history/summaries.ts';
import type { Choice } from '../pipeline/routing/router.ts';
import { routeFrom } from '../pipeline/routing/situation.ts';
import { ownIdentity } from '../processes/identity.ts';
import { locateRepository } from '../project/git/location.ts';
import { worktreePath } from '../project/worktrees/places.ts';
import { findStartingPoint } from '../project/worktrees/starting-point.ts';
import type { History } from '../protocol/history.ts';
import type { Check, Stage } from '../protocol/plan.ts';
import { type Role, roleAt, stageAt } from '../protocol/roles.ts';
import type { StartingPoint } from '../protocol/worktree.ts';
import type { Policy } from '../runners/runner.ts';
import { policyFor } from './policy.ts';
import type { StartRequest } from './start.ts';

export interface Preview {
  stages: { stage: Stage; role: Role; policy: Policy; choice: Choice }[];
  checks: Check[];
  /** What the first stage would be told, less the results of the checks and excerpts of code, which need a snapshot. */
  instructions: string;
  brief: string;
  worktree?: WorktreePreview;
}

export function historyFor({ root, plan }: StartRequest): History {
  return readHistory({ root, handoffDir: plan.settings.handoffDir });
}

/** The run as it would be after its first event. */
export function unstartedRun({ task, issue, command, plan, attach = [] }: StartRequest, history: History): Run {
  const identity = { format: JOURNAL_FORMAT, version: '', id: '', process: ownIdentity() };
  const at = new Date().toISOString();
  const attachments = attach.map((path) => ({ name: basename(path), file: `${ATTACHMENTS_FOLDER}/${basename(path)}` }));
  const given = { task, issue, command, plan, attachments };
  return foldJournal([{ type: 'run_started', ...identity, ...given, history, base: '', at }]);
}

/** What a run would do. Runs nothing and writes nothing. */
export function previewRun(request: StartRequest): Preview {
  const { root, plan } = request;
  const first = stageAt(plan.stages, 0);
  const started = unstartedRun(request, historyFor(request));
  const choices = routeFrom(started, 0);
  const run = fold(started, { type: 'stage_started', position: 0, model: first.model, at: started.startedAt });
  const brief = briefFor(run, currentStage(run), { policy: policyFor(plan, first, root), code: '', continued: false });
  return {
    stages: plan.stages.map((stage, position) => ({
      stage,
      choice: choices[position] ?? { model: stage.model, estimate: undefined },
      role: roleAt(plan.stages, position),
      policy: policyFor(plan, stage, root),
    })),
    checks: plan.checks ?? detectChecks(root),
    instructions: instructionsFor(plan, first),
    brief: messageText(brief, 'the chain').text,
  };
}

export interface WorktreePreview extends StartingPoint {
  /** With "ID" in place of the run's. */
  path: string;
  setUp: string | null;
}

/** Undefined for a run in the working tree. Refuses what a start would refuse at once, and writes nothing. */
export async function previewWorktree({ root, plan, worktree }: StartRequest): Promise<WorktreePreview | undefined> {
  if (worktree === undefined) return undefined;
  const { from, uncommitted } = await findStartingPoint(root, plan.settings.handoffDir, worktree);
  const path = worktreePath(await locateRepository(root), 'ID');
  return { from, uncommitted, path, setUp: plan.settings.worktreeSetup ?? null };
}
