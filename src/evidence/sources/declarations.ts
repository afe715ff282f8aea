import { posix } from 'node:path';
import { isCode } from '../../project/files.ts';
import { nameParts, type TestResult, testId } from '../../protocol/evidence.ts';
import type { Edits } from './edits.ts';
import type { DeclaredTest } from './outline.ts';
import type { Side } from './pairs.ts';

/** Each result is looked up many times, and a look-up reads every test of its file. */
const lookedUp = new WeakMap<Edits, Map<string, DeclaredTest | undefined>>();

/** Whether a runner that says `reported` can mean this file. A JUnit report may name only a class or a module. */
export function mayBeIn(reported: string, path: string): boolean {
  return reported === path || (!isCode(reported) && reported.split(/[./:$]/).includes(posix.parse(path).name));
}

/** The text of a result's test, on one side of the edits. Undefined where its file was not edited. */
export function declarationOf(result: TestResult, edits: Edits, side: Side): DeclaredTest | undefined {
  const known = lookedUp.get(edits) ?? new Map<string, DeclaredTest | undefined>();
  lookedUp.set(edits, known);
  const key = `${side} ${testId(result)}`;
  if (!known.has(key)) {
    const own = edits.tests.find(({ path }) => path === result.file);
    const candidates =
      own?.outlines[side].tests ??
      edits.tests.filter(({ path }) => mayBeIn(result.file, path)).flatMap(({ outlines }) => outlines[side].tests);
    known.set(key, bestFits(candidates, result)[0]);
  }
  return known.get(key);
}

/** Whether a test, with the helpers and values of its own file, says what it said before the edits. */
export function isAsWritten(old: TestResult, now: TestResult, edits: Edits): boolean {
  return declarationOf(old, edits, 'before')?.meaning === declarationOf(now, edits, 'after')?.meaning;
}

type Titled = Pick<DeclaredTest, 'title' | 'pattern' | 'suites'>;

/** Which of these gave the result: several, where nothing tells them apart. A case or a subtest belongs to its test. */
export function bestFits<Test extends Titled>(declared: readonly Test[], result: TestResult): Test[] {
  const steps = nameParts(result.name);
  const words = new Set([...steps, ...result.name.replace(/[[(].*/s, '').split(/ > |::|[/.#]/)]);
  const fit = (test: Test): number => {
    if (test.title === result.title) return 4;
    if (test.pattern?.test(result.title)) return test.pattern.test('') ? 1 : 3;
    return words.has(test.title) ? 2 : 0;
  };
  const score = (test: Test): number =>
    fit(test) + test.suites.reduce((sum, suite) => sum + (result.name.includes(suite) ? 0.1 : -0.1), 0);
  const fitting = declared.filter((test) => fit(test) > 0);
  const best = Math.max(...fitting.map(score));
  return fitting.filter((test) => score(test) === best);
}

/** One file that does not compile takes others with it: in Go its folder's, and in Rust all. */
export function isAmong(file: string, unloaded: readonly string[]): boolean {
  const unit = (path: string): string => path.replace(/[^/]*\.go$/, '.go').replace(/.*\.rs$/, '.rs');
  return unloaded.some((other) => unit(other) === unit(file) || mayBeIn(other, file));
}
