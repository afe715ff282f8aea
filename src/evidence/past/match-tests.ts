import { type MeasuredTest, type TestResult, testId } from '../../protocol/evidence.ts';
import { groupBy } from '../../support/collections.ts';
import { declarationOf, type Side } from '../sources/declarations.ts';
import { type Edits, pathsOf } from '../sources/edits.ts';
import type { DeclaredTest } from '../sources/outline.ts';

/** What two things must share to be one. Undefined where this way of telling does not apply. */
type Likeness<T> = (item: T, side: Side) => string | undefined;

/** Pairs things one to one, by the first likeness that they share, and in order among equals. */
function pairUp<T>(before: readonly T[], after: readonly T[], likenesses: readonly Likeness<T>[]): Map<T, T> {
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

/**
 * Each earlier test that still exists, with what it is now. A pairing may be generous, because the earlier text of an
 * edited test is run on the new code anyway. `later` leads from an id to the present one, by way of the stages between.
 */
export function matchTests(
  before: readonly MeasuredTest[],
  after: readonly MeasuredTest[],
  edits: Edits,
  later: ReadonlyMap<string, string> = new Map(),
): Map<MeasuredTest, MeasuredTest> {
  const file = (test: TestResult, side: Side): string =>
    (side === 'before' && edits.renames.get(test.file)) || test.file;
  const wasEdited = new Set(pathsOf(edits.tests));
  const byDeclaration =
    (key: (declared: DeclaredTest, test: TestResult, side: Side) => unknown[]): Likeness<MeasuredTest> =>
    (test, side) => {
      const declared = declarationOf(test, edits, side);
      return declared && JSON.stringify(key(declared, test, side));
    };
  return pairUp(before, after, [
    (test) => `${test.check}\n${testId(test)}`,
    (test, side) => `${test.check}\n${(side === 'before' && later.get(testId(test))) || testId(test)}`,
    // The file was renamed, or another check runs it.
    (test, side) => `${file(test, side)}\n${test.name}`,
    // Moved, or its suite was renamed.
    byDeclaration(({ body }, test) => [body, test.title]),
    // Renamed: first the cases of a table that kept their own names.
    byDeclaration(({ body, title }, test) => [body, test.name.split(title).at(-1)]),
    byDeclaration(({ body }) => [body]),
    // Moved and edited, or a table whose cases changed.
    byDeclaration((_, test) => [test.name]),
    byDeclaration(({ title }, test, side) => [file(test, side), title]),
    // The same text gives other names: they hold a time, a port, or something from the source.
    (test, side) =>
      wasEdited.has(test.file) && declarationOf(test, edits, side)
        ? undefined
        : `${file(test, side)}\n${shape(test.name)}`,
    (test) => (wasEdited.has(test.file) ? undefined : `${test.check}\n${test.file}\n${stem(test)}`),
  ]);
}

function shape(name: string): string {
  return name.replace(/\[.*\]$/s, '[]').replace(/\w*\d\w*/g, 'N');
}

/** What the cases of one table have in common: their suite, or else their first word. */
function stem({ name, title }: TestResult): string {
  return name === title ? (title.split(/[\s/[]/)[0] ?? '') : name.slice(0, -title.length);
}

/** Each earlier test in the edited files that is still written there, with its present text. */
export function pairDeclarations(edits: Edits): Map<DeclaredTest, DeclaredTest> {
  const before = edits.tests.flatMap(({ outlines }) => outlines.before.tests);
  const after = edits.tests.flatMap(({ outlines }) => outlines.after.tests);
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

/** The passing tests that are new, by default since the base, or whose text these edits changed, as `by` takes it. */
export function newOrEdited(
  tests: readonly MeasuredTest[],
  edits: Edits,
  isNew = ({ atBase }: MeasuredTest): boolean => atBase === null,
  by: 'meaning' | 'written' = 'meaning',
): MeasuredTest[] {
  const unchanged = new Set(
    [...pairDeclarations(edits)].filter(([old, now]) => old[by] === now[by]).map(([, now]) => now),
  );
  return tests.filter((test) => {
    if (test.status !== 'passed') return false;
    const declared = declarationOf(test, edits, 'after');
    return isNew(test) || (declared !== undefined && !unchanged.has(declared));
  });
}
