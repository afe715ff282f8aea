import { sumSpend } from '../../analytics/spend.ts';
import { compareSuccess, type Spread, type Successes, spreadOf, successInterval } from '../../analytics/statistics.ts';
import type { Cost } from '../../analytics/summary.ts';
import { groupBy, sum } from '../../support/collections.ts';
import { MEASURES, type Measure, type Trial } from './trial.ts';

const SIGNIFICANCE = 0.05;

/** One arm's scored trials: all of them, or those of one task. */
export interface ArmResult extends Successes {
  arm: string;
  interval: { low: number; high: number };
  /** Null where the figure is not known for one of the trials. */
  measures: Record<Measure, Spread | null>;
  spend: Cost;
  /** The successes carry the cost of the failures. Null with no success. */
  usdPerSuccess: number | null;
  /** The tests that it broke, the runs that broke any, and the runs for which that is known. */
  regressions: { tests: number; runs: number; of: number };
  /** Its totals over the `plain` arm's, for the tasks and repeats that both did. Null with no such arm. */
  ratios: Record<'cost_usd' | 'lines_added', number | null> | null;
}

export interface Results {
  byArm: ArmResult[];
  byTask: { task: string; arms: ArmResult[] }[];
  /** Only those that the sample shows. `p` allows for the number of pairs. */
  differences: { better: string; worse: string; p: number }[];
  /** Whether each arm did each task equally often. */
  balanced: boolean;
  /** With the trials that were not scored. */
  spend: Cost;
}

export function resultsOf(trials: readonly Trial[], tasks: readonly string[], arms: readonly string[]): Results {
  const scored = trials.filter(({ success }) => success !== null);
  const byArm = armResults(scored, arms);
  const ofTask = groupBy(scored, ({ task }) => task);
  const byTask = tasks
    .filter((task) => ofTask.has(task))
    .map((task) => ({ task, arms: armResults(ofTask.get(task) ?? [], arms) }));
  const isEven = (done: ArmResult[]): boolean =>
    done.length === byArm.length && done.every((one) => one.trials === done[0]?.trials);
  return {
    byArm,
    byTask,
    differences: differences(arms, byTask),
    balanced: byTask.every((task) => isEven(task.arms)),
    spend: sumSpend(trials.map(({ spend }) => spend)),
  };
}

function armResults(trials: readonly Trial[], arms: readonly string[]): ArmResult[] {
  return arms.flatMap((arm) => {
    const own = trials.filter((trial) => trial.arm === arm);
    if (own.length === 0) return [];
    const tally = { trials: own.length, successes: own.filter(({ success }) => success).length };
    const spend = sumSpend(own.map((trial) => trial.spend));
    const spreads = MEASURES.map((name) => [name, spreadIfKnown(own.map(({ measures }) => measures[name]))]);
    const broken = own.flatMap(({ regressions }) => (regressions?.unknown === null ? regressions.broken.length : []));
    const pairs = own.flatMap((trial) =>
      trials
        .filter((other) => other.arm === 'plain' && other.task === trial.task && other.repeat === trial.repeat)
        .map((plain) => [trial, plain] as const),
    );
    return {
      arm,
      ...tally,
      interval: successInterval(tally),
      measures: Object.fromEntries(spreads) as ArmResult['measures'],
      spend,
      usdPerSuccess: tally.successes === 0 ? null : spend.usage.cost_usd / tally.successes,
      regressions: { tests: sum(broken), runs: broken.filter(Boolean).length, of: broken.length },
      ratios:
        pairs.length === 0 ? null : { cost_usd: ratio(pairs, 'cost_usd'), lines_added: ratio(pairs, 'lines_added') },
    };
  });
}

/** Null where a figure is not known, or there is nothing to divide by. */
function ratio(pairs: readonly (readonly [Trial, Trial])[], name: Measure): number | null {
  if (name === 'cost_usd' && pairs.flat().some(({ spend }) => spend.cost_incomplete)) return null;
  const total = (side: 0 | 1): number => sum(pairs.map((pair) => pair[side].measures[name] ?? Number.NaN));
  return Number.isFinite(total(0) / total(1)) ? total(0) / total(1) : null;
}

function spreadIfKnown(values: readonly (number | null)[]): Spread | null {
  return values.every((value) => typeof value === 'number') ? spreadOf(values) : null;
}

function differences(arms: readonly string[], byTask: Results['byTask']): Results['differences'] {
  const pairs = arms.flatMap((first, at) => arms.slice(at + 1).map((second) => [first, second] as const));
  const tallyOf = (name: string, done: ArmResult[]): Successes =>
    done.find(({ arm }) => arm === name) ?? { successes: 0, trials: 0 };
  return pairs.flatMap(([first, second]) => {
    const test = compareSuccess(byTask.map((task) => [tallyOf(first, task.arms), tallyOf(second, task.arms)]));
    const p = test.p * pairs.length;
    if (p >= SIGNIFICANCE) return [];
    return test.firstLeads ? { better: first, worse: second, p } : { better: second, worse: first, p };
  });
}
