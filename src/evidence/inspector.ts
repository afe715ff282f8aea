import type { CoverageSummary, Measurement } from '../protocol/evidence.ts';
import type { Check } from '../protocol/plan.ts';
import { passesTests, runsTests } from '../protocol/proof.ts';
import type { FileChange, TreeId } from '../protocol/tree.ts';
import type { Repository } from '../workspace/git/repository.ts';
import { detectChecks } from './checks/detect.ts';
import { readEarlier, textReader } from './compare/earlier.ts';
import type { Earlier } from './compare/history.ts';
import { checkAt, distinct, type Judgement, judge } from './compare/judge.ts';
import { summariseCoverage } from './coverage/changed-lines.ts';
import { addedDependencies } from './dependencies.ts';
import { type CheckRun, detailOf, summaryOf } from './runs/check-run.ts';
import { correctedBase } from './runs/doubtful-base.ts';
import { type Result, runAffected, runBase, runWhole } from './runs/in-place.ts';
import { createScratch, type Scratch } from './runs/scratch.ts';
import { createWorkbench, type Subject, type WorkbenchOptions } from './runs/workbench.ts';
import { findWeakened } from './weakening/weakened.ts';
import { tryWithoutChange } from './weakening/without-change.ts';

export interface InspectorOptions extends WorkbenchOptions {
  /** Null: detect them, and again on each tree, for a first test runner. */
  checks: Check[] | null;
  /** A suite that took longer than this at the base is slow. */
  slowSuiteMs?: number;
}

interface MeasureRequest {
  /** What the working tree holds now. */
  tree: TreeId;
  /** The agents' net change against the base. Other differences are the user's, or were written by a check. */
  work: FileChange[];
  /** The base's measurement, then each accepted stage's, oldest first. */
  earlier: Measurement[];
  /** False lets a slow suite run only its affected files. */
  whole: boolean;
}

/** Runs a project's checks, and says all that they show about a tree. */
export interface Inspector {
  measureBase(tree: TreeId): Promise<Measurement>;
  measure(request: MeasureRequest): Promise<Measurement>;
}

const SLOW_SUITE_MS = 60_000;

export function createInspector(options: InspectorOptions): Inspector {
  const { repository, slowSuiteMs = SLOW_SUITE_MS } = options;
  const { root } = repository;
  const workbench = createWorkbench(options);

  async function runAll(
    checks: readonly Check[],
    tree: TreeId,
    run: (subject: Subject) => Promise<CheckRun>,
  ): Promise<Result[]> {
    const subjects = await Promise.all(checks.map((check) => workbench.subjectOf(check, tree)));
    const results: Result[] = [];
    for (const subject of subjects) results.push({ subject, run: { ...(await run(subject)), check: subject.check } });
    await workbench.finish(results);
    return results;
  }

  async function measureBase(tree: TreeId): Promise<Measurement> {
    const results = await runAll(options.checks ?? detectChecks(root), tree, async (subject) => {
      const run = await runBase(workbench, subject);
      if (passesTests(summaryOf(run))) options.onTestPassed?.(subject.check.name);
      return run;
    });
    const runs = results.map(({ run }) => run);
    return toMeasurement(tree, runs, judge(runs, []), null);
  }

  function measure(request: MeasureRequest): Promise<Measurement> {
    const scratch = createScratch(workbench);
    return measureWith(scratch, request).finally(() => scratch.close());
  }

  async function measureWith(scratch: Scratch, request: MeasureRequest): Promise<Measurement> {
    const { tree, earlier } = request;
    const read = textReader(repository);
    const [base, ...stages] = await readEarlier(repository, request, read);
    if (base === undefined) throw new Error("A measurement needs the base's to compare with.");

    const results = await runAll(options.checks ?? detectAgain(root, base.measurement), tree, (subject) => {
      const isSlow = (checkAt(base.measurement, subject.check.name)?.durationMs ?? 0) > slowSuiteMs;
      return isSlow && !request.whole
        ? runAffected(workbench, subject, earlier)
        : runWhole(workbench, subject, earlier);
    });
    const runs = results.map(({ run }) => run);
    const measurement = await correctedBase(base, results, judge(runs, [base, ...stages]), { workbench, scratch });
    const judgement = judge(runs, [{ ...base, measurement }, ...stages]);
    const observations = [
      ...(await addedDependencies(request.work, read)),
      ...judgement.observations,
      ...(await findWeakened({ tree, results, judgement, repository, read, scratch })),
    ];

    for (const result of results) {
      const tests = judgement.tests.filter(({ check }) => check === result.run.check.name);
      const tried = await tryWithoutChange({
        result,
        tests,
        edits: base.edits,
        last: judgement.pasts.at(-1),
        read,
        scratch,
      });
      for (const [test, passes] of tried.verdicts) test.passesWithoutChange = passes;
      observations.push(...tried.observations);
    }
    return toMeasurement(tree, runs, { ...judgement, observations }, await coverageOf(repository, runs, base));
  }

  return { measureBase, measure };
}

/** A linter that arrives during the run has no base, so every old complaint would look new. Only tests are added. */
function detectAgain(root: string, base: Measurement): Check[] {
  return detectChecks(root).filter((check) => runsTests(check) || checkAt(base, check.name) !== undefined);
}

async function coverageOf(
  repository: Repository,
  runs: readonly CheckRun[],
  base: Earlier,
): Promise<CoverageSummary | null> {
  const reports = runs.map(({ coverage }) => coverage).filter((report) => report !== null);
  // With a part of the tests, lines that the rest would run would be called untested.
  if (reports.length === 0 || runs.some(({ whole }) => !whole)) return null;
  const { source, renames } = base.edits;
  const movedFrom = new Map(source.map(({ path, before }) => [renames.get(path), before]));
  const changes = source
    .filter(({ after }) => after !== null)
    .map((edit) => ({ ...edit, before: edit.before ?? movedFrom.get(edit.path) ?? null }));
  const patches = await repository.patch(changes, { context: 0 });
  const rated = runs.find(({ lineRate }) => lineRate !== undefined);
  const before = rated && checkAt(base.measurement, rated.check.name)?.lineRate;
  return summariseCoverage(
    reports,
    patches.map(({ path, text }) => ({ path, patch: text })),
    { before, now: rated?.lineRate },
  );
}

function toMeasurement(
  tree: TreeId,
  runs: readonly CheckRun[],
  { tests, observations }: Judgement,
  coverage: CoverageSummary | null,
): Measurement {
  return {
    tree,
    whole: runs.every(({ whole }) => whole),
    checks: runs.map(summaryOf),
    coverage,
    tests,
    unloaded: runs.flatMap(({ unloaded }) => unloaded.map(({ file }) => file)),
    observations: distinct(observations),
    details: Object.fromEntries(runs.map((run) => [run.check.name, detailOf(run)])),
  };
}
