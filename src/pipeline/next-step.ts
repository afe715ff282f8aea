import { currentStage, hasUntoldNews, onlyMeasures } from '../chain/queries.ts';
import type { Continuation, HaltStatus, Reason, Rework, Run, StageRun } from '../chain/run.ts';
import type { Message } from '../protocol/conversation.ts';
import type { Stage } from '../protocol/plan.ts';
import { judges, mayWrite, roleAt, rolesOf, stageAt } from '../protocol/roles.ts';
import { readSubmission } from '../protocol/submission.ts';
import { budgetReason } from './budget.ts';
import { conclude, isRed, reworkBeforeReview } from './conclusion.ts';
import { chooseContinuation } from './continuation.ts';
import { nextPosition } from './next-position.ts';
import { endWithoutEvidence } from './no-evidence.ts';
import { approvalReason, givenFault, handoutReason, questionReason, rejectionReason } from './reasons.ts';
import { recover } from './recovery.ts';
import { tierUp } from './routing/router.ts';
import { routeFrom } from './routing/situation.ts';
import { isTrimDue, trimWentWrong } from './trimming.ts';

export const MAX_REPAIRS = 2;

export type Step =
  /** Snapshot the tree, and tell whose the changes are. */
  | { do: 'observe' }
  /** Run the checks. The first measurement is the base's. */
  | { do: 'measure'; whole: boolean }
  | { do: 'start_stage'; position: number; model: string; reason?: string; continuation?: Continuation }
  | { do: 'change_model'; model: string; reason: string }
  | { do: 'send'; message: Message }
  | { do: 'ask'; reason: string; questions: string[] }
  /** Check a submission against the tree and the measurement, then accept it or return it. */
  | { do: 'assess'; submission: unknown }
  /** Leave some of a tester's tests out of the change, or go back on that. */
  | { do: 'trim' | 'put_back' }
  | { do: 'rework'; rework: Rework }
  | { do: 'halt'; status: HaltStatus; reason: Reason | null };

/** All of a run's control flow. The same state always gives the same step. */
export function nextStep(run: Run, ceilingUsd?: number): Step {
  const step = wantedStep(run);
  const spender =
    step.do === 'start_stage' ? step.position : step.do === 'send' ? currentStage(run).position : undefined;
  const reason = spender === undefined ? undefined : budgetReason(run, spender, ceilingUsd);
  return reason ? { do: 'halt', status: 'paused', reason } : step;
}

function wantedStep(run: Run): Step {
  const stage = run.stages.at(-1);
  // Until the base is measured no agent has been able to write, and its checks may be writing by-products.
  if (run.unobserved && run.baseline && !onlyMeasures(run)) return { do: 'observe' };
  return stage && stage.progress.is !== 'done' ? withinStage(run, stage) : betweenStages(run);
}

function withinStage(run: Run, stage: StageRun): Step {
  const { progress } = stage;
  // What it answered, it answered without the note.
  const hasAnswered = progress.is === 'submitted' || progress.is === 'asking' || progress.is === 'handed_out';
  if (hasAnswered && hasUntoldNews(stage)) return { do: 'send', message: { kind: 'note' } };
  switch (progress.is) {
    case 'due':
      return { do: 'send', message: progress.message };
    case 'submitted': {
      const reading = readSubmission(progress.submission, stageAt(run.plan.stages, stage.position).handoff);
      if (reading.kind === 'blocked') return { do: 'ask', reason: reading.reason, questions: reading.questions };
      return measureFirst(run, stage.position + 1) ?? { do: 'assess', submission: progress.submission };
    }
    case 'returned':
      // With no repair left, only a submission that cannot be used at all is returned.
      if (stage.allowance.repairs >= MAX_REPAIRS) {
        const model = tierUp(stageAt(run.plan.stages, stage.position), stage.model);
        if (model) return { do: 'change_model', model, reason: `${stage.model} failed its repairs, so one tier up` };
        return { do: 'halt', status: 'failed', reason: rejectionReason(stage.name, progress) };
      }
      return { do: 'send', message: { kind: 'repair', problems: progress.problems } };
    case 'faulted':
      return recover(stage, progress.fault, progress.overruled);
    case 'handed_out':
      return { do: 'halt', status: 'paused', reason: handoutReason(run, stage) };
    case 'asking':
      return { do: 'halt', status: 'paused', reason: questionReason(stage.name, progress) };
    case 'awaiting_approval':
      return { do: 'halt', status: 'paused', reason: approvalReason(stage.name, run.claims) };
    case 'working':
    case 'done':
      throw new Error(`There is no step within a stage that is ${progress.is}.`);
  }
}

function betweenStages(run: Run): Step {
  if (run.given?.base === run.tree && run.stages.length + run.reworks.length === 0 && run.requestedRework === null)
    return { do: 'halt', status: 'passed', reason: null };
  const position = nextPosition(run);
  const stage = run.plan.stages[position];
  const isBesideBase = run.stages.length === 0 && run.besideBase && startsBesideBase(run.plan.stages);
  const measure = !isBesideBase && measureFirst(run, position);
  if (measure) return measure;
  const fault = givenFault(run);
  if (fault) return { do: 'halt', status: 'failed', reason: fault };
  if (trimWentWrong(run)) return { do: 'put_back' };
  const isVerdictNext = stage === undefined || isFinalReview(run.plan.stages, position);
  const ending = stage === undefined ? conclude(run) : isVerdictNext && reworkBeforeReview(run);
  // Through rework all of a tester's tests stay, to guard the fix.
  if (isVerdictNext && (!ending || ending.do !== 'rework') && isTrimDue(run)) return { do: 'trim' };
  if (ending) return ending;
  const { model = stageAt(run.plan.stages, position).model, reason } = routeFrom(run, position)[0] ?? {};
  return { do: 'start_stage', position, model, reason, continuation: chooseContinuation(run, position, model) };
}

function isFinalReview(stages: readonly Stage[], position: number): boolean {
  const roles = rolesOf(stages);
  return roles[position] === 'reviewer' && position > roles.lastIndexOf('developer');
}

/** A first stage that neither writes nor judges need not wait for the base's results. */
function startsBesideBase(stages: readonly Stage[]): boolean {
  const first = stageAt(stages, 0);
  // One that is handed out pauses the run at once, which would end the checks.
  return first.runner !== 'external' && !mayWrite(first) && !judges(roleAt(stages, 0));
}

/** The step that brings the evidence up to date for the stage at `upcoming`, if it is not. */
function measureFirst(run: Run, upcoming: number): Step | undefined {
  const { stages } = run.plan;
  const rest = stages.slice(upcoming);
  const beforeLastJudge = upcoming === rolesOf(stages).findLastIndex(judges) && !rest.slice(0, 1).some(mayWrite);
  const whole = run.measured === null || beforeLastJudge || !rest.some(mayWrite);
  const current = run.measured?.treeAfter === run.tree && (run.measured.whole || !whole);
  // Installing a package can put a failure right in the same tree. A check whose inputs are unchanged is not run again.
  const mayBeMended = run.unseenChanges && (isRed(run) || endWithoutEvidence(run) !== undefined);
  // Another version may not have looked for all that this one judges by.
  return current && !mayBeMended && run.measuredBy === run.version ? undefined : { do: 'measure', whole };
}
