// Which thing of before the edits is which thing now.

import { testId } from '../../protocol/evidence.ts';
import { groupBy } from '../../support/collections.ts';
import type { DeclaredTest } from './outline.ts';

export type Side = 'before' | 'after';

/** What two things must share to be one. Undefined where this way of telling does not apply. */
export type Likeness<T> = (item: T, side: Side) => string | undefined;

/** Pairs things one to one, by the first likeness that they share, and in order among equals. */
export function pairUp<T>(before: readonly T[], after: readonly T[], likenesses: readonly Likeness<T>[]): Map<T, T> {
  const pairs = new Map<T, T>();
  const free = new Set(after);
  for (const likeness of likenesses) {
    const waiting = before.filter((item) => !pairs.has(item));
    if (waiting.length === 0) break;
    const candidates = groupBy(free, (item) => likeness(item, 'after') ?? '');
    candidates.delete('');
    for (const item of waiting) {
      const partner = candidates.get(likeness(item, 'before') ?? '')?.shift();
      if (partner === undefined) continue;
      pairs.set(item, partner);
      free.delete(partner);
    }
  }
  return pairs;
}

/** Each earlier test that is still written, with its present text. */
export function pairDeclarations(before: DeclaredTest[], after: DeclaredTest[]): Map<DeclaredTest, DeclaredTest> {
  return pairUp(before, after, [
    ({ file, suites, title, body }) => JSON.stringify([file, suites, title, body]),
    declaredId,
    ({ title, body }) => `${title}\n${body}`,
    ({ body }) => body,
    ({ file, title }) => `${file}\n${title}`,
    ({ suites, title }) => JSON.stringify([suites, title]),
  ]);
}

/** The id that a runner would most likely give it. */
export function declaredId({ file, suites, title }: DeclaredTest): string {
  return testId({ file, name: [...suites, title].join(' > ') });
}
