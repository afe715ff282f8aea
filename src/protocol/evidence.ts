import type { MutantCounts, MutationReport } from './mutants.ts';
import type { Check } from './plan.ts';
import type { FileKind, TreeId } from './tree.ts';

export type FindingCode =
  | 'test_newly_failing'
  | 'test_did_not_load'
  | 'test_already_failing'
  | 'test_flaky'
  | 'test_skipped'
  | 'test_gone'
  | 'test_not_run'
  | 'test_never_run'
  | 'tests_not_mended'
  | 'test_expectation_changed'
  | 'test_passes_without_change'
  | 'mutant_survived'
  | 'check_changed'
  | 'check_failed'
  | 'base_in_doubt'
  | 'claim_contradicted'
  | 'file_unreported'
  | 'source_changed_by_tester'
  | 'tree_changed'
  | 'overwritten'
  | 'dependency_added'
  | 'secret_added'
  | 'file_not_delivered'
  | 'lockfile_stale'
  | 'import_broken'
  | 'build_broken'
  | 'scratch_file'
  | 'code_unused'
  | 'error_silenced'
  | 'not_checked'
  | 'handoff_invalid'
  | 'stage_cut_short';

/** Something that the engine saw. `code` and `subject` together identify it from one tree to the next. */
export interface Observation {
  code: FindingCode;
  /** A test's id, a path, or a check's name. */
  subject: string;
  /** Where the subject is or ends in a path, the line in it. It is no part of the identity, since lines move. */
  line?: number;
  /** A sentence or two that an agent can act on: for a red test its failure message, never the log. */
  message: string;
  blocking: boolean;
  /** The files by which `test_changes` can declare it: the test's file, or the config file that narrowed a check. */
  files?: string[];
  /** Differs when the same test is changed again, so that an accepted change does not cover the next one. */
  fingerprint?: string;
  /** Set for a given change, where there is one. */
  place?: SourceLine;
}

export interface SourceLine {
  path: string;
  line?: number;
}

/** The subject as it is shown: "src/a.js:12". */
export function placeOf({ subject, line }: Observation): string {
  return line === undefined ? subject : `${subject}:${line}`;
}

export type TestStatus = 'passed' | 'failed' | 'skipped';

export interface TestResult {
  /** From the project's root, with forward slashes. Where a runner gives no file, its package or class. */
  file: string;
  /** The enclosing suites and the title, joined by " > ". Unique in its file. */
  name: string;
  title: string;
  status: TestStatus;
  /** Why it failed, in a few lines. */
  message?: string;
  /** It is no test, but stands for a failure outside of any, such as a hook's. So it is listed only while it fails. */
  isFault?: true;
}

export interface MeasuredTest extends TestResult {
  check: string;
  /** Null for a test that the base did not have, under this name or an earlier one. */
  atBase: TestStatus | null;
  /** Its ids in earlier measurements, where it was renamed or moved. */
  formerly?: string[];
  /** Set for new and edited tests, where they could be run without the change to the source. */
  passesWithoutChange?: boolean;
  /** Set where it ran without the change and failed, and not for want of a name that the change adds. */
  noticesChange?: true;
  /** Set for a test that passed, where it is known. */
  bearing?: Bearing;
  /** Set for a red test, where it is known. */
  origin?: Origin;
  /** The changed lines that it was seen to run, by file, as "3-5,9". There may be thousands of tests, so it is short. */
  linesRun?: Record<string, string>;
}

/** Each line that any of these tests ran, once. */
export function linesRunBy(tests: readonly MeasuredTest[]): Required<SourceLine>[] {
  const lines = new Map<string, Required<SourceLine>>();
  for (const [path, ranges] of tests.flatMap(({ linesRun = {} }) => Object.entries(linesRun)))
    for (const [start = 1, end = start] of ranges.split(',').map((range) => range.split('-').map(Number)))
      for (let line = start; line <= end; line++) lines.set(`${line} ${path}`, { path, line });
  return [...lines.values()].toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
}

/** On the base's source a red test passes, fails too, or lacks what the change adds. */
export type Origin = 'regression' | 'old' | 'new';

/** What a passing test has to do with the change; or, where only tests were written, with the project's code. */
export type Bearing = 'runs_it' | 'misses_it' | 'asserts_nothing';

export function testId(test: Pick<TestResult, 'file' | 'name'>): string {
  return `${test.file}::${test.name}`;
}

/** Its id, and those that it had before. */
export function idsOf(test: MeasuredTest): string[] {
  return [testId(test), ...(test.formerly ?? [])];
}

/** The suites and the title in a test's name. The parameters in `test_age[11 > 10]` stay with their title. */
export function nameParts(name: string): string[] {
  const start = name.endsWith(']') ? name.search(/(?<=\w)\[/) : -1;
  if (start < 0) return name.split(' > ');
  const parts = name.slice(0, start).split(' > ');
  return parts.with(-1, `${parts.at(-1)}${name.slice(start)}`);
}

export type CheckOutcome = 'passed' | 'failed' | 'no_tests' | 'timed_out' | 'cannot_start';

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

export interface CheckSummary {
  check: Check;
  outcome: CheckOutcome;
  /** Null where the results are not itemised, test by test. */
  counts: TestCounts | null;
  durationMs: number;
  /** Why it could not start, was stopped, or failed before any of its tests ran. */
  detail?: string;
  /** The file name of its output, in the log folder. */
  log?: string;
  /** The end of its output, where no test passed. */
  lastLines?: string;
}

export interface LineRange {
  start: number;
  end: number;
}

export interface CoverageSummary {
  /** For people: "81.2% to 84.0% of lines; 14 of 16 changed lines ran". */
  delta: string;
  /** Changed lines that no test ran. */
  uncovered: { path: string; lines: LineRange[] }[];
  /** Those that no test was seen to run, where one may have: in a child process, a build or a runner out of sight. */
  unseen?: { path: string; lines: LineRange[] }[];
}

/** What the checks showed on one tree, less the list of tests. Small enough for the journal. */
export interface MeasurementSummary {
  tree: TreeId;
  /** False where only the affected files of a slow suite were run, and the other results were carried over. */
  whole: boolean;
  checks: CheckSummary[];
  coverage: CoverageSummary | null;
  /** For a base: a few of the files that hold the project's tests, whether or not any ran. */
  testFiles?: string[];
  /** The changed files that are not what their paths say. */
  kinds?: Record<string, FileKind>;
  mutants?: MutantCounts;
  /** Set where all of it is an earlier run's, to when that was. */
  reusedFrom?: string;
}

/** One complaint in a check's output. */
export interface Diagnostic {
  /** Empty where the output names none. */
  file: string;
  /** What it says, less all that moves when other code does: line numbers, timings, scratch paths. */
  text: string;
  line?: number;
  warning?: boolean;
}

/** What a later comparison needs to know of one check, beyond its summary. */
export interface CheckDetail {
  exitCode: number | null;
  unloaded: { file: string; message: string }[];
  /** Why the list of tests may lack some. */
  incomplete?: string;
  /** Empty where the check passed. */
  diagnostics: Diagnostic[];
  /** How many errors the tool counted, where it printed only some of them. */
  errorsInAll?: number;
  /** The share of lines that ran, from 0 to 1. */
  lineRate?: number;
  /** The project measures its coverage by the means that tracing needs, so the two cannot share a run. */
  takesCoverage?: boolean;
  /** True where the result is an earlier run's, from the cache. */
  reused?: boolean;
}

export interface Measurement extends MeasurementSummary {
  tests: MeasuredTest[];
  /** Test files that did not load, so that their tests are unknown. */
  unloaded: string[];
  /** All that holds on this tree, not only what is new since the last measurement. */
  observations: Observation[];
  /** For a base, in epoch milliseconds. An ignored file that is older was not made by the run's agents. */
  endedAt?: number;
  /** By the check's name. */
  details?: Record<string, CheckDetail>;
  /** Only for a change on which no test or check newly fails. */
  mutation?: MutationReport;
}

/** One check in one measurement. */
export type MeasuredCheck = CheckSummary & CheckDetail;

export function checkAt({ checks, details }: Measurement, name: string): MeasuredCheck | undefined {
  const summary = checks.find(({ check }) => check.name === name);
  return summary && { exitCode: null, unloaded: [], diagnostics: [], ...details?.[name], ...summary };
}
