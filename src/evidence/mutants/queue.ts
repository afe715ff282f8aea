// Takes the mutants in turn. A pass shows nothing until the tests are known to load the copy's version of its file.
import { type MeasuredTest, testId } from '../../protocol/evidence.ts';
import type { MutantResult } from '../../protocol/mutants.ts';
import { applyMutant, languageOf, type MadeMutant } from './make.ts';
import type { Selection } from './selections.ts';
import type { Fate, Trials } from './trials.ts';

export interface Queued {
  mutant: MadeMutant;
  /** Its file, unbroken. */
  original: string;
  selections: Selection[];
}

export type Fates = Map<string, Fate & Pick<MutantResult, 'durationMs'>>;

interface Knowledge {
  tests: readonly MeasuredTest[];
  /** The tests that the change wrote, which are the likeliest to notice. */
  written: readonly MeasuredTest[];
  /** The files that the tests were seen to load in an earlier copy. */
  loaded: readonly string[];
  /** How the tests could get at the working tree's version of a file. */
  leakOf(path: string): string | undefined;
}

/** A kill shows for nothing that a file is loaded. After this many passes with none, it is worth a run to find out. */
const MOST_IN_DOUBT = 3;

export class MutantQueue {
  /** Why the passes in some file could not be believed. */
  leak: string | undefined;
  private readonly likely: Set<MeasuredTest>;
  /** What becomes of the mutants in a file that the tests do not load. Null for one that they do. */
  private readonly unloaded: Map<string, Fate | null>;
  private inDoubt: Queued[] = [];

  /** `fates` is filled in as they come, so that what is known outlasts an error. */
  constructor(
    private readonly trials: Trials,
    private readonly known: Knowledge,
    private readonly fates: Fates,
  ) {
    this.likely = new Set(known.written);
    this.unloaded = new Map(known.loaded.map((path) => [path, null]));
  }

  async tryAll(queue: readonly Queued[]): Promise<void> {
    for (const one of queue) {
      const { id, path } = one.mutant;
      const unloaded = this.unloaded.get(path);
      if (unloaded) this.fates.set(id, unloaded);
      if (unloaded || this.trials.remainingMs <= 0) continue;
      const started = performance.now();
      const fate = await this.attempt(one, applyMutant(one.original, one.mutant));
      const durationMs = Math.round(performance.now() - started);
      this.note(one, fate, durationMs);

      const isLate = this.trials.remainingMs < 2 * durationMs * this.inDoubt.length;
      const alike = this.inDoubt.filter(({ mutant }) => mutant.path === path);
      if (isLate || alike.length >= MOST_IN_DOUBT) await this.setTraps();
    }
    await this.setTraps();
  }

  private attempt({ mutant: { path }, original, selections }: Queued, text: string): Promise<Fate> {
    return this.trials.try({ path, original, text }, selections, [...this.likely]);
  }

  private note(one: Queued, fate: Fate, durationMs: number): void {
    const { id, path } = one.mutant;
    const isInDoubt = fate.status === 'survived' && !this.unloaded.has(path);
    this.fates.set(id, { ...(isInDoubt ? { status: 'left' } : fate), durationMs });
    if (isInDoubt) this.inDoubt.push(one);
    if (fate.status === 'killed') this.learn(path, null);
    const killer = this.known.tests.find((test) => testId(test) === fate.killedBy);
    if (killer) this.likely.add(killer);
  }

  private async setTraps(): Promise<void> {
    for (const one of new Map(this.inDoubt.map((doubtful) => [doubtful.mutant.path, doubtful])).values()) {
      const { path } = one.mutant;
      const { status } = await this.attempt(one, one.original + languageOf(path)?.trap);
      if (status !== 'left') this.learn(path, status === 'survived' ? this.whyUnloaded(one) : null);
    }
  }

  private whyUnloaded({ mutant: { path }, selections }: Queued): Fate {
    const ranThere = selections.some(
      ({ run: { coverage, reach } }) =>
        coverage?.[path]?.ran.length ||
        reach?.stretches.some(({ ran }) => ran.some((index) => reach.points[index]?.path === path)),
    );
    const cause = this.known.leakOf(path) ?? (ranThere ? `the tests do not load a scratch copy's ${path}` : undefined);
    this.leak ??= cause;
    return { status: cause === undefined ? 'uncovered' : 'left' };
  }

  private learn(path: string, unloaded: Fate | null): void {
    this.unloaded.set(path, unloaded);
    for (const { id } of this.inDoubt.map(({ mutant }) => mutant).filter((mutant) => mutant.path === path))
      this.fates.set(id, { ...this.fates.get(id), ...(unloaded ?? { status: 'survived' }) });
    this.inDoubt = this.inDoubt.filter(({ mutant }) => mutant.path !== path);
  }
}
