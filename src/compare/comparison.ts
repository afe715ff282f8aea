import { rmdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Reason } from '../chain/run.ts';
import { createChainFolder } from '../chain/store.ts';
import { DEFAULT_HANDOFF_DIR } from '../config/project-root.ts';
import type { EngineOptions } from '../engine/engine.ts';
import { checkRunners } from '../engine/start.ts';
import { ROUNDING_USD } from '../pipeline/budget.ts';
import { STOPPED } from '../pipeline/reasons.ts';
import { openRepository } from '../project/git/repository.ts';
import { dollars } from '../protocol/prices.ts';
import { type Budget, budgetOf, sharedLimitUsd } from '../protocol/spending.ts';
import { payersOf } from '../runners/installed.ts';
import { groupBy, sum, unique } from '../support/collections.ts';
import { errorMessage, orNull, succeeds, UserError } from '../support/errors.ts';
import { interleave, isTrialOf, type Trial, type TrialSlot } from './analysis/trial.ts';
import type { Comparison } from './compare-file.ts';
import { crossCheck } from './cross-check.ts';
import { COMPARISONS_DIR, type Course, earlierTrials, saveTrials, settingOf } from './earlier-trials.ts';
import { type Forecast, forecast } from './forecast.ts';
import { preflight, refuseFullPaths, refuseUnfenced } from './preflight.ts';
import { runTrial } from './trial.ts';
import { type LendCopy, withTrialCopies } from './trial-copies.ts';

/** What is known before anything is spent. */
export interface Proposal {
  forecast: Forecast;
  warnings: string[];
  /** The most that all its runs may cost, or null; and whether the user named it. */
  limit: { usd: number | null; isGiven: boolean };
}

export interface CompareOptions extends Pick<EngineOptions, 'signal' | 'onEvent'> {
  budget?: Budget;
  /** The id of a comparison that ended early, to go on with. */
  resume?: string;
  runnersAt: (root: string) => EngineOptions['runners'];
  /** Nothing is spent unless this says yes. */
  confirm: (proposal: Proposal) => Promise<boolean>;
  onPayers?: (payers: string[]) => void;
  onTrialStart: (slot: TrialSlot, serial: number, of: number) => void;
  onTrialEnd: (trial: Trial) => void;
  onCrossCheck?: (task: string, repeat: number) => void;
}

export interface ComparisonOutcome extends Proposal {
  id: string;
  /** From the project's root. */
  folder: string;
  trials: Trial[];
  /** Why it ended early, if it did. */
  halt: Reason | null;
}

/** Null where it was declined or stopped before it began. A UserError means that nothing was spent. */
export async function runComparison(
  comparison: Comparison,
  options: CompareOptions,
): Promise<ComparisonOutcome | null> {
  const { root, arms } = comparison;
  const handoffDir = arms[0]?.plan.settings.handoffDir ?? DEFAULT_HANDOFF_DIR;
  refuseFullPaths(comparison);
  refuseUnfenced(comparison);
  const origin = await openRepository(root, { exclude: [handoffDir] });
  const setting = settingOf(comparison, await origin.snapshot());
  const trials = options.resume === undefined ? [] : earlierTrials(root, options.resume, setting);
  const slots = interleave(comparison.tasks, arms, comparison.repeats);
  const own = slots.map(({ arm }) => budgetOf(arm.plan.settings));
  const limit = { usd: sharedLimitUsd(options.budget, own), isGiven: options.budget !== undefined };
  return withTrialCopies(origin, comparison.secrets, async (lend) => {
    const warnings = (await orNull(preflight(comparison, lend, options.signal), () => options.signal.aborted)) ?? [];
    const proposal = { forecast: forecast(comparison), warnings, limit };
    if (options.signal.aborted || !(await options.confirm(proposal))) return null;
    const runners = options.runnersAt(root);
    for (const { plan } of arms) await checkRunners(plan, { runners });
    options.onPayers?.(unique(arms.flatMap(({ plan }) => payersOf(plan, runners))));

    const id = options.resume ?? createChainFolder({ root, handoffDir: COMPARISONS_DIR }, new Date());
    const folder = posix.join(COMPARISONS_DIR, id);
    const work = { ...options, comparison, lend, course: { folder, setting, trials } };
    const halt = await runTrials(slots, limit.usd ?? Number.POSITIVE_INFINITY, work);
    const fault = await findRegressions(work);
    return { ...proposal, id, folder, trials, halt: halt ?? fault };
  });
}

interface Work extends CompareOptions {
  comparison: Comparison;
  lend: LendCopy;
  course: Course;
}

/** Adds each trial to the course. Says why, if it ends early. */
async function runTrials(slots: readonly TrialSlot[], limitUsd: number, work: Work): Promise<Reason | null> {
  const { comparison, lend, course, runnersAt, signal, onEvent } = work;
  const [userRoot, { trials }] = [comparison.root, course];
  const message = `The comparison's limit of ${dollars(limitUsd)} is spent. The trials so far are kept.`;
  const overLimit = { code: 'budget', message };
  try {
    for (const [at, slot] of slots.entries()) {
      const tries = trials.filter((trial) => isTrialOf(slot, trial));
      if (tries.some(({ success }) => success !== null)) continue;
      if (signal.aborted) return STOPPED;
      const ceilingUsd = limitUsd - sum(trials.map(({ countedUsd }) => countedUsd));
      if (ceilingUsd <= ROUNDING_USD) return overLimit;
      work.onTrialStart(slot, at + 1, slots.length);
      const again = tries.length > 0 ? `-try${tries.length + 1}` : '';
      const folder = posix.join(course.folder, slot.task.name, `${slot.arm.name}-${slot.repeat}${again}`);
      const trial = await lend((root) =>
        runTrial(slot, { root, userRoot, folder }, { runners: runnersAt(root), signal, onEvent, ceilingUsd }),
      );
      trials.push(trial);
      saveTrials(userRoot, course, [trial]);
      work.onTrialEnd(trial);
      if (trial.success === null) return trial.reason?.code === 'batch_budget' ? overLimit : trial.reason;
    }
    return null;
  } catch (error) {
    // With no chain kept, not even the first run began.
    if (error instanceof UserError && succeeds(() => rmdirSync(join(userRoot, course.folder)))) throw error;
    // The trials so far were paid for, so they are reported whatever went wrong.
    return { code: 'engine_error', message: errorMessage(error) };
  }
}

/** Gives each scored trial its `regressions`, by the other arms' trials of that task and repeat. Says why, if it cannot. */
async function findRegressions({ comparison, lend, course, signal, onCrossCheck }: Work): Promise<Reason | null> {
  const scored = course.trials.filter(({ success }) => success !== null);
  // One arm's checks judge them all, or an arm with fewer would have less to break.
  const [userRoot, plan] = [comparison.root, comparison.arms[0]?.plan];
  try {
    for (const round of groupBy(scored, ({ task, repeat }) => `${repeat} ${task}`).values()) {
      const fresh = round.find(({ regressions }) => regressions === undefined);
      if (fresh === undefined || plan === undefined) continue;
      signal.throwIfAborted();
      onCrossCheck?.(fresh.task, fresh.repeat);
      const found = await lend((root) => crossCheck(round, { root, userRoot, plan, signal }));
      for (const trial of round) trial.regressions = found.get(trial);
      saveTrials(userRoot, course, round);
    }
    return null;
  } catch (error) {
    return signal.aborted ? STOPPED : { code: 'engine_error', message: errorMessage(error) };
  }
}
