// What has a passing test to do with the change? Only one that runs it can verify a claim.
import { rangesOf, spelledRange } from '../../project/hunks.ts';
import { type Bearing, type MeasuredTest, testId } from '../../protocol/evidence.ts';
import type { MutationReport } from '../../protocol/mutants.ts';
import { groupBy } from '../../support/collections.ts';
import type { CheckRun } from '../checks/check-run.ts';
import { reachOfTests, type TestReach } from '../coverage/reach.ts';
import type { TestHistory } from '../past/history.ts';
import { testsOf } from '../probes/probe.ts';
import { declarationOf, isAsWritten } from '../sources/declarations.ts';
import type { DeclaredTest } from '../sources/outline.ts';
import type { TestedFile } from './tested-code.ts';

const READS_TEXT = /^(readFile(Sync)?|ReadFile|read_text|read_to_string|include_str|open|getsource|raw)$/;
const STANDS_IN = /^(mock|Mock|spyOn|stub|patch|monkeypatch|typeof|hasattr)$/;

/** All that is known of one passing test. */
interface TestFacts {
  reach: TestReach;
  /** Its text, where the change wrote or edited its file. */
  declared?: DeclaredTest;
  /** As it is now, it ran on earlier source and failed. */
  hasFailed: boolean;
  /** It failed where a changed statement was made to throw, or on a mutant. */
  wasTrapped: boolean;
  hasKilled: boolean;
}

/** Names in the code under test. `values` are those of files that were loaded. */
interface CodeFacts {
  functions: ReadonlySet<string>;
  values: ReadonlySet<string>;
  /** The names of its files, without folder or ending. */
  files: ReadonlySet<string>;
}

/** Undefined where it cannot be told. */
function bearingOf(
  { passesWithoutChange }: MeasuredTest,
  { reach, declared, hasFailed, wasTrapped, hasKilled }: TestFacts,
  code: CodeFacts,
): Bearing | undefined {
  const { assertions = 1, calls = [], uses = [], words = [] } = declared ?? {};
  // Any other call may be to a helper that asserts. To have failed once is to assert that nothing is thrown.
  if (assertions === 0 && !hasFailed && calls.every((call) => code.functions.has(call))) return 'asserts_nothing';
  if (wasTrapped || reach.ran.some(({ inFunction }) => inFunction)) return 'runs_it';

  const otherwise = reach.isWhole ? 'misses_it' : undefined;
  const readsSource =
    words.some((word) => READS_TEXT.test(word)) &&
    words.some((word) => code.files.has(word) || code.functions.has(word));
  // It names a changed function and did not run it, so it has a mock or a copy, or asks only that the function exists.
  const standsIn =
    (reach.isWhole || words.some((word) => STANDS_IN.test(word))) && words.some((word) => code.functions.has(word));
  if (readsSource || standsIn) return otherwise;

  // Constants, data and config run no line in a test, and a child process runs its lines out of sight.
  const needsValue = passesWithoutChange === false && uses.some((name) => code.values.has(name));
  return hasKilled || needsValue || (hasFailed && !passesWithoutChange) ? 'runs_it' : otherwise;
}

function linesOf({ ran }: TestReach): MeasuredTest['linesRun'] {
  const files = [...groupBy(ran, ({ path }) => path)].flatMap(([path, points]) => {
    const ranges = rangesOf(points.flatMap(({ lines }) => lines));
    return ranges.length === 0 ? [] : [[path, ranges.map(spelledRange).join(',')] as const];
  });
  return files.length > 0 ? Object.fromEntries(files) : undefined;
}

/** Sets the lines that each test ran, and the `bearing` of each that passed. */
export function markBearings(
  { tests, base, pasts }: TestHistory,
  runs: readonly CheckRun[],
  files: readonly TestedFile[],
  { trapped, mutation }: { trapped: readonly MeasuredTest[]; mutation?: MutationReport },
): void {
  const loaded = new Set(
    runs.flatMap(({ reach }) => reach?.stretches.flatMap(({ ran }) => ran.map((index) => reach.points[index]?.path))),
  );
  const code: CodeFacts = {
    functions: new Set(files.flatMap(({ functions }) => functions)),
    values: new Set(files.flatMap(({ path, values }) => (loaded.has(path) ? values : []))),
    files: new Set(files.map(({ path }) => path.replace(/^.*\/|\.[^/]*$/g, ''))),
  };
  const turnedGreen = new Set(
    pasts.flatMap(({ successors, edits }) =>
      [...successors].flatMap(([old, test]) =>
        old.status === 'failed' && edits.source.length > 0 && isAsWritten(old, test, edits) ? test : [],
      ),
    ),
  );
  const killers = new Set(mutation?.mutants.map(({ killedBy }) => killedBy));
  const earlier = new Map([...(pasts.at(-1)?.successors ?? [])].map(([old, test]) => [test, old.bearing]));

  for (const run of runs) {
    const reachOf = reachOfTests(run.reach);
    for (const test of testsOf(run, { tests })) {
      const reach = reachOf(test);
      test.linesRun = linesOf(reach);
      if (test.status !== 'passed') continue;
      const declared = declarationOf(test, base.edits, 'after');
      const hasFailed = test.noticesChange ?? turnedGreen.has(test);
      const [wasTrapped, hasKilled] = [trapped.includes(test), killers.has(testId(test))];
      const bearing = bearingOf(test, { reach, declared, hasFailed, wasTrapped, hasKilled }, code);
      // A test of a slow suite that was not run again has its result, and this, from the last time.
      test.bearing = bearing ?? (run.whole ? undefined : earlier.get(test));
    }
  }
}
