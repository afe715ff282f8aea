import { resolve } from 'node:path';
import type { UserInput } from '../../chain/events.ts';
import { changedPlan } from '../../chain/plan-changes.ts';
import { isFinished } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { chainFolder, inspectRun } from '../../chain/store.ts';
import { filesToAttach, unreadableText } from '../../config/attachments.ts';
import { readSubmissionFile } from '../../config/input.ts';
import { readModelFlag } from '../../config/model.ts';
import { readBudgetFlag } from '../../config/money.ts';
import { targetForRun } from '../../github/target.ts';
import { cautionsOf } from '../../pipeline/cautions.ts';
import { judgeResume, modelsOnResume, withNotesHeeded } from '../../pipeline/resumption.ts';
import { fromRoot } from '../../project/paths.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { RunnerName } from '../../protocol/plan.ts';
import { UserError } from '../../support/errors.ts';
import { hint } from '../../support/text.ts';
import { type DrivingFlags, driveFromCli } from '../driving/drive.ts';
import { warn } from '../output.ts';
import { chooseOwnRun, currentStore, offerOtherRuns, requireSoleRun } from '../project.ts';
import { runnersOnResume } from '../runner-choice.ts';
import { refuseLoneBase } from '../start-request.ts';

interface ResumeFlags extends DrivingFlags, Pick<UserInput, 'answer' | 'approve' | 'allow'> {
  rework?: string | true;
  attach?: string[];
  submission?: string;
  runner?: RunnerName;
  model?: string;
  pr?: boolean;
  base?: string;
  feedback?: boolean;
}

export async function resume(wanted: string | undefined, flags: ResumeFlags): Promise<number> {
  refuseLoneBase(flags);
  const { answer, approve, allow } = flags;
  const rework = flags.rework === true ? '' : flags.rework;
  if (Buffer.byteLength(`${answer ?? ''}${rework ?? ''}`) > LIMITS.taskBytes) {
    throw new UserError(
      `The text is over the limit of ${LIMITS.taskBytes} bytes. Put it in a file, and give that with --attach.`,
    );
  }
  const budgetUsd = readBudgetFlag(flags.budget);
  const store = await currentStore();
  const id = chooseOwnRun(store, wanted);
  const { run } = inspectRun(chainFolder(store, id));
  const text = answer ?? rework;
  if (flags.attach && text === undefined)
    throw new UserError(`--attach goes with --answer or --rework. By itself, use \`${hint('tell --attach FILE')}\`.`);
  if (wanted === undefined && text)
    requireSoleRun(store, id, (other) => judgeResume(other, { answer, rework }).is === 'going');
  const files = filesToAttach({ flags: flags.attach, text: text ?? '', cwd: process.cwd(), root: store.root });
  files.unreadable.map(unreadableText).forEach(warn);
  const workRoot = run.worktree?.root ?? store.root;
  const submission = flags.submission === undefined ? undefined : await submissionIn(flags.submission, workRoot);
  const models = flags.model === undefined ? undefined : modelsOnResume(run, readModelFlag(flags.model));
  const input = withNotesHeeded(run, { answer, approve, allow, rework, submission, budgetUsd, models });
  const verdict = judgeResume(run, input);
  if (wanted === undefined && verdict.is === 'refused')
    offerOtherRuns(store, verdict.why, (other) => judgeResume(other, input).is === 'going');
  const runners = await runnersOnResume(run, { root: store.root, input, named: flags.runner });
  if (budgetUsd || runners || models) cautionsOf(changedPlan(run.plan, { budgetUsd, runners, models })).forEach(warn);
  const pullRequest = flags.pr ? await targetForRun(store, run, flags.base) : undefined;
  const takesFeedback = rework !== undefined && flags.feedback !== false && isFinished(run.status) && run.pullRequest;
  const feedback = takesFeedback ? await feedbackOn(run, store.root) : undefined;
  const whole = { ...input, runners, pullRequest, feedback };
  return driveFromCli({ resume: { store, id, input: whole, attach: files.attach } }, flags);
}

async function feedbackOn(run: Run, root: string): Promise<UserInput['feedback']> {
  // Loaded only here, since it brings a Markdown parser.
  const { pullRequestFeedback } = await import('../../github/feedback.ts');
  const feedback = await pullRequestFeedback(run, root).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${error.message}
--no-feedback goes on without the pull request's comments and checks.`);
  });
  if (feedback) warn(feedback.notice);
  return feedback?.claims;
}

async function submissionIn(file: string, root: string): Promise<UserInput['submission']> {
  const value = await readSubmissionFile(file, process.cwd());
  // Saved inside the project, the submission would otherwise count as part of the stage's change.
  return { value, file: file === '-' ? undefined : fromRoot(root, resolve(file)) };
}
