// What the user may take to be done, or to be as it was, and is not.
import { leftOutOfScope } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { count, oneLine } from '../support/text.ts';
import { list, section, someOf } from './layout/compose.ts';
import type { Document, Item } from './layout/document.ts';

/** `most` limits each list, for a screen. */
export function scopeSections(run: Run, most = Number.POSITIVE_INFINITY): Document {
  const unasked = leftOutOfScope(run).map((text) => ({ text: oneLine(text, 400) }));
  const meant = run.claims.flatMap(({ id, text, status, askedFor }) =>
    status === 'pass' && askedFor !== undefined
      ? { text: `${id} ${oneLine(text, 400)}`, notes: [`For your words: "${oneLine(askedFor, 200)}"`] }
      : [],
  );
  return [
    ...section('Left out of scope', list(someOf(unasked, most))),
    ...section('Behaves differently now, on purpose', list(someOf(meant, most))),
  ];
}

export function leftOutItems(run: Run): Item[] {
  const bugsIn = (file: string): string[] =>
    run.claims.flatMap(({ id, status, twin, reproduction }) =>
      reproduction?.file === file && !twin ? `${id}${status === 'pass' ? ' (since settled)' : ''}` : [],
    );
  return run.trimming.leftOut.map(({ as, tests, file }) => ({
    text:
      as === 'surplus'
        ? `Left out ${count(tests.length, 'passing test')} of the tester's that proved nothing more.`
        : `Left out ${count(tests.length, 'red test')} of ${bugsIn(file).join(', ') || 'what does not block'}, to keep your suite green.`,
    notes: [
      `To have ${tests.length === 1 ? 'it' : 'them'}: git apply ${run.plan.settings.handoffDir}/${run.id}/${file}`,
    ],
  }));
}
