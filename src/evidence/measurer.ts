import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { kindOf } from '../project/files.ts';
import { type CoverageSummary, checkAt, type Measurement } from '../protocol/evidence.ts';
import { countMutants, type MutationReport } from '../protocol/mutants.ts';
import type { Check } from '../protocol/plan.ts';
import { passesTests, runsTests, suitesOf } from '../protocol/proof.ts';
import type { FileChange, FileRules, TreeId } from '../protocol/tree.ts';
import { withTemporaryFolder } from '../support/folders.ts';
import { markBearings } from './bearing/bearing.ts';
import { readTestedCode, type TestedCode, type TestedFile } from './bearing/tested-code.ts';
import { trappedTests } from './bearing/traps.ts';
import { type CheckRun, checkSummaryOf, detailOf } from './checks/check-run.ts';
import { detectChecks } from './checks/detect.ts';
import { summariseCoverage } from './coverage/changed-lines.ts';
import type { Watch } from './coverage/reach.ts';
import { correctedBase } from './doubtful-base.ts';
import { type Earlier, readEarlier, textReader, traceHistory } from './past/history.ts';
import { askProbes } from './probes/all.ts';
import type { ProbeContext } from './probes/probe.ts';
import { CachedChecks, type CachedChecksOptions } from './runs/cached-checks.ts';
import { runAffected, runBase, runWhole } from './runs/in-place.ts';
import { inputsOf } from './runs/inputs.ts';
import { createScratch } from './runs/scratch.ts';
import { findTestFiles } from './sources/kinds.ts';

export interface MeasurerOptions extends CachedChecksOptions {
  /** Null: detect them, and again on each tree, for a first test runner. */
  checks: Check[] | null;
  /** A suite that took longer than this at the base is slow. */
  slowSuiteMs?: number;
  fileRules?: FileRules;
  /** The time for mutants at each measurement. 0 for none; without it, about a minute. */
  mutantsMs?: number;
}

export interface MeasureRequest {
  /** What the working tree holds now. */
  tree: TreeId;
  /** The net change that is to be judged. Other differences are the user's, or were written by a check. */
  work: FileChange[];
  /** The base's measurement, then each accepted stage's, oldest first. */
  earlier: Measurement[];
  /** False lets a slow suite run only its affected files. */
  whole: boolean;
}

const SLOW_SUITE_MS = 60_000;

/** Runs a project's checks, and says all that they show about a tree. */
export class Measurer {
  private readonly cached: CachedChecks;

  constructor(private readonly options: MeasurerOptions) {
    this.cached = new CachedChecks(options);
  }

  async measureBase(tree: TreeId): Promise<Measurement> {
    const { repository, checks, onTestPassed } = this.options;
    const base = await this.examine(tree, [], () =>
      this.cached.runAll(checks ?? detectChecks(repository.root), tree, async (subject) => {
        const { check } = subject;
        const run = await runBase(this.cached, subject);
        if (passesTests(checkSummaryOf(run))) onTestPassed?.(check.name);
        return run;
      }),
    );
    // A config that names its checks, and no suite among them, has chosen to go without tests.
    if (checks !== null && suitesOf(base.checks, true).length === 0) return base;
    return { ...base, testFiles: findTestFiles(repository.root, (await repository.list(tree)).keys()) };
  }

  async measure(request: MeasureRequest): Promise<Measurement> {
    const { repository, checks, fileRules, slowSuiteMs = SLOW_SUITE_MS } = this.options;
    const { tree, earlier, whole } = request;
    const [base] = earlier;
    if (base === undefined) throw new Error("A measurement needs the base's to compare with.");
    const pasts = await readEarlier(repository, { ...request, rules: fileRules });
    return this.examine(tree, pasts, (watch) =>
      this.cached.runAll(checks ?? detectAgain(repository.root, base), tree, (plain) => {
        const subject = { ...plain, watch };
        const isSlow = (checkAt(base, subject.check.name)?.durationMs ?? 0) > slowSuiteMs;
        return isSlow && !whole ? runAffected(this.cached, subject, earlier) : runWhole(this.cached, subject, earlier);
      }),
    );
  }

  /** Asks every probe, all in one scratch copy. */
  private async examine(
    tree: TreeId,
    earlier: Earlier[],
    runChecks: (watch?: Watch) => Promise<CheckRun[]>,
  ): Promise<Measurement> {
    const { repository } = this.options;
    const read = textReader(repository);
    const scratch = createScratch(this.cached, tree);
    try {
      const [base, ...stages] = earlier;
      const code: TestedCode = base ? await readTestedCode(repository, tree, base, read) : { files: [] };
      const runs = await runChecks(code.watch);
      const measurement = base && (await correctedBase(base, runs, traceHistory(runs, earlier), scratch));
      const history = traceHistory(runs, base && measurement ? [{ ...base, measurement }, ...stages] : []);
      let report: MutationReport | undefined;
      const mutation: ProbeContext['mutation'] = {
        budgetMs: this.options.mutantsMs,
        onStart: (doing) => this.options.onCheck('mutants', doing),
        record: (made) => {
          report = made;
        },
      };
      const areChecksDetected = this.options.checks === null;
      const observations = await askProbes({
        ...history,
        repository,
        tree,
        read,
        runs,
        areChecksDetected,
        scratch,
        mutation,
      });
      const trapped = await trappedTests({ ...history, runs, scratch }, code.files);
      markBearings(history, runs, code.files, { trapped, mutation: report });
      const unusual = base?.files.filter(({ path, kind }) => kind !== kindOf(path)) ?? [];
      return {
        tree,
        whole: runs.every(({ whole }) => whole),
        checks: runs.map(checkSummaryOf),
        coverage: base ? coverageOf(runs, code.files, base) : null,
        ...(unusual.length > 0 && { kinds: Object.fromEntries(unusual.map(({ path, kind }) => [path, kind])) }),
        ...(report && { mutants: countMutants(report), mutation: report }),
        tests: history.tests,
        unloaded: runs.flatMap(({ unloaded }) => unloaded.map(({ file }) => file)),
        observations,
        ...(base === undefined && { endedAt: Date.now() }),
        details: Object.fromEntries(runs.map((run) => [run.check.name, detailOf(run)])),
      };
    } finally {
      await scratch.close();
    }
  }
}

/** Measures a tree as a run would its base, but with no cache, so that each check really starts. Keeps nothing. */
export function tryBase(options: Omit<MeasurerOptions, 'logFolder' | 'cacheFolder'>): Promise<Measurement> {
  return withTemporaryFolder(join(tmpdir(), 'neuralrelay-doctor-'), async (scratch) => {
    const measurer = new Measurer({ ...options, logFolder: scratch, cacheFolder: join(scratch, 'cache') });
    return measurer.measureBase(await options.repository.baseSnapshot());
  });
}

/** A linter that arrives during the run has no base, so every old complaint would look new. Only tests are added. */
function detectAgain(root: string, base: Measurement): Check[] {
  return detectChecks(root).filter((check) => runsTests(check) || checkAt(base, check.name) !== undefined);
}

function coverageOf(runs: CheckRun[], files: TestedFile[], base: Earlier): CoverageSummary | null {
  // With a part of the tests, lines that the rest would run would be called untested.
  if (runs.some(({ whole }) => !whole)) return null;
  const suites = runs.filter(({ tests, coverage, check }) => tests !== null || coverage !== null || runsTests(check));
  const rated = runs.find(({ lineRate }) => lineRate !== undefined);
  const before = rated && checkAt(base.measurement, rated.check.name)?.lineRate;
  return summariseCoverage(
    suites.map((run) => ({ ...run, isInput: inputsOf(run.check) })),
    files,
    { before, now: rated?.lineRate },
  );
}
