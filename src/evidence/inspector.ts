import { type Measurement, testId } from '../protocol/evidence.ts';
import type { Check } from '../protocol/plan.ts';
import type { FileChange, TreeId } from '../protocol/tree.ts';
import { detectChecks } from './checks/detect.ts';
import { readEarlier, textReader } from './compare/earlier.ts';
import { distinct, type Judgement, judge } from './compare/judge.ts';
import { type BenchOptions, createBench } from './runs/bench.ts';
import { type CheckRun, detailOf, failuresIn, summaryOf } from './runs/check-run.ts';
import { settleFailures } from './runs/reruns.ts';

export interface InspectorOptions extends BenchOptions {
  /** Null: detect them, and again on each tree, for a first test runner. */
  checks: Check[] | null;
}

export interface Inspector {
  measureBase(tree: TreeId): Promise<Measurement>;
  measure(request: { tree: TreeId; work: FileChange[]; earlier: Measurement[]; whole: boolean }): Promise<Measurement>;
}

export function createInspector(options: InspectorOptions): Inspector {
  const { repository } = options;
  const bench = createBench(options);
  const measure: Inspector['measure'] = async (request) => {
    const results = [];
    const known = new Set(request.earlier.flatMap((stage) => failuresIn(stage).map(testId)));
    for (const check of options.checks ?? detectChecks(repository.root)) {
      const subject = await bench.subjectOf(check, request.tree);
      const run = await bench.once(subject.state, async () => {
        const first = await bench.perform({ check, doing: check.run });
        const suspects =
          request.earlier.length === 0 ? [] : failuresIn(first).filter((test) => !known.has(testId(test)));
        return settleFailures(first, suspects, (doing, files) => bench.perform({ check, doing, files }));
      });
      results.push({ subject, run });
    }
    await bench.finish(results);
    const runs = results.map(({ run }) => run);
    return toMeasurement(
      request.tree,
      runs,
      judge(runs, await readEarlier(repository, request, textReader(repository))),
    );
  };
  return { measure, measureBase: (tree) => measure({ tree, work: [], earlier: [], whole: true }) };
}

function toMeasurement(tree: TreeId, runs: readonly CheckRun[], { tests, observations }: Judgement): Measurement {
  return {
    tree,
    whole: runs.every(({ whole }) => whole),
    checks: runs.map(summaryOf),
    coverage: null,
    tests,
    unloaded: runs.flatMap(({ unloaded }) => unloaded.map(({ file }) => file)),
    observations: distinct(observations),
    details: Object.fromEntries(runs.map((run) => [run.check.name, detailOf(run)])),
  };
}
