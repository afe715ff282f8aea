// A simulation: the real router, in worlds whose success rates and costs are assumed.
import fc from 'fast-check';
import type { History } from '../../src/protocol/history.ts';
import { adaptive, allSonnet, fixed, MIX, oracle, type Policy, play, type Task, WORLDS, type World } from './world.ts';

const STREAMS = 200;
const LEARNING_RUNS = 50;
const RUNS = 100;
const TARGETS = { oracle: 1.1, fixed: 1.05 };

function streamOf(seed: number): Task[] {
  const draws = fc
    .sample(fc.noBias(fc.integer({ min: 0, max: 999_999 })), { seed, numRuns: RUNS * 5 })
    .map((draw) => draw / 1e6);
  return Array.from({ length: RUNS }, (_, at) => {
    const [which = 0, spread = 0, ...luck] = draws.slice(at * 5, at * 5 + 5);
    const kind = MIX.findIndex(
      (_kind, last) => which < MIX.slice(0, last + 1).reduce((sum, { share }) => sum + share, 0),
    );
    // Tasks of one kind run from half its size to twice.
    return { kind, size: (MIX[kind]?.size ?? 1) * 2 ** (2 * spread - 1), luck };
  });
}

const streams = Array.from({ length: STREAMS }, (_, seed) => streamOf(seed + 1));

/** Cost per approved task, in the first 50 runs and in the 50 after. */
function costs(world: World, policy: Policy): { early: number; late: number } {
  const totals = { early: { usd: 0, approved: 0 }, late: { usd: 0, approved: 0 } };
  for (const tasks of streams) {
    let history: History = [];
    for (const [at, task] of tasks.entries()) {
      const outcome = play(world, task, policy, history);
      const total = totals[at < LEARNING_RUNS ? 'early' : 'late'];
      total.usd += outcome.usd;
      total.approved += Number(outcome.approved);
      history = outcome.history;
    }
  }
  return { early: totals.early.usd / totals.early.approved, late: totals.late.usd / totals.late.approved };
}

const row = (name: string, cells: string[]): string => name.padEnd(26) + cells.map((cell) => cell.padStart(9)).join('');
console.log(
  `A SIMULATION under the assumptions in bench/routing/world.ts: ${STREAMS} seeded streams of ${RUNS} tasks.`,
);
console.log(`The router's cost per approved task over each other policy's, in runs 51 to 100.\n`);
console.log(row('World', ['fixed', '(1-50)', 'sonnet', 'oracle', 'free']));
const misses: string[] = [];
for (const world of WORLDS) {
  const ours = costs(world, adaptive);
  const byDefault = costs(world, fixed);
  const over = (policy: Policy): number => ours.late / costs(world, policy).late;
  const [late, early, overOracle] = [
    ours.late / byDefault.late,
    ours.early / byDefault.early,
    over(oracle(world, false)),
  ];
  console.log(
    row(
      world.name,
      [late, early, over(allSonnet), overOracle, over(oracle(world, true))].map((ratio) => ratio.toFixed(2)),
    ),
  );
  if (overOracle > TARGETS.oracle)
    misses.push(`${world.name}: ${overOracle.toFixed(2)} of the oracle, against ${TARGETS.oracle}`);
  if (Math.max(early, late) > TARGETS.fixed)
    misses.push(`${world.name}: ${Math.max(early, late).toFixed(2)} of fixed, against ${TARGETS.fixed}`);
}
console.log('\n"oracle" knows the rates and reworks as the router does. "free" also picks each rework\'s models.');
console.log(misses.length === 0 ? 'Both targets are met in every world.' : `Missed:\n${misses.join('\n')}`);
process.exitCode = misses.length === 0 ? 0 : 1;
