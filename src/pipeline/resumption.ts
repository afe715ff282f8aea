import type { UserInput } from '../chain/events.ts';
import { isFinished, runUsage } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { dollars } from '../protocol/prices.ts';
import { rolesOf } from '../protocol/roles.ts';

/** `idle` is a run that would halt again at once, exactly as it is. */
export type ResumeVerdict = { is: 'going' } | { is: 'idle' } | { is: 'refused'; why: string };

/** Whether what the user gave to `resume` fits the state that the run is in. */
export function judgeResume(
  run: Run,
  { answer, approve, allow = [], rework, submission, budgetUsd, runners }: UserInput,
): ResumeVerdict {
  const refused = (why: string): ResumeVerdict => ({ is: 'refused', why });
  const waitingFor = run.stages.at(-1)?.progress.is;
  const finished = isFinished(run.status);
  if (run.undone) return refused(`Run ${run.id} was undone, so it cannot go on. Start a new one.`);
  if (approve && answer !== undefined)
    return refused('Give --approve to go on, or --answer to send the stage back, but not both.');
  if (answer?.trim() === '') return refused('--answer is empty. Give the text for the agent.');
  if (approve && waitingFor !== 'awaiting_approval')
    return refused(`Run ${run.id} is not waiting for an approval. Leave out --approve.`);
  if (answer !== undefined && waitingFor !== 'asking' && waitingFor !== 'awaiting_approval') {
    return refused(
      `Run ${run.id} has asked nothing. ${finished ? 'To ask for more work, use --rework "note".' : 'Leave out --answer.'}`,
    );
  }
  const spent = runUsage(run).cost_usd;
  if (budgetUsd !== undefined && budgetUsd <= spent) {
    return refused(`--budget is for the whole run, which has cost ${dollars(spent)} already. Give more than that.`);
  }
  if (submission && waitingFor !== 'handed_out') return refused(`Run ${run.id} is not waiting for a submission.`);
  const changesPlan = budgetUsd !== undefined || runners !== undefined;
  if (waitingFor === 'handed_out' && run.status === 'paused' && !submission && rework === undefined && !changesPlan)
    return { is: 'idle' };
  if (rework !== undefined) {
    if (!finished) return refused(`Run ${run.id} has not finished. Resume it without --rework first.`);
    return rolesOf(run.plan.stages).includes('developer')
      ? { is: 'going' }
      : refused('This pipeline has no developer to do rework.');
  }
  if (finished)
    return allow.length > 0
      ? refused(`Run ${run.id} has finished. Add --rework to give it another cycle.`)
      : { is: 'idle' };
  const stillWaits =
    (waitingFor === 'asking' || waitingFor === 'awaiting_approval') &&
    !approve &&
    answer === undefined &&
    allow.length === 0 &&
    !changesPlan;
  return stillWaits && run.status === 'paused' ? { is: 'idle' } : { is: 'going' };
}
