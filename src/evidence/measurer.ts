import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { kindOf } from '../project/files.ts';
import { type CoverageSummary, checkAt, type Measurement } from '../protocol/evidence.ts';
import { countMutants } from '../protocol/mutants.ts';
import type { Check } from '../protocol/plan.ts';
import { passesTests, runsTests, suitesOf } from '../protocol/proof.ts';
import type { FileChange, FileRules, TreeId } from '../protocol/tree.ts';
import { withTemporaryFolder } from '../support/folders.ts';
import { markBearings } from './bearing/bearing.ts';
import { readTestedCode, type TestedFile } from './bearing/tested-code.ts';
import { trappedTests } from './bearing/traps.ts';
import { type CheckRun, checkSummaryOf, detailOf } from './checks/check-run.ts';
import { detectChecks } from './checks/detect.ts';
import { summariseCoverage } from './coverage/changed-lines.ts';
import type { Watch } from './coverage/reach.ts';
import { correctedBase } from './doubtful-base.ts';
import { type Earlier, measuredTests, readEarlier, textReader, traceHistory, unloadedIn } from './past/history.ts';
import { askProbes, observeBase } from './probes/all.ts';
import { mutantFindings, tryMutants } from './probes/mutants.ts';
import { readTrees } from './probes/trees.ts';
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
    const runs = await this.cached.runAll(checks ?? detectChecks(repository.root), tree, async (subject) => {
      const run = await runBase(this.cached, subject);
      if (passesTests(checkSummaryOf(run))) onTestPassed?.(subject.check.name);
      return run;
    });
    const tests = runs.flatMap(measuredTests).map((test) => ({ ...test, atBase: test.status }));
    const observations = observeBase({ repository, runs, tests });
    const base = { ...resultsOf(tree, runs), coverage: null, tests, observations, endedAt: Date.now() };
    // A config that names its checks, and no suite among them, has chosen to go without tests.
    if (checks !== null && suitesOf(base.checks, true).length === 0) return base;
    return { ...base, testFiles: findTestFiles(repository.root, (await repository.list(tree)).keys()) };
  }

  async measure(request: MeasureRequest): Promise<Measurement> {
    const { repository, checks, fileRules, mutantsMs, onCheck } = this.options;
    const { tree } = request;
    const read = textReader(repository);
    const [asStored, ...stages] = await readEarlier(repository, { ...request, rules: fileRules }, read);
    if (asStored === undefined) throw new Error("A measurement needs the base's to compare with.");
    const { files, watch } = await readTestedCode(repository, tree, asStored, read);
    const runs = await this.runChecks(request, asStored.measurement, watch);

    // All that follows shares one copy.
    const scratch = createScratch(this.cached, tree);
    try {
      const measurement = await correctedBase(traceHistory(runs, asStored, stages), runs, scratch);
      const history = traceHistory(runs, { ...asStored, measurement }, stages);
      const { base, tests } = history;
      const trees = await readTrees(repository, tree, base, read);
      const context = { ...history, repository, tree, read, trees, runs, scratch, areChecksDetected: checks === null };
      const seen = await askProbes(context);
      const mutation = await tryMutants({ ...context, seen }, mutantsMs, (doing) => onCheck('mutants', doing));
      markBearings(history, runs, files, { trapped: await trappedTests(context, files), mutation });
      const unusual = base.files.filter(({ path, kind }) => kind !== kindOf(path));
      return {
        ...resultsOf(tree, runs),
        coverage: coverageOf(runs, files, asStored),
        ...(unusual.length > 0 && { kinds: Object.fromEntries(unusual.map(({ path, kind }) => [path, kind])) }),
        ...(mutation && { mutants: countMutants(mutation), mutation }),
        tests,
        observations: mutation ? [...seen, ...mutantFindings(mutation)] : seen,
      };
    } finally {
      await scratch.close();
    }
  }

  private runChecks({ tree, earlier, whole }: MeasureRequest, base: Measurement, watch?: Watch): Promise<CheckRun[]> {
    const { repository, checks, slowSuiteMs = SLOW_SUITE_MS } = this.options;
    return this.cached.runAll(checks ?? detectAgain(repository.root, base), tree, (subject) => {
      const isSlow = (checkAt(base, subject.check.name)?.durationMs ?? 0) > slowSuiteMs;
      return (isSlow && !whole ? runAffected : runWhole)(this.cached, { ...subject, watch }, earlier);
    });
  }
}

function resultsOf(tree: TreeId, runs: CheckRun[]): Omit<Measurement, 'coverage' | 'tests' | 'observations'> {
  return {
    tree,
    whole: runs.every(({ whole }) => whole),
    checks: runs.map(checkSummaryOf),
    unloaded: unloadedIn(runs),
    details: Object.fromEntries(runs.map((run) => [run.check.name, detailOf(run)])),
  };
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
