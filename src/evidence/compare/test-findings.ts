import { type MeasuredTest, type Observation, testId } from '../../protocol/evidence.ts';
import { unique } from '../collections.ts';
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

export function when(past: Past, pasts: readonly Past[]): string {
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
export function filesBehind(test: MeasuredTest, edits: Edits | undefined): string[] {
  const own = filesOf(test, edits);
  if (edits === undefined || edits.tests.some(({ path }) => own.includes(path))) return own;
  return [...own, ...[...edits.config, ...supportEdits(edits)].map(({ path }) => path)];
}

/** Edits to what tests stand on: the files among theirs that hold no test. */
export function supportEdits(edits: Edits): Edits['tests'] {
  return edits.tests.filter(({ outlines }) => outlines.before.tests.length + outlines.after.tests.length === 0);
}
