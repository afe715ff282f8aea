// Where the engine measured what an agent reports, the measurement replaces the report.
import { currentStage, isOfTestsIn, roleOf, workOf } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { idsOf, type MeasuredTest, type Measurement, type Observation, testId } from '../../protocol/evidence.ts';
import type { DevToTest, Handoff, TestToReview } from '../../protocol/handoffs.ts';
import { changeType } from '../../protocol/tree.ts';
import { note } from '../ledger/declarations.ts';

export interface Corrections {
  /** Fields of the handoff, as measured. */
  measured: Record<string, unknown>;
  /** What the agent gave for those fields, where it differs. */
  claimed: Record<string, unknown>;
  observations: Observation[];
}

/** The tests that the current stage added or edited, in this cycle or an earlier one. */
export function ownTests(run: Run, now: Measurement, atStart: Measurement): MeasuredTest[] {
  const stage = currentStage(run);
  const inherited = new Set(atStart.tests.map(testId));
  const earlier = new Set(
    run.stages.filter((other) => other.position === stage.position).flatMap((other) => other.result?.ownTests ?? []),
  );
  const touched = new Set(workOf(run, (other) => other === stage).map((change) => change.path));
  // Tests that appear because their file now loads were written by whoever wrote the file.
  const awakened = (test: MeasuredTest): boolean => atStart.unloaded.includes(test.file) && !touched.has(test.file);
  return now.tests.filter((test) => {
    const ids = idsOf(test);
    const added = touched.size > 0 && !ids.some((id) => inherited.has(id)) && !awakened(test);
    const edited = touched.has(test.file) && test.atBase !== null && test.passesWithoutChange !== undefined;
    return added || edited || ids.some((id) => earlier.has(id));
  });
}

export function correct(
  run: Run,
  handoff: Handoff,
  measurement: Measurement,
  own: readonly MeasuredTest[],
): Corrections {
  const corrections: Corrections = { measured: {}, claimed: {}, observations: [] };
  // Tests in a file that does not load cannot be counted, so the agent's figures stand, unverified.
  const stageFiles = workOf(run, (stage) => stage.position === currentStage(run).position).map((change) => change.path);
  const countable =
    measurement.checks.some((check) => check.counts !== null) &&
    !measurement.unloaded.some((file) => stageFiles.includes(file));
  const counts = countable ? tally(own) : undefined;
  if (handoff.type === 'dev_to_test') {
    correctFiles(run, handoff.fields.files_changed ?? [], corrections);
    if (counts) correctUnitTests(run, handoff.fields.unit_tests_written, counts, corrections);
  }
  if (handoff.type === 'test_to_review') {
    correctSummary(run, handoff.fields.test_summary, { counts, delta: measurement.coverage?.delta }, corrections);
    corrections.observations.push(...sourceEdits(run, measurement));
  }
  return corrections;
}

type Tally = Record<'total' | 'passing' | 'failing' | 'skipped', number>;

function tally(tests: readonly MeasuredTest[]): Tally {
  const having = (status: string): number => tests.filter((test) => test.status === status).length;
  return { total: tests.length, passing: having('passed'), failing: having('failed'), skipped: having('skipped') };
}

function correctFiles(run: Run, listed: DevToTest['files_changed'], into: Corrections): void {
  const stage = currentStage(run);
  const work = workOf(run);
  const own = new Set(workOf(run, (other) => other === stage).map(({ path }) => path));
  const earlier = run.stages.flatMap(
    (other) => (other.result?.handoff.files_changed ?? []) as DevToTest['files_changed'],
  );
  const summaries = new Map([...earlier, ...listed].map((file) => [file.path, file.summary]));
  const author = (path: string): string | undefined =>
    run.stages[run.edits.findLast((edit) => edit.changes.some((change) => change.path === path))?.stage ?? -1]?.name;

  const files = work.map((change) => ({
    path: change.path,
    change_type: changeType(change),
    summary: summaries.get(change.path) ?? `Changed by the ${author(change.path)} stage.`,
  }));
  const unreported = files.filter(
    (file) => own.has(file.path) && !summaries.has(file.path) && !mayBeUsers(run, file.path),
  );
  const unchanged = listed.filter((file) => !own.has(file.path) && !files.some(({ path }) => path === file.path));
  const mistyped = listed.some((file) =>
    files.some((real) => real.path === file.path && real.change_type !== file.change_type),
  );

  into.measured.files_changed = files;
  if (unreported.length > 0 || unchanged.length > 0 || mistyped) into.claimed.files_changed = listed;
  into.observations.push(
    ...unreported.map((file) =>
      note('file_unreported', file.path, `${stage.name} ${file.change_type} it and did not say so.`),
    ),
    ...unchanged.map((file) =>
      note('claim_contradicted', file.path, `${stage.name} lists it as ${file.change_type}, but git shows no change.`),
    ),
  );
}

function correctUnitTests(
  run: Run,
  given: DevToTest['unit_tests_written'] | undefined,
  counts: Tally,
  into: Corrections,
): void {
  into.measured.unit_tests_written = { files: [], summary: '', ...given, count: counts.total, passing: counts.passing };
  if (given === undefined || (given.count === counts.total && given.passing === counts.passing)) return;
  into.claimed.unit_tests_written = { count: given.count, passing: given.passing };
  into.observations.push(...overstated(run, { total: given.count, passing: given.passing }, counts));
}

function correctSummary(
  run: Run,
  given: TestToReview['test_summary'] | undefined,
  { counts, delta }: { counts?: Tally; delta?: string },
  into: Corrections,
): void {
  const summary = { ...given, ...counts, coverage_delta: delta ?? 'Not measured.' };
  into.measured.test_summary = summary;
  if (given === undefined) return;
  // Words in place of a coverage figure, such as "unknown", claim nothing.
  const figures = Object.entries(given).filter(([, value]) => /\d/.test(String(value)));
  const differing = figures.filter(([name, value]) => summary[name as keyof typeof summary] !== value);
  if (differing.length > 0) into.claimed.test_summary = Object.fromEntries(differing);
  if (counts) into.observations.push(...overstated(run, given, counts));
}

/** Counting fewer is no false claim: a parametrised test is one to its author and many to the runner. */
function overstated(run: Run, given: Pick<Tally, 'total' | 'passing'>, counts: Tally): Observation[] {
  const hidesRed = counts.failing > 0 && given.total > 0 && given.passing >= given.total;
  if (given.passing <= counts.passing && !hidesRed) return [];
  const { name } = currentStage(run);
  const message = `It reported ${given.passing} of ${given.total} own tests passing. The engine saw ${counts.passing} of ${counts.total}.`;
  return [note('claim_contradicted', `${name} test counts`, message)];
}

/** Such a file has a finding of its own, which blames nobody. */
function mayBeUsers({ trail, worktree }: Run, path: string): boolean {
  const edits = trail.filter((change) => change.path === path && change.by === 'agent');
  return worktree === null && edits.every(({ inDoubt, before }) => inDoubt && before !== null);
}

function sourceEdits(run: Run, measurement: Measurement): Observation[] {
  const stage = currentStage(run);
  if (roleOf(run, stage) === 'auditor') return [];
  const holdsTests = new Set(measurement.tests.map((test) => test.file));
  return workOf(run, (other) => other === stage)
    .filter(({ path }) => !isOfTestsIn(run, path) && !holdsTests.has(path) && !mayBeUsers(run, path))
    .map(({ path }) => note('source_changed_by_tester', path, `${stage.name} changed it, and it is not a test file.`));
}
