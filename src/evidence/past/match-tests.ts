import { type MeasuredTest, type TestResult, testId } from '../../protocol/evidence.ts';
import { declarationOf } from '../sources/declarations.ts';
import { type Edits, pathsOf } from '../sources/edits.ts';
import type { DeclaredTest } from '../sources/outline.ts';
import { type Likeness, pairUp, type Side } from '../sources/pairs.ts';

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

/** The passing tests that are new, by default since the base, or whose text these edits changed, as `by` takes it. */
export function newOrEdited(
  tests: readonly MeasuredTest[],
  edits: Edits,
  isNew = ({ atBase }: MeasuredTest): boolean => atBase === null,
  by: 'meaning' | 'written' = 'meaning',
): MeasuredTest[] {
  return tests.filter((test) => {
    if (test.status !== 'passed') return false;
    const declared = declarationOf(test, edits, 'after');
    return isNew(test) || (declared !== undefined && edits.earlierText.get(declared)?.[by] !== declared[by]);
  });
}
