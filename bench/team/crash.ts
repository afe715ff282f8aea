// Many pushers at once, and a server that is killed in the middle and started again.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { buildReport } from '../../src/analytics/report.ts';
import { tallyByDay } from '../../src/analytics/tally.ts';
import type { ListedRun, RunsAnswer } from '../../src/dashboard/api.ts';
import type { Destination } from '../../src/team/push/destination.ts';
import { bodiesOf, postBodies } from '../../src/team/push/send.ts';
import type { PushedRun } from '../../src/team/push/wire.ts';
import { freePort } from '../../test/support/postgres.ts';
import { inventSummaries } from '../../test/support/summaries.ts';
import { fullToken, launchServer, pushed, read } from '../../test/team/server/servers.ts';

export interface CrashResult {
  runs: number;
  /** Pushes that the kill cut short, or that found no server. */
  failedPushes: number;
  /** Missing, or there in an earlier state than the last that was pushed. */
  lost: number;
  doubled: number;
  /** Whether the overview equals a report made straight from the summaries. */
  overviewIsExact: boolean;
}

const RUNS_PER_PUSH = 3;
const PATIENCE_MS = 120_000;

export async function crashTrial(database: string, size: { pushers: number; runsEach: number }): Promise<CrashResult> {
  const port = await freePort();
  const destination = { server: `http://127.0.0.1:${port}`, token: await fullToken(database) };
  // Everyone's runs have the same ids and days, so that all contend for the same rows.
  const team = Array.from({ length: size.pushers }, (_, seed) =>
    [...inventSummaries({ runs: size.runsEach, days: 3, seed })].map((summary) =>
      pushed(summary, { revision: 2, who: `pusher ${seed}` }),
    ),
  );
  const plans = team.map(statesOf);
  // Each has a token of its own, as people do. With one between them they would mostly wait for its rate limit.
  const tokens: string[] = [];
  for (const index of plans.keys()) tokens.push(await fullToken(database, `pusher-${index}`));
  const half = plans.flat().length / 2;
  let server = await launchServer(database, port);
  let restarting: Promise<void> | undefined;
  let [acknowledged, failedPushes] = [0, 0];
  const killAndRestart = async (): Promise<void> => {
    server.child.kill('SIGKILL');
    await server.finished;
    server = await launchServer(database, port);
  };
  // What was acknowledged is never sent again, so an answer given before the data was safe would show as a loss.
  const pushAll = async (states: PushedRun[], index: number): Promise<void> => {
    let lastHeard = Date.now();
    while (states.length > 0) {
      const bodies = bodiesOf(`project ${index % 3}`, states.slice(0, RUNS_PER_PUSH));
      const { results, failure } = await postBodies({ ...destination, token: tokens[index] ?? '' }, bodies);
      acknowledged += states.splice(0, results.length).length;
      if (acknowledged >= half) restarting ??= killAndRestart();
      if (failure === null) lastHeard = Date.now();
      else if (Date.now() - lastHeard > PATIENCE_MS) throw failure;
      else {
        failedPushes++;
        await sleep(100);
      }
    }
  };
  try {
    await Promise.all(plans.map(pushAll));
    await restarting;
    return { failedPushes, ...(await audit(destination, team.flat())) };
  } finally {
    await restarting;
    server.child.kill();
    await server.finished;
  }
}

/** Every third run is first pushed as paused, so that replacing is under way too when the server dies. */
function statesOf(runs: readonly PushedRun[]): PushedRun[] {
  return runs.flatMap((run, index) => {
    const paused = { ...run, revision: 1, summary: { ...run.summary, status: 'paused', finished: false } };
    return index % 3 === 2 ? [paused, run] : [run];
  });
}

async function audit(from: Destination, sent: readonly PushedRun[]): Promise<Omit<CrashResult, 'failedPushes'>> {
  const listed: ListedRun[] = [];
  for (let more = true; more; ) {
    const { runs } = await read<RunsAnswer>(from, `runs?limit=200&offset=${listed.length}`);
    listed.push(...runs);
    more = runs.length > 0;
  }
  const held = new Map(listed.map(({ key, summary }) => [key, summary]));
  const report = await read<ReturnType<typeof buildReport>>(from, 'report');
  const expected = buildReport(tallyByDay(sent.map(({ summary }) => summary)));
  return {
    runs: sent.length,
    lost: sent.filter(({ key, summary }) => !isDeepStrictEqual(held.get(key), summary)).length,
    doubled: Math.max(listed.length, report.runs, held.size) - held.size,
    overviewIsExact: isDeepStrictEqual(report, JSON.parse(JSON.stringify(expected))),
  };
}
