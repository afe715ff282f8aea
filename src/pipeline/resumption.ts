import type { UserInput } from '../chain/events.ts';
import { countedUsd, hasWaitingNote, isFinished, onlyMeasures } from '../chain/queries.ts';
import { type Run, TREE_MOVED } from '../chain/run.ts';
import { rolesOf } from '../protocol/roles.ts';
import { UserError } from '../support/errors.ts';
import { hint } from '../support/text.ts';
import { countedText } from './budget.ts';

/** `idle` is a run that would halt again at once, exactly as it is. */
export type ResumeVerdict = { is: 'going' } | { is: 'idle' } | { is: 'refused'; why: string };

/** Whether what the user gave to `resume` fits the state that the run is in. */
export function judgeResume(run: Run, input: UserInput): ResumeVerdict {
  const why = refusal(run, input);
  if (why !== undefined) return { is: 'refused', why };
  return isIdle(run, input) ? { is: 'idle' } : { is: 'going' };
}

/** A note that waits for a finished run asks for one more cycle. */
export function withNotesHeeded(run: Run, input: UserInput): UserInput {
  return isFinished(run.status) && hasWaitingNote(run) ? { ...input, rework: input.rework ?? '' } : input;
}

export function whyNotTell(run: Run): string | undefined {
  if (onlyMeasures(run)) return `Run ${run.id} only verifies a change, and has no agent to tell.`;
  return refusal(run, isFinished(run.status) ? { rework: 'A note' } : {});
}

/** What `resume --model` asks for: that model for the stage that is under way. */
export function modelsOnResume(run: Run, model: string): UserInput['models'] {
  const stage = run.stages.at(-1);
  if (stage !== undefined && stage.progress.is !== 'done' && stage.progress.is !== 'awaiting_approval')
    return { [stage.name]: model };
  throw new UserError(`--model is for a stage that is unfinished, and run ${run.id} has none. Leave it out.`);
}

function refusal(
  run: Run,
  { answer, approve, allow = [], rework, submission, budgetUsd }: UserInput,
): string | undefined {
  const waitingFor = run.stages.at(-1)?.progress.is;
  const finished = isFinished(run.status);
  const tellIt = `To tell it something, use \`${hint(`tell ${run.id} "note"`)}\`, and then resume it.`;
  if (run.undone) return `Run ${run.id} was undone, so it cannot go on. Start a new one.`;
  if (approve && answer !== undefined)
    return 'Give --approve to go on, or --answer to send the stage back, but not both.';
  if (answer?.trim() === '') return '--answer is empty. Give the text for the agent.';
  if (approve && waitingFor !== 'awaiting_approval' && run.reason?.code !== TREE_MOVED)
    return `Run ${run.id} is not waiting for an approval. Leave out --approve.`;
  if (answer !== undefined && waitingFor !== 'asking' && waitingFor !== 'awaiting_approval') {
    const advice = finished ? 'To ask for more work, use --rework "note".' : tellIt;
    return `Run ${run.id} has asked nothing. ${advice}`;
  }
  if (typeof budgetUsd === 'number' && budgetUsd <= countedUsd(run))
    return `--budget is for the whole run, which has cost ${countedText(run)} already. Give more than that.`;
  if (submission && waitingFor !== 'handed_out') return `Run ${run.id} is not waiting for a submission.`;
  if (rework === undefined)
    return finished && allow.length > 0
      ? `Run ${run.id} has finished. Add --rework to give it another cycle.`
      : undefined;
  if (!finished) return `Run ${run.id} has not finished. ${rework ? tellIt : 'Resume it without --rework first.'}`;
  if (run.command === 'plan')
    return rework || hasWaitingNote(run)
      ? undefined
      : 'Say what to change in the plan, as in --rework "use two steps".';
  return rolesOf(run.plan.stages).includes('developer') ? undefined : 'This pipeline has no developer to do rework.';
}

function isIdle(run: Run, input: UserInput): boolean {
  if (isFinished(run.status)) return input.rework === undefined;
  const waitingFor = run.stages.at(-1)?.progress.is;
  if (run.reason?.code === TREE_MOVED) return false;
  const waitsForUser = waitingFor === 'asking' || waitingFor === 'awaiting_approval' || waitingFor === 'handed_out';
  const { answer, approve, submission, allow = [], budgetUsd, runners, models } = input;
  const isTold = waitingFor !== 'awaiting_approval' && hasWaitingNote(run);
  const replies = answer !== undefined || approve === true || submission !== undefined || isTold;
  const changesPlan = allow.length > 0 || [budgetUsd, runners, models].some((given) => given !== undefined);
  return run.status === 'paused' && waitsForUser && !replies && !changesPlan;
}
