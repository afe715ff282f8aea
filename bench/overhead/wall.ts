import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LOG_FOLDER } from '../../src/chain/layout.ts';
import { sum } from '../../src/support/collections.ts';
import { git } from '../../test/support/project.ts';
import type { Theatre } from '../../test/support/sealed.ts';
import { bareCall, type Call, recordCalls } from './bare.ts';
import { inRounds, median, type Outcome, spread } from './figures.ts';
import { inNewProject, latestChain, NO_CHECKS, start } from './relay.ts';
import { inTakt, taktSetUps } from './takt.ts';
import { timed } from './timed.ts';

/** The calls, and plain `npm test` once on each distinct tree: what a careful person would run by hand. */
async function byHand(calls: readonly Call[], theatre: Theatre): Promise<{ calls: number; tests: number[] }> {
  const { root, env, api } = theatre;
  const tests = new Map<string, number>();
  const testIfNew = async (): Promise<void> => {
    // The agents only add files, so the list of those tells the trees apart.
    const tree = git(root, 'status', '--porcelain', '-uall');
    if (!tests.has(tree)) tests.set(tree, await timed({ program: 'npm', args: ['test'], cwd: root, env }));
  };
  const times: number[] = [];
  await testIfNew();
  for (const call of calls) {
    times.push(await timed(bareCall(call, theatre)));
    await testIfNew();
  }
  if (api.requests.length !== calls.length) throw new Error('The bare calls did not take one request each.');
  return { calls: sum(times), tests: [...tests.values()] };
}

async function byEngine(theatre: Theatre): Promise<{ time: number; testRuns: number }> {
  const time = await timed(start(theatre));
  const logs = readdirSync(join(latestChain(theatre.root), LOG_FOLDER));
  return { time, testRuns: logs.filter((name) => /^check-.*\.log$/.test(name)).length };
}

export async function measureWall(rounds: number): Promise<Outcome> {
  const calls = await recordCalls();
  const { reporting, cheapest } = await taktSetUps();
  const results = await inRounds(rounds, async () => ({
    engine: await inNewProject({}, byEngine),
    hand: await inNewProject({}, (theatre) => byHand(calls, theatre)),
    unchecked: await inNewProject(NO_CHECKS, (theatre) => timed(start(theatre))),
    cheapest: await inTakt(cheapest, (command) => timed(command)),
    reporting: await inTakt(reporting, (command) => timed(command)),
  }));

  type Time = (round: (typeof results)[number]) => number;
  const ratio = (time: Time, against: Time): number => median(results.map((round) => time(round) / against(round)));
  const bare: Time = ({ hand }) => hand.calls;
  const withEachTree: Time = ({ hand }) => hand.calls + sum(hand.tests);
  const withEveryRun: Time = ({ hand, engine }) => hand.calls + engine.testRuns * median(hand.tests);
  const row = (time: Time, against: Time): Record<string, number> => ({
    ...spread(results.map(time)),
    ratio: Number(ratio(time, against).toFixed(2)),
  });
  const checked: Time = ({ engine }) => engine.time;
  const trees = median(results.map(({ hand }) => hand.tests.length));
  const testRuns = median(results.map(({ engine }) => engine.testRuns));
  return {
    rows: {
      [`A: ${calls.length} bare calls`]: spread(results.map(bare)),
      [`B: A, and npm test on each of ${trees} trees`]: spread(results.map(withEachTree)),
      [`C: A, and npm test for each of the engine's ${testRuns} test runs`]: spread(results.map(withEveryRun)),
      'NeuralRelay, against B': row(checked, withEachTree),
      'NeuralRelay, against C': row(checked, withEveryRun),
      'NeuralRelay, checks: none, against A': row((round) => round.unchecked, bare),
      [`${cheapest.name}, against A`]: row((round) => round.cheapest, bare),
      [`${reporting.name}, against A`]: row((round) => round.reporting, bare),
    },
    note: 'A ratio is the median of those within each round. C is worked out from the times of B. takt runs no tests.',
    targets: [{ name: 'wall time against B', value: ratio(checked, withEachTree), limit: 1.3 }],
  };
}
