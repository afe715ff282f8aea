// Tries mutants within a budget. No failure is put down to a mutant until the same tests have passed without it.
import { type MeasuredTest, testId } from '../../protocol/evidence.ts';
import type { MutantResult } from '../../protocol/mutants.ts';
import { oneLine } from '../../support/text.ts';
import { type CheckRun, failuresIn } from '../checks/check-run.ts';
import { passedIn } from '../runs/reruns.ts';
import type { Bench, Breakage } from './bench.ts';
import { likeliestOf, type Selection, selectionKey } from './selections.ts';

export type Fate = Pick<MutantResult, 'status' | 'killedBy'>;

/** What some tests show in the copy when nothing is broken. */
interface Control {
  durationMs: number;
  /** Tests and files that fail all the same. */
  red: ReadonlySet<string>;
  isIncomplete: boolean;
}

const LEFT: Fate = { status: 'left' };
/** A loop costs its whole limit, and a limit that a busy machine reaches would count a survivor as caught. */
const LIMIT = { times: 3, extraMs: 2000 };
/** Trying the likeliest tests first pays only where the rest take this many times as long. */
const WORTH_A_START = 1.5;
/** A few old tests that need git, say, do not keep the others from being used. */
const MOST_RED_SHARE = 0.1;
const NOT_COMPILED = /error TS\d|SyntaxError|\[build failed\]|could not compile/;

export class Trials {
  /** Why some mutants were left, other than for time. */
  obstacle: string | undefined;
  /** Null where the tests do not pass in the copy. */
  private readonly controls = new Map<string, Control | null>();
  /** The checks that work only by their own command. */
  private readonly asWritten = new Set<string>();
  private readonly tried = new Set<string>();

  constructor(
    private readonly bench: Bench,
    private readonly deadline: number,
    /** The tests that the change wrote. */
    private readonly written: readonly MeasuredTest[],
  ) {}

  get remainingMs(): number {
    return this.deadline - performance.now();
  }

  /** It survives only if it passes every one of the selections. */
  async try(breakage: Breakage, selections: readonly Selection[], likely: readonly MeasuredTest[]): Promise<Fate> {
    for (const selection of selections.filter(({ few }) => few === undefined)) {
      const first = likeliestOf(selection, likely);
      const fate = first && this.isQuicker(first, selection) ? await this.round(breakage, first) : LEFT;
      if (fate.status !== 'survived' && fate.status !== 'left') return fate;
    }
    let worst: Fate = { status: 'survived' };
    for (const selection of selections) {
      const ofFew = selection.few ? await this.round(breakage, selection.few) : LEFT;
      const fate = ofFew.status === 'left' ? await this.round(breakage, selection) : ofFew;
      if (fate.status === 'left') worst = fate;
      else if (fate.status !== 'survived') return fate;
    }
    return worst;
  }

  private isQuicker(part: Selection, whole: Selection): boolean {
    const [partMs = 0, wholeMs] = [part, whole].map((one) => this.controls.get(selectionKey(one))?.durationMs);
    const all = whole.run.tests ?? [];
    const share = all.filter(({ file }) => whole.files?.includes(file) ?? true).length / all.length;
    return (wholeMs ?? partMs + share * (whole.run.durationMs - partMs)) > WORTH_A_START * partMs;
  }

  private async round(breakage: Breakage, selection: Selection): Promise<Fate> {
    const key = selectionKey(selection);
    // The first run of a check also fills its caches. Later, a pass needs no control, and is as good as one.
    if (!this.tried.has(selection.run.check.name)) await this.control(selection);
    const known = this.controls.get(key);
    if (known === null || this.remainingMs <= (known?.durationMs ?? 0) / 2) return LEFT;

    const limitMs = limitFor(known ?? selection.run);
    const timeoutMs = Math.min(limitMs, this.remainingMs);
    const asWritten = this.asWritten.has(selection.run.check.name);
    const run = await this.bench.run(selection, { breakage, timeoutMs, stopsAtFailure: !known?.red.size, asWritten });
    if (run.outcome === 'timed_out' && timeoutMs < limitMs) return LEFT;
    const fate = fateOf(run, known, selection.run.tests !== null);
    const named = selection.tests ?? [];
    // A filter by name may have missed some.
    if (fate.status === 'survived' && passedIn(run, named).length < named.length) {
      this.controls.set(key, null);
      return LEFT;
    }
    if (known) return fate;
    if (fate.status === 'survived') {
      this.controls.set(key, controlOf(run));
      return fate;
    }
    const control = await this.control(selection);
    if (!control) return LEFT;
    const wasUnfair =
      control.red.size > 0 || control.isIncomplete || (run.outcome === 'timed_out' && limitFor(control) > limitMs);
    return wasUnfair ? this.round(breakage, selection) : fate;
  }

  /** Undefined where the time ran out. */
  private async control(selection: Selection): Promise<Control | null | undefined> {
    const { name } = selection.run.check;
    if (this.remainingMs <= 0) return undefined;
    const asWritten = this.asWritten.has(name);
    const run = await this.bench.run(selection, { timeoutMs: this.remainingMs, stopsAtFailure: false, asWritten });
    if (run.outcome === 'timed_out' && this.remainingMs <= 0) return undefined;
    const isFirst = !this.tried.has(name);
    this.tried.add(name);
    const isSound = this.isSound(run, selection.run);
    if (!isSound && isFirst) {
      this.asWritten.add(name);
      return this.control(selection);
    }
    // Tests that were picked by name may need the others of their file.
    if (!isSound && !selection.tests) {
      const cause = run.unloaded[0]?.message ?? failuresIn(run)[0]?.message ?? run.detail ?? run.lastLines ?? '';
      this.obstacle ??= `\`${selection.run.check.run}\` does not pass in a scratch copy: ${oneLine(cause, 200)}`;
    }
    this.controls.set(selectionKey(selection), isSound ? controlOf(run) : null);
    return this.controls.get(selectionKey(selection));
  }

  private isSound(run: CheckRun, real: CheckRun): boolean {
    if (run.tests === null || real.tests === null) return run.outcome === 'passed' && run.tests === real.tests;
    const passed = run.tests.filter(({ status }) => status === 'passed').length;
    const [redThere, redHere] = [redIn(real), redIn(run)];
    const lost = real.tests.filter((test) => !redThere.has(testId(test)) && isAmongRed(test, redHere));
    const isSmallLoss = lost.length <= MOST_RED_SHARE * passed && !this.written.some((one) => isAmongRed(one, redHere));
    return passed > 0 && isSmallLoss && run.outcome !== 'timed_out';
  }
}

function limitFor({ durationMs }: { durationMs: number }): number {
  return LIMIT.times * durationMs + LIMIT.extraMs;
}

function redIn(run: CheckRun): Set<string> {
  return new Set([...failuresIn(run).map(testId), ...run.unloaded.map(({ file }) => file)]);
}

function isAmongRed(test: { file: string; name: string }, red: ReadonlySet<string>): boolean {
  return red.has(testId(test)) || red.has(test.file);
}

function controlOf(run: CheckRun): Control {
  return { durationMs: run.durationMs, red: redIn(run), isIncomplete: run.incomplete !== undefined };
}

/** A check that fails with every test green, as for a coverage threshold, has not noticed. */
function fateOf(run: CheckRun, control: Control | undefined, isItemised: boolean): Fate {
  const killer = failuresIn(run).find((test) => !control?.red.has(testId(test)));
  if (killer) return { status: 'killed', killedBy: testId(killer) };
  if (run.outcome === 'timed_out') return { status: 'timed_out' };
  if (run.tests === null && run.outcome === 'passed') return { status: 'survived' };
  const isUnloaded = run.unloaded.some(({ file }) => !control?.red.has(file));
  const ranNone = isItemised ? !run.tests?.length : NOT_COMPILED.test(run.lastLines ?? '');
  if (isUnloaded || ranNone || run.outcome === 'cannot_start') return { status: 'not_viable' };
  // The tests crashed, or the exit code is all there is.
  const isKilled = run.tests === null || (run.incomplete && !control?.isIncomplete);
  return { status: isKilled ? 'killed' : 'survived' };
}
