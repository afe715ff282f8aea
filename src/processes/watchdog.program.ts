// Waits for its input to end, which is when its engine does, and then ends all that the engine started.
// Until then each line of input is a `Family`, as the engine last saw it, or a list of folders to remove.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { discard } from '../support/folders.ts';
import type { Family, Sighting } from './family.ts';
import { watchdogMark } from './marks.ts';
import { platform } from './platforms/current.ts';
import type { ProcessRow } from './platforms/platform.ts';
import { signalAll, Tracker } from './tracker.ts';

/** Time for an agent to save its conversation. */
const GRACE_MS = 1000;
const OTHER_WATCHDOG_MS = 4000;

async function atEndOfInput(): Promise<{ sightings: Sighting[]; folders: string[] }> {
  const folders: string[] = [];
  const families = new Map<string, Sighting[]>();
  try {
    for await (const line of createInterface({ input: process.stdin })) {
      const told = JSON.parse(line) as Family | string[];
      if (Array.isArray(told)) folders.push(...told);
      else if (told.sightings.length > 0) families.set(told.mark, told.sightings);
      else families.delete(told.mark);
    }
  } catch {
    // The engine died in the middle of a line.
  }
  return { sightings: [...families.values()].flat(), folders };
}

async function waitUntilGone(tracker: Tracker, awaited: ProcessRow[], limitMs: number): Promise<void> {
  const deadline = performance.now() + limitMs;
  let left = awaited;
  while (left.length > 0 && performance.now() < deadline) {
    await sleep(25);
    left = (await tracker.look()).filter((row) => awaited.some(({ pid }) => pid === row.pid));
  }
}

async function watch(engine: string, role: string | undefined): Promise<void> {
  const tracker = new Tracker(platform, engine);
  if (role === 'takeover') {
    // The engine's own watchdog may still be at work. It has seen more, so it goes first.
    const watchdogs = new Tracker(platform, watchdogMark(engine));
    await waitUntilGone(watchdogs, await watchdogs.look(), OTHER_WATCHDOG_MS);
  }
  const { sightings, folders } = await atEndOfInput();
  for (const sighting of sightings) tracker.add(sighting);
  const members = await tracker.look();
  const eldest = members.filter((member) => !members.some(({ pid }) => pid === member.parent));
  signalAll(eldest, 'SIGINT');
  // The engine may have died while Ctrl-Z held them all.
  if (platform.isPosix) signalAll(eldest, 'SIGCONT');
  await waitUntilGone(tracker, eldest, GRACE_MS);
  await tracker.killAll();
  await Promise.all(folders.map(discard));
}

// A signal meant for every Node process must not take the watchdog along with its engine.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});

const [engine = '', role] = process.argv.slice(2);
// Every mark begins with the empty string, and many with a short one.
if (!/^[0-9a-f]{20}$/.test(engine))
  throw new Error('The watchdog is started by NeuralRelay, with the mark of an engine.');
void watch(engine, role);
