import { type MeasuredTest, type Observation, testId } from '../../protocol/evidence.ts';
import { filesBehind, type Past, wasUnloaded, when } from '../past/history.ts';
import { declarationOf } from '../sources/declarations.ts';
import type { Edits } from '../sources/edits.ts';
import type { ProbeContext } from './probe.ts';

/** Tests that ran before and are skipped now, and new ones that are. */
export function skippedTests({ tests, pasts }: ProbeContext): Observation[] {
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
