import { readdirSync, rmdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { writeChainJson } from '../chain/files.ts';
import type { Reason } from '../chain/run.ts';
import { createChainFolder } from '../chain/store.ts';
import { DEFAULT_HANDOFF_DIR } from '../config/project-root.ts';
import type { EngineOptions } from '../engine/engine.ts';
import { checkRunners } from '../engine/start.ts';
import { STOPPED } from '../pipeline/reasons.ts';
import { openRepository } from '../project/git/repository.ts';
import { errorMessage, orNull, UserError } from '../support/errors.ts';
import { interleave, type Trial, type TrialSlot, trialJson } from './analysis/trial.ts';
import type { Comparison } from './compare-file.ts';
import { type Forecast, forecast } from './forecast.ts';
import { preflight, refuseFullPaths } from './preflight.ts';
import { runTrial } from './trial.ts';
import { type LendCopy, withTrialCopies } from './trial-copies.ts';

const COMPARISONS_DIR = '.neuralrelay/comparisons';

/** What is known before anything is spent. */
export interface Proposal {
  forecast: Forecast;
  warnings: string[];
}

export interface CompareOptions extends Pick<EngineOptions, 'signal' | 'onEvent'> {
  runnersAt: (root: string) => EngineOptions['runners'];
  /** Nothing is spent unless this says yes. */
  confirm: (proposal: Proposal) => Promise<boolean>;
  onTrialStart: (slot: TrialSlot, serial: number, of: number) => void;
  onTrialEnd: (trial: Trial) => void;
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
  const origin = await openRepository(root, { exclude: [handoffDir] });
  return withTrialCopies(origin, comparison.secrets, async (lend) => {
    const warnings = (await orNull(preflight(comparison, lend, options.signal), () => options.signal.aborted)) ?? [];
    const proposal = { forecast: forecast(comparison), warnings };
    if (options.signal.aborted || !(await options.confirm(proposal))) return null;
    for (const { plan } of arms) await checkRunners(plan, { runners: options.runnersAt(root) });

    const id = createChainFolder({ root, handoffDir: COMPARISONS_DIR }, new Date());
    const folder = posix.join(COMPARISONS_DIR, id);
    return { ...proposal, id, folder, ...(await runTrials(comparison, lend, folder, options)) };
  });
}

async function runTrials(
  { root: userRoot, tasks, arms, repeats }: Comparison,
  lend: LendCopy,
  parent: string,
  { runnersAt, signal, onEvent, onTrialStart, onTrialEnd }: CompareOptions,
): Promise<Pick<ComparisonOutcome, 'trials' | 'halt'>> {
  const slots = interleave(tasks, arms, repeats);
  const trials: Trial[] = [];
  try {
    for (const slot of slots) {
      if (signal.aborted) return { trials, halt: STOPPED };
      onTrialStart(slot, trials.length + 1, slots.length);
      const folder = posix.join(parent, slot.task.name, `${slot.arm.name}-${slot.repeat}`);
      const trial = await lend((root) =>
        runTrial(slot, { root, userRoot, folder }, { runners: runnersAt(root), signal, onEvent }),
      );
      trials.push(trial);
      writeChainJson(join(userRoot, folder), 'trial.json', trialJson(trial));
      onTrialEnd(trial);
      if (trial.success === null) return { trials, halt: trial.reason };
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
