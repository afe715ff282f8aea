// Whether a task that comes after others can start, and from which commit; and whether one that has begun still
// stands on their work. All of it follows from the journals and git, so a crash loses nothing.
import { isFinished, leftOutOfScope, workOf } from '../chain/queries.ts';
import { repositoryOf } from '../engine/locks.ts';
import { headlineOf } from '../engine/worktree/headline.ts';
import { stackedTarget } from '../github/target.ts';
import type { Repository } from '../project/git/repository.ts';
import { branchesWith, commitAt, tipOf } from '../project/worktrees/linked.ts';
import { hasCommit, mergeCommits } from '../project/worktrees/merge.ts';
import { branchOf, type EarlierStep } from '../protocol/worktree.ts';
import { digest } from '../support/digest.ts';
import { UserError } from '../support/errors.ts';
import { hint, listSome, oneLine } from '../support/text.ts';
import type { Batch } from './open.ts';
import { type BatchTask, type Hold, isOver, keysOf, statusOf } from './planning/tasks.ts';

const LONGEST_SUMMARY = 400;

/** A step whose `hold` may be out of date. */
export function dueStep({ tasks }: Batch): BatchTask | undefined {
  return tasks.find((task) => task.reviewed !== factsOf(task, tasks));
}

/** Undefined for a task that is no step. */
function factsOf(task: BatchTask, tasks: readonly BatchTask[]): string | undefined {
  const earlier = [...(task.after ?? []), ...builtOn(task, tasks)];
  if (earlier.length === 0) return undefined;
  const facts = earlier.map((one) => [one.record.run, statusOf(one), isOver(one), one.hold, one.run?.worktree?.commit]);
  return JSON.stringify([task.record.run, task.run?.status, facts]);
}

/** The file may no longer have them, or list them under its `after`. */
function builtOn({ run }: BatchTask, tasks: readonly BatchTask[]): BatchTask[] {
  return tasks.filter(({ record }) => run?.worktree?.from.after?.some((step) => step.run === record.run));
}

export async function reviewSteps(batch: Batch): Promise<void> {
  for (let task = dueStep(batch); task; task = dueStep(batch)) {
    task.reviewed = factsOf(task, batch.tasks);
    const review = task.record.run === null ? makeReady : findOutdated;
    task.hold = await review(task, batch, await repositoryOf(batch.store)).catch((error: unknown): Hold => {
      if (!(error instanceof UserError)) throw error;
      return { code: 'step_blocked', message: error.message, steps: [] };
    });
  }
}

/** Points its request at the result of the earlier steps, if nothing holds it. */
async function makeReady(task: BatchTask, batch: Batch, origin: Repository): Promise<Hold | undefined> {
  const { after = [], request, pullRequest } = task;
  const awaited: BatchTask[] = [];
  for (const earlier of after) if (!(await canBuildOn(earlier, origin))) awaited.push(earlier);
  if (awaited.length > 0)
    return { code: 'waits_for_step', message: awaited.map(waitText).join('\n'), steps: keysOf(awaited) };

  const results = await Promise.all(after.map((earlier) => resultOf(earlier, origin)));
  // Where the user has settled a conflict between them.
  const byHand = branchOf(`merged-${digest(results.map(({ run }) => run).toSorted()).slice(0, 8)}`);
  const settled = await tipOf(origin, byHand);
  const commits = [...(settled ? [settled] : []), ...results.map(({ commit }) => commit)];
  const isInBatch = await Promise.all(commits.map((commit) => hasCommit(origin, batch.commit, commit)));
  const names = keysOf(after).join(', ');
  const merged = isInBatch.every(Boolean)
    ? { commit: batch.commit }
    : await mergeCommits(origin, commits, `Merge the steps ${names}\n`);
  if ('obstacle' in merged) {
    const [first, ...others] = commits.map((commit) => commit.slice(0, 12));
    const message = [
      `The work of ${names} must be merged by hand, since ${merged.obstacle}. Nothing was spent on this step.`,
      settled ? `git switch ${byHand}` : `git switch -c ${byHand} ${first}`,
      `git merge ${others.join(' && git merge ')}`,
      'Settle any conflict and commit. Then switch back, and run the batch again.',
    ];
    return { code: 'merge_conflict', message: message.join('\n'), steps: keysOf(after) };
  }

  const steps = [...after.flatMap(({ run }) => run?.worktree?.from.after ?? []), ...results];
  const from = { commit: merged.commit, after: [...new Map(steps.map((step) => [step.run, step])).values()] };
  if (request) task.request = { ...request, worktree: from };
  if (pullRequest) task.pullRequest = await stackedTarget(batch.store, pullRequest, from);
  return undefined;
}

/** To merge a step that needs attention is the user's word that it will do. */
async function canBuildOn(task: BatchTask, origin: Repository): Promise<boolean> {
  const status = statusOf(task);
  if (task.hold || !isOver(task)) return false;
  if (status !== 'needs_attention') return status === 'approved' || status === 'passed';
  const commit = task.run?.worktree?.commit;
  return !!commit && !!(await commitAt(origin.treeRoot, commit)) && (await branchesWith(origin, commit)).length > 0;
}

function waitText(earlier: BatchTask): string {
  const { key } = earlier.record;
  const status = statusOf(earlier);
  if (status === 'undone') return `${key} was undone. Reword its task to run it anew, or take it out of \`after\`.`;
  if (status === 'skipped') return `The issue of ${key} is closed. Reopen it, or take ${key} out of \`after\`.`;
  if (status === 'needs_attention' && !earlier.hold)
    return `${key} needs attention. Rework it, or merge its branch to accept it as it is.`;
  if (earlier.hold?.code === 'step_outdated') return `${key} is out of date.`;
  return `${key} has yet to finish${earlier.chosen ? '' : ', and --only leaves it out'}.`;
}

/** Its branch, with whatever the user has added; or where that is deleted, as after a merge, the run's own commit. */
async function latestCommit({ record, run }: BatchTask, origin: Repository): Promise<string | undefined> {
  return (await tipOf(origin, branchOf(record.run ?? ''))) ?? run?.worktree?.commit ?? run?.worktree?.firstCommit;
}

async function resultOf(task: BatchTask, origin: Repository): Promise<EarlierStep> {
  const { record, run } = task;
  const id = record.run ?? '';
  const commit = await latestCommit(task, origin);
  if (commit && !(await commitAt(origin.treeRoot, commit))) await origin.restoreCommit(commit);
  if (!commit || !(await commitAt(origin.treeRoot, commit)))
    throw new UserError(`The work of ${record.key} is gone. Put the branch ${branchOf(id)} back, or reword that task.`);
  const [files, undone] = run ? [workOf(run).map(({ path }) => path), leftOutOfScope(run)] : [[], []];
  const summary = [
    `${run ? headlineOf(run, LONGEST_SUMMARY) : record.title}.`,
    run && (files.length > 0 ? `Changed: ${listSome(files, 12)}.` : 'It changed nothing.'),
    undone.length > 0 && `Left undone: ${oneLine(undone.join('; '), LONGEST_SUMMARY)}`,
  ];
  return { key: record.key, run: id, commit, summary: oneLine(summary.filter(Boolean).join(' ')) };
}

async function findOutdated(task: BatchTask, { tasks }: Batch, origin: Repository): Promise<Hold | undefined> {
  const { run, after = [] } = task;
  if (!run?.worktree || run.undone) return undefined;
  const { branch, commit, firstCommit, from } = run.worktree;
  const outdated = (earlier: BatchTask, message: string, toMerge?: string): Hold => {
    const anew = isFinished(run.status) ? 'reword this task' : `\`${hint(`undo ${run.id}`)}\``;
    const merge = toMerge && isFinished(run.status) ? `merge ${toMerge} into ${branch} and test that, or ` : '';
    const advice = `To put that right, ${merge}${anew} to have it built anew.`;
    return { code: 'step_outdated', message: `${message}\n${advice}`, steps: keysOf([earlier]) };
  };
  const undone = builtOn(task, tasks).find((earlier) => earlier.run?.undone);
  if (undone) return outdated(undone, `It still has the work of ${undone.record.key}, which was undone since.`);

  const tip = (await tipOf(origin, branch)) ?? commit ?? firstCommit;
  for (const earlier of after) {
    const { key, run: id } = earlier.record;
    if (earlier.hold?.code === 'step_outdated')
      return outdated(earlier, `It comes after ${key}, which is out of date.`);
    if (id === null || !isFinished(earlier.run?.status ?? earlier.record.status ?? 'running'))
      return { code: 'step_outdated', message: `It comes after ${key}, which is unfinished now.`, steps: [key] };
    const then = from.after?.find((step) => step.run === id)?.commit;
    const now = (await latestCommit(earlier, origin)) ?? then;
    if (now && (now === then || (await hasCommit(origin, tip, now)))) continue;
    const cause = then ? `${key} was changed after this step was built on it` : `It was built without ${key}`;
    return outdated(earlier, `${cause}, so the two were never tested together.`, branchOf(id));
  }
  return undefined;
}
