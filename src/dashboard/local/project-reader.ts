// One project's runs, for a page that asks every few seconds. Each reading looks at every journal's size and times, and
// works only on those that have changed.
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dayOf, type RunSummary, withoutUsage } from '../../analytics/summary.ts';
import { type DayTally, type Tally, tallyOfAll } from '../../analytics/tally.ts';
import type { ChainStore } from '../../chain/store.ts';
import { readHandoffDir } from '../../config/handoff-dir.ts';
import { type Remembered, summariesOf } from '../../history/summaries.ts';
import { groupBy } from '../../support/collections.ts';
import { errorMessage } from '../../support/errors.ts';
import { projectHidesUsage } from '../../views/hidden-usage.ts';
import type { SkippedChain } from '../api.ts';

const TURN_MS = 100;

export async function storeAt(root: string): Promise<ChainStore> {
  return { root, handoffDir: await readHandoffDir(root) };
}

export interface ProjectRuns {
  summaries: RunSummary[];
  /** Each run's whole task, by its id. */
  tasks: Map<string, string>;
  skipped: SkippedChain[];
}

export class ProjectReader {
  readonly #root: string;
  readonly #entries: Remembered = new Map();
  readonly #withoutUsage = new WeakMap<RunSummary, RunSummary>();
  readonly #days = new Map<string, { runs: RunSummary[]; tally: Tally }>();

  constructor(root: string) {
    this.#root = root;
  }

  /** A run that has not changed is the same object each time. One project that cannot be read must not hide the others. */
  async read(): Promise<ProjectRuns> {
    try {
      const found = await gatherInTurns(summariesOf(await storeAt(this.#root), this.#entries));
      const runs = found.filter((one) => one.kind === 'summary');
      const summaries = runs.map(({ summary }) => summary);
      return {
        tasks: new Map(runs.map(({ id, task }) => [id, task])),
        summaries: projectHidesUsage(this.#root) ? summaries.map((one) => this.#hideUsage(one)) : summaries,
        skipped: found.flatMap((one) => (one.kind === 'unreadable' ? { id: one.id, problem: one.problem } : [])),
      };
    } catch (error) {
      return { summaries: [], tasks: new Map(), skipped: [{ id: basename(this.#root), problem: errorMessage(error) }] };
    }
  }

  tallyByDay(summaries: readonly RunSummary[]): DayTally[] {
    return [...groupBy(summaries, dayOf)].map(([day, runs]) => ({ day, tally: this.#tallyOf(day, runs) }));
  }

  #tallyOf(day: string, runs: RunSummary[]): Tally {
    const known = this.#days.get(day);
    if (known?.runs.length === runs.length && known.runs.every((run, index) => run === runs[index])) return known.tally;
    const tally = tallyOfAll(runs);
    this.#days.set(day, { runs, tally });
    return tally;
  }

  #hideUsage(summary: RunSummary): RunSummary {
    const hidden = this.#withoutUsage.get(summary) ?? withoutUsage(summary);
    this.#withoutUsage.set(summary, hidden);
    return hidden;
  }
}

/** The first reading of a long history takes many seconds. Meanwhile other requests are answered, and Ctrl-C works. */
async function gatherInTurns<T>(items: Iterable<T>): Promise<T[]> {
  const gathered: T[] = [];
  let turnBegan = performance.now();
  for (const item of items) {
    gathered.push(item);
    if (performance.now() - turnBegan < TURN_MS) continue;
    await sleep(0, undefined, { ref: false });
    turnBegan = performance.now();
  }
  return gathered;
}
