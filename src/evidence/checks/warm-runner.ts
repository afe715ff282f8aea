// Keeps a test runner alive from one short run to the next, since starting it is most of what such a run costs.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { stopwatch } from '../../support/stopwatch.ts';
import type { ObserverSettings } from '../test-runners/observing/report.ts';
import { doneFile, post, STANDBY_POLL_MS } from '../test-runners/observing/standby.ts';
import { type Execution, execute, type ShellRun } from './execute.ts';

interface Live {
  /** What was started, and where. */
  key: string;
  ended: Promise<Execution>;
  isWanted: boolean;
}

export class WarmRunner {
  private live: Live | undefined;
  /** How long the first run of each command took, start and all. */
  private readonly coldMs = new Map<string, number>();

  /** `inbox` is a file that the runner may read and remove. */
  constructor(readonly inbox: string) {}

  /** As `execute` does. A runner that cannot stay simply ends, and is started again the next time. */
  async execute(command: ShellRun, settings: ObserverSettings): Promise<Execution> {
    const key = JSON.stringify([command.run, command.folder]);
    if (this.live?.key === key) post(this.inbox, settings);
    else await this.close();
    // The limit may come from warm runs, and a slow start must not pass for a loop.
    const limitMs = command.timeoutMs + (this.live ? 0 : 2 * (this.coldMs.get(key) ?? 0));
    const execution = await this.endOfRun(
      this.live ?? this.start(command, key),
      { ...command, timeoutMs: limitMs },
      settings,
    );
    if (!this.coldMs.has(key)) this.coldMs.set(key, execution.durationMs);
    return execution;
  }

  private async endOfRun({ ended }: Live, command: ShellRun, settings: ObserverSettings): Promise<Execution> {
    const elapsedMs = stopwatch();
    const done = doneFile(settings);
    let [hasEnded, timedOut] = [false, false];
    void ended.then(
      () => (hasEnded = true),
      () => (hasEnded = true),
    );
    while (!hasEnded && !timedOut && !command.givesUp?.({ elapsedMs: elapsedMs(), lines: 0 })) {
      const durationMs = Math.round(elapsedMs());
      if (existsSync(done)) return { exitCode: Number(readFileSync(done, 'utf8')), durationMs, timedOut, output: '' };
      timedOut = durationMs >= command.timeoutMs;
      await sleep(STANDBY_POLL_MS);
    }
    await this.close();
    return { ...(await ended), durationMs: Math.round(elapsedMs()), timedOut };
  }

  async close(): Promise<void> {
    const { live } = this;
    if (live === undefined) return;
    this.live = undefined;
    live.isWanted = false;
    await live.ended.catch(() => {});
    rmSync(this.inbox, { force: true });
  }

  private start(command: ShellRun, key: string): Live {
    const givesUp = (): boolean => !live.isWanted;
    const ended = execute({ ...command, timeoutMs: Number.POSITIVE_INFINITY, givesUp });
    const live: Live = { key, ended, isWanted: true };
    this.live = live;
    return live;
  }
}
