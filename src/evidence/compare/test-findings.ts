import { type MeasuredTest, type Observation, testId } from '../../protocol/evidence.ts';
import { count } from '../../support/text.ts';
import { groupBy, unique } from '../collections.ts';
import type { CheckRun } from '../runs/check-run.ts';
import { declarationOf } from '../sources/declarations.ts';
import type { Edits } from '../sources/edits.ts';
import { type History, isAmong, type Past, wasUnloaded } from './history.ts';

/** Tests that are red, flaky or unable to load. With no past, this is the base, and nothing blocks. */
export function redTests({ tests, pasts }: History, runs: readonly CheckRun[]): Observation[] {
  const red = tests.filter(({ status }) => status === 'failed');
  return [
    ...red.map((test): Observation => {
      const old = test.atBase === 'failed';
      const code = old ? 'test_already_failing' : 'test_newly_failing';
      const message = test.message ?? 'It failed, and gave no reason.';
      return { code, subject: testId(test), message, blocking: !old, files: filesOf(test, pasts[0]?.edits) };
    }),
    ...runs
      .flatMap(({ flaky }) => flaky)
      .map((test): Observation => {
        const message = `It failed once and passed once on the same code. ${test.message ?? ''}`.trim();
        return { code: 'test_flaky', subject: testId(test), message, blocking: false, files: [test.file] };
      }),
    ...runs
      .flatMap(({ unloaded }) => unloaded)
      .map(({ file, message }): Observation => {
        const old = pasts[0] === undefined || isAmong(file, unloadedUnderPresentNames(pasts[0]));
        const told = old ? `It did not load at the base either. ${message}` : message;
        return {
          code: 'test_did_not_load',
          subject: file,
          message: pasts[0] ? told : message,
          blocking: !old,
          files: [file],
        };
      }),
  ];
}

function unloadedUnderPresentNames({ measurement, edits }: Past): string[] {
  return measurement.unloaded.map((file) => edits.renames.get(file) ?? file);
}

export function skippedTests({ tests, pasts }: History): Observation[] {
  const lastRun = new Map<MeasuredTest, { old: MeasuredTest; past: Past }>();
  const known = new Set<MeasuredTest>();
  for (const past of pasts) {
    for (const [old, now] of past.successors) {
      known.add(now);
      if (old.status !== 'skipped') lastRun.set(now, { old, past });
    }
  }
  return tests.flatMap((test): Observation[] => {
    if (test.status !== 'skipped') return [];
    const skipped = (message: string, blocking: boolean, past?: Past): Observation[] => [
      { code: 'test_skipped', subject: testId(test), message, blocking, files: filesBehind(test, past?.edits) },
    ];
    const ran = lastRun.get(test);
    if (ran !== undefined) {
      const message = `It ${ran.old.status} ${when(ran.past, pasts)} and is now skipped.`;
      return skipped(message, !ran.past.changedByOthers.has(test.file), ran.past);
    }
    const written = pasts.slice(1).find((past) => wasUnloaded(test, past) && !wasMarked(test, past.edits));
    if (written !== undefined) return skipped('An earlier stage wrote it to be run, and it is skipped.', true, written);
    return known.has(test) || test.atBase !== null ? [] : skipped('It is new and skipped, so it shows nothing.', false);
  });
}

function wasMarked(test: MeasuredTest, edits: Edits): boolean {
  return declarationOf(test, edits, 'before')?.marks.length !== 0;
}

/**
 * Earlier tests with no result now. `stopped` names the checks that block for another reason: such a check may have
 * ended before it reached a test, so there only a test whose text was taken out is gone.
 */
export function goneTests({ pasts }: History, runs: readonly CheckRun[], stopped: ReadonlySet<string>): Observation[] {
  const unloaded = runs.flatMap((run) => run.unloaded.map(({ file }) => file));
  const gone: Observation[] = [];
  const unreached = new Map<string, MeasuredTest>();
  for (const [position, past] of pasts.entries()) {
    // These are reported under the name that they had last.
    const later = pasts.slice(position + 1).flatMap(({ measurement }) => measurement.tests);
    const renamedLater = new Set(later.flatMap(({ formerly }) => formerly ?? []));
    for (const test of past.measurement.tests) {
      if (past.successors.has(test) || renamedLater.has(testId(test))) continue;
      if (isAmong(past.edits.renames.get(test.file) ?? test.file, unloaded)) continue;
      const removed = wasRemoved(test, past.edits);
      if (stopped.has(test.check) && !removed) unreached.set(testId(test), test);
      else gone.push(goneTest(test, removed, past, when(past, pasts)));
    }
  }
  const notes = [...groupBy(unreached.values(), ({ check }) => check)].map(([check, tests]): Observation => {
    const message = `${count(tests.length, 'earlier test')} gave no result this time.`;
    return { code: 'not_checked', subject: `${check}: tests not reached`, message, blocking: false };
  });
  return [...gone, ...notes];
}

function goneTest(test: MeasuredTest, removed: boolean, past: Past, time: string): Observation {
  const status = test.status === 'skipped' ? 'was skipped' : test.status;
  return {
    code: 'test_gone',
    subject: testId(test),
    message: `It ${status} ${time} and ${removed ? 'has been removed' : 'no longer runs'}.`,
    blocking: test.status !== 'skipped' && !past.changedByOthers.has(test.file),
    files: filesBehind(test, past.edits),
  };
}

function wasRemoved(test: MeasuredTest, edits: Edits): boolean {
  const old = declarationOf(test, edits, 'before');
  const present = edits.tests.flatMap(({ outlines }) => outlines.after.tests);
  return old !== undefined && !present.some(({ title, body }) => title === old.title || body === old.body);
}

function when(past: Past, pasts: readonly Past[]): string {
  return past === pasts[0] ? 'at the base' : 'after an earlier stage';
}

/** The test's file, under each name that it goes by. */
export function filesOf(test: MeasuredTest, edits: Edits | undefined): string[] {
  if (edits === undefined) return [test.file];
  const declared = [declarationOf(test, edits, 'before'), declarationOf(test, edits, 'after')];
  return unique([test.file, edits.renames.get(test.file), ...declared.map((found) => found?.file)]).filter(
    (file) => file !== undefined,
  );
}

/** Its file and, where that was not edited, the edited files that can have stopped it from running. */
function filesBehind(test: MeasuredTest, edits: Edits | undefined): string[] {
  const own = filesOf(test, edits);
  if (edits === undefined || edits.tests.some(({ path }) => own.includes(path))) return own;
  return [...own, ...[...edits.config, ...supportEdits(edits)].map(({ path }) => path)];
}

/** Edits to what tests stand on: the files among theirs that hold no test. */
export function supportEdits(edits: Edits): Edits['tests'] {
  return edits.tests.filter(({ outlines }) => outlines.before.tests.length + outlines.after.tests.length === 0);
}
