import { readdirSync, rmdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { writeChainJson } from '../chain/files.ts';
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
import { groupBy, sum } from '../support/collections.ts';
import { errorMessage, orNull, UserError } from '../support/errors.ts';
import { interleave, isTrialOf, type Trial, type TrialSlot, trialJson } from './analysis/trial.ts';
import type { Comparison } from './compare-file.ts';
import { crossCheck } from './cross-check.ts';
import { COMPARISONS_DIR, earlierTrials, saveTrials, settingOf, type TrialsSoFar } from './earlier-trials.ts';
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
  const own = interleave(comparison.tasks, arms, comparison.repeats).map(({ arm }) => budgetOf(arm.plan.settings));
  const limit = { usd: sharedLimitUsd(options.budget, own), isGiven: options.budget !== undefined };
  return withTrialCopies(origin, comparison.secrets, async (lend) => {
    const warnings = (await orNull(preflight(comparison, lend, options.signal), () => options.signal.aborted)) ?? [];
    const proposal = { forecast: forecast(comparison), warnings, limit };
    if (options.signal.aborted || !(await options.confirm(proposal))) return null;
    for (const { plan } of arms) await checkRunners(plan, { runners: options.runnersAt(root) });

    const id = options.resume ?? createChainFolder({ root, handoffDir: COMPARISONS_DIR }, new Date());
    const folder = posix.join(COMPARISONS_DIR, id);
    const course = { parent: folder, setting, trials, limitUsd: limit.usd ?? Number.POSITIVE_INFINITY };
    const ran = await runTrials(comparison, lend, course, options);
    const fault = await findRegressions(comparison, lend, { ...course, trials: ran.trials }, options);
    return { ...proposal, id, folder, trials: ran.trials, halt: ran.halt ?? fault };
  });
}

/** Gives each scored trial its `regressions`, by the other arms' trials of that task and repeat. Says why, if it cannot. */
async function findRegressions(
  { root: userRoot, arms }: Comparison,
  lend: LendCopy,
  { parent, setting, trials }: TrialsSoFar & { parent: string },
  { signal, onCrossCheck }: CompareOptions,
): Promise<Reason | null> {
  const scored = trials.filter(({ success }) => success !== null);
  try {
    for (const round of groupBy(scored, ({ task, repeat }) => `${repeat} ${task}`).values()) {
      const fresh = round.find(({ regressions }) => regressions === undefined);
      // One arm's checks judge them all, or an arm with fewer would have less to break.
      const plan = arms[0]?.plan;
      if (fresh === undefined || plan === undefined) continue;
      signal.throwIfAborted();
      onCrossCheck?.(fresh.task, fresh.repeat);
      for (const [trial, found] of await lend((root) => crossCheck(round, { root, userRoot, plan, signal }))) {
        trial.regressions = found;
        writeChainJson(join(userRoot, trial.folder), 'trial.json', trialJson(trial));
      }
      saveTrials(join(userRoot, parent), { setting, trials });
    }
    return null;
  } catch (error) {
    return signal.aborted ? STOPPED : { code: 'engine_error', message: errorMessage(error) };
  }
}

async function runTrials(
  { root: userRoot, tasks, arms, repeats }: Comparison,
  lend: LendCopy,
  { parent, setting, trials: earlier, limitUsd }: TrialsSoFar & { parent: string; limitUsd: number },
  { runnersAt, signal, onEvent, onTrialStart, onTrialEnd }: CompareOptions,
): Promise<Pick<ComparisonOutcome, 'trials' | 'halt'>> {
  const slots = interleave(tasks, arms, repeats);
  const trials = [...earlier];
  const overLimit = {
    code: 'budget',
    message: `The comparison's limit of ${dollars(limitUsd)} is spent. The trials so far are kept.`,
  };
  try {
    for (const [at, slot] of slots.entries()) {
      const tries = earlier.filter((trial) => isTrialOf(slot, trial));
      if (tries.some(({ success }) => success !== null)) continue;
      if (signal.aborted) return { trials, halt: STOPPED };
      const ceilingUsd = limitUsd - sum(trials.map(({ countedUsd }) => countedUsd));
      if (ceilingUsd <= ROUNDING_USD) return { trials, halt: overLimit };
      onTrialStart(slot, at + 1, slots.length);
      const again = tries.length > 0 ? `-try${tries.length + 1}` : '';
      const folder = posix.join(parent, slot.task.name, `${slot.arm.name}-${slot.repeat}${again}`);
      const trial = await lend((root) =>
        runTrial(slot, { root, userRoot, folder }, { runners: runnersAt(root), signal, onEvent, ceilingUsd }),
      );
      trials.push(trial);
      writeChainJson(join(userRoot, folder), 'trial.json', trialJson(trial));
      saveTrials(join(userRoot, parent), { setting, trials });
      onTrialEnd(trial);
      if (trial.success === null)
        return { trials, halt: trial.reason?.code === 'batch_budget' ? overLimit : trial.reason };
    }
    return { trials, halt: null };
  } catch (error) {
    // With no chain kept, not even the first run began.
    if (error instanceof UserError && readdirSync(join(userRoot, parent)).length === 0) {
      rmdirSync(join(userRoot, parent));
      throw error;
    }
    // The trials so far were paid for, so they are reported whatever went wrong.
    return { trials, halt: { code: 'engine_error', message: errorMessage(error) } };
  }
}
