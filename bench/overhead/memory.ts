import { readFileSync } from 'node:fs';
import { platform } from '../../src/processes/platforms/current.ts';
import type { Outcome } from './figures.ts';
import { inNewProject, start } from './relay.ts';
import { inTakt, taktSetUps } from './takt.ts';
import { type Command, timed } from './timed.ts';

const POLL_MS = 10;

function aboutProcess(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The kernel's high-water mark of resident memory, in millions of bytes. 0 for a process that has ended. */
function peakOf(pid: number): number {
  const kibibytes = Number(/^VmHWM:\s*(\d+)/m.exec(aboutProcess(pid, 'status'))?.[1] ?? 0);
  return Math.round((kibibytes * 1024) / 1e6);
}

async function watchdogOf(engine: number): Promise<number | undefined> {
  const children = (await platform.list()).filter(({ parent }) => parent === engine);
  return children.find(({ pid }) => aboutProcess(pid, 'cmdline').includes('watchdog.cjs'))?.pid;
}

/** Runs the command, and gives the peak of its own process and of its watchdog. */
export async function peaks(command: Command): Promise<{ engine: number; watchdog: number }> {
  const most = { engine: 0, watchdog: 0 };
  let watchdog: number | undefined;
  let poll: NodeJS.Timeout | undefined;
  const look = async (engine: number): Promise<void> => {
    most.engine = Math.max(most.engine, peakOf(engine));
    watchdog ??= await watchdogOf(engine);
    if (watchdog !== undefined) most.watchdog = Math.max(most.watchdog, peakOf(watchdog));
  };
  await timed(command, (pid) => {
    poll = setInterval(() => void look(pid), POLL_MS);
  }).finally(() => clearInterval(poll));
  return most;
}

export async function measureMemory(): Promise<Outcome> {
  const { engine, watchdog } = await inNewProject({}, (theatre) => peaks(start(theatre)));
  const { cheapest } = await taktSetUps();
  return {
    rows: {
      "NeuralRelay's engine": { 'peak MB': engine },
      "NeuralRelay's watchdog": { 'peak MB': watchdog },
      [cheapest.name]: { 'peak MB': (await inTakt(cheapest, peaks)).engine },
    },
    note: "Resident memory of one process each, Node's own code included. The target does not count the watchdog.",
    targets: [{ name: "the engine's peak MB", value: engine, limit: 120 }],
  };
}
