// How long the overview takes a real server, with few runs and with many.
import type { Report } from '../../src/analytics/report.ts';
import type { Destination } from '../../src/team/push/destination.ts';
import { bodiesOf, postBodies } from '../../src/team/push/send.ts';
import type { PushedRun } from '../../src/team/push/wire.ts';
import { inventSummaries } from '../../test/support/summaries.ts';
import { fullToken, launchServer, pushed, read } from '../../test/team/server/servers.ts';

export interface History {
  runs: number;
  projects: number;
  days: number;
}

export interface FilledServer {
  pushMs: number;
  /** Milliseconds for the report over all projects and all time. */
  timeOverview(): Promise<number>;
  /** Milliseconds for a search that has to look at every run. */
  timeSearch(): Promise<number>;
  stop(): Promise<void>;
}

/** Fills it through the push client, as a team would. */
export async function filledServer(database: string, history: History): Promise<FilledServer> {
  // Filling may use up a token's rate, so reading has its own.
  const [token, pushersToken] = [await fullToken(database), await fullToken(database, 'pusher')];
  const { url, child, finished } = await launchServer(database);
  const destination = { server: url, token };
  const stop = async (): Promise<void> => {
    child.kill();
    await finished;
  };
  try {
    return {
      pushMs: await timeOf(() => fill({ server: url, token: pushersToken }, history)),
      timeOverview: () =>
        timeOf(async () => {
          const { runs } = await read<Report>(destination, 'report');
          if (runs !== history.runs) throw new Error(`The overview counts ${runs} of ${history.runs} runs.`);
        }),
      timeSearch: () => timeOf(() => read(destination, 'runs?q=refund')),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function fill(destination: Destination, { runs, projects, days }: History): Promise<void> {
  for (let seed = 0; seed < projects; seed++) {
    const project = `project ${seed}`;
    const share = Math.floor(runs / projects) + Number(seed < runs % projects);
    const all = function* (): Generator<PushedRun> {
      for (const summary of inventSummaries({ runs: share, days, seed })) yield pushed(summary, { who: project });
    };
    const { failure } = await postBodies(destination, bodiesOf(project, all()));
    if (failure) throw failure;
  }
}

async function timeOf(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
