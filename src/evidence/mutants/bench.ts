// One copy, in which one file after another is broken and put right.
import { join, posix } from 'node:path';
import { isDisposable } from '../../project/copy/ignored-files.ts';
import { entryAt } from '../../project/git/paths.ts';
import { namesIn } from '../../project/paths.ts';
import type { Check } from '../../protocol/plan.ts';
import { unique } from '../../support/collections.ts';
import type { CheckRun } from '../checks/check-run.ts';
import type { LentCopy } from '../runs/scratch.ts';
import { directCommand, mayStayWarm, titlePattern } from './command.ts';
import type { Selection } from './selections.ts';

export interface Breakage {
  path: string;
  original: string;
  text: string;
}

export interface BenchRun {
  breakage?: Breakage;
  timeoutMs: number;
  stopsAtFailure: boolean;
  /** By the check's own command, where the direct one does not work. */
  asWritten: boolean;
}

/** A mutant has run away once it has taken this much of the memory that was free. */
const RUNAWAY = { share: 0.75, leastBytes: 2 ** 30 };

/** About what it costs to start a runner again. One that stays is given that long to end a failed run by itself. */
const RESTART_MS = 1500;

export class Bench {
  /** How the copy's files have been after a filling, or after a run of the unbroken code. */
  private readonly sound = new Set<string>();
  private isFilled = true;

  constructor(
    private readonly copy: LentCopy,
    private readonly tracked: readonly string[],
    /** These are rewritten all the time. */
    private readonly broken: readonly string[],
  ) {
    this.trust();
  }

  async run(selection: Selection, { breakage, timeoutMs, stopsAtFailure, asWritten }: BenchRun): Promise<CheckRun> {
    const { copy } = this;
    if (!this.isFilled) {
      await copy.refill();
      this.trust();
    }
    const { check, tests, isOfBuild } = selection.run;
    const isWarm = !asWritten && tests !== null && !isOfBuild && mayStayWarm(check, copy.root);
    const standby = isWarm ? { titles: selection.tests && titlePattern(selection.tests), stopsAtFailure } : undefined;
    const command = (one: Check): string =>
      asWritten ? one.run : directCommand(one, copy.root, isWarm ? {} : selection);
    const available = process.availableMemory();
    let ranAway = false;
    let failedAt: number | undefined;
    const stops = (hasFailedTest: () => boolean): boolean => {
      const taken = available - process.availableMemory();
      ranAway = breakage !== undefined && taken > Math.max(RUNAWAY.leastBytes, RUNAWAY.share * available);
      if (stopsAtFailure && failedAt === undefined && hasFailedTest()) failedAt = performance.now();
      return ranAway || (failedAt !== undefined && performance.now() - failedAt >= (isWarm ? RESTART_MS : 0));
    };
    if (breakage) copy.put(breakage.path, breakage.text);
    const job = { command, timeoutMs, files: selection.files, isObserved: tests !== null, stops, standby };
    const result = await copy.run(check, job);
    if (breakage) copy.put(breakage.path, breakage.original);
    else this.trust();
    // What a mutant removed, or a test that was cut off left behind, would fail the next one.
    this.isFilled = this.state().every((entry) => this.sound.has(entry));
    return ranAway ? { ...result, outcome: 'timed_out' } : result;
  }

  private trust(): void {
    for (const entry of this.state()) this.sound.add(entry);
  }

  private state(): string[] {
    const { root } = this.copy;
    const files = this.tracked.map((path) => {
      const stats = entryAt(root, path);
      return `${path} ${stats?.size} ${this.broken.includes(path) || stats?.mtimeMs}`;
    });
    const folders = unique(this.tracked.map((path) => posix.dirname(path))).map((folder) =>
      [folder, ...namesIn(join(root, folder)).filter((name) => !isDisposable(name))].join('\n'),
    );
    return [...files, ...folders];
  }
}
