// Did the change break what a red test asks for, or was that broken before? Only running it on the base can tell.
import { type MeasuredTest, type Observation, type Origin, testId } from '../../protocol/evidence.ts';
import { groupBy } from '../../support/collections.ts';
import { count } from '../../support/text.ts';
import { type CheckRun, failuresIn } from '../checks/check-run.ts';
import { filesOf, passedIn } from '../runs/reruns.ts';
import { findLeak, type ScratchRun, UNCHANGED, whyUnmade } from '../runs/scratch.ts';
import { declarationOf, isAmong, isAsWritten, mayBeIn } from '../sources/declarations.ts';
import { type Edits, pathsOf } from '../sources/edits.ts';
import { missingCodeOf, missingName, type TestFailure } from '../sources/missing-code.ts';
import { withoutTests } from '../sources/without-tests.ts';
import type { CheckContext } from './probe.ts';
import { hurried, onEarlierSource } from './without-change.ts';

/** Each costs a run. The rest stay unknown, which blocks. */
const MOST_TRIED_ALONE = 6;

/** Sets the `origin` of each red test, where it can be told. */
export async function origins(context: CheckContext): Promise<Observation[]> {
  const { edits } = context.base;
  const red = context.tests.filter(({ status }) => status === 'failed');
  for (const test of red) test.origin = originByHistory(test, edits);
  const unknown = red.filter(({ origin }) => origin === undefined);
  if (unknown.length > 0 && edits.source.length > 0) await tryOnBase(unknown, context);
  return [];
}

function originByHistory(test: MeasuredTest, edits: Edits): Origin | undefined {
  if (isAsWritten(test, test, edits) && test.atBase === 'passed') return 'regression';
  return test.atBase === 'failed' || edits.source.length + edits.config.length === 0 ? 'old' : undefined;
}

async function tryOnBase(red: readonly MeasuredTest[], context: CheckContext): Promise<void> {
  const doing = `running ${count(red.length, 'red test')} on the base`;
  const together = await onEarlierSource(red, context, { doing });
  for (const test of red) test.origin = await originIn(together, test, context, false);
  // One test that needs what the change adds keeps its whole file or package from loading there.
  const unreached = red.filter((test) => test.origin === undefined && resultIn(together, test) === undefined);
  const groups = groupBy(unreached, (test) => declarationOf(test, context.base.edits, 'after')?.meaning ?? '');
  for (const group of [...groups.values()].slice(0, MOST_TRIED_ALONE)) {
    const alone = await onEarlierSource(group, context, { doing, replace: await withoutOthers(group, context) });
    for (const test of group) test.origin = await originIn(alone, test, context, true);
  }
}

async function originIn(
  trial: CheckRun,
  test: MeasuredTest,
  context: CheckContext,
  isAlone: boolean,
): Promise<Origin | undefined> {
  const { base, read, scratch } = context;
  const { edits } = base;
  if (passedIn(trial, [test]).length > 0) return 'regression';
  if (whyUnmade(trial) ?? findLeak(trial, pathsOf(edits.source), await scratch.ignored())) return undefined;
  if (edits.source.some(({ path, before }) => path === test.file && before === null)) return 'new';
  const own = resultIn(trial, test);
  const failure = own ?? trial.unloaded.find(({ file }) => isAmong(test.file, [file]));
  if (failure && (await missingCodeOf(edits.source, read)(failure))) {
    const name = missingName(failure);
    const needsIt = name === undefined ? isAlone : declarationOf(test, edits, 'after')?.words.includes(name);
    return own || needsIt ? 'new' : undefined;
  }
  if (own === undefined) return undefined;
  if (failsAlike(own, test)) return 'old';
  // It may fail there only for being in a copy. Then it does so with today's source too.
  const control = await scratch.run(hurried(context.run), { ...UNCHANGED, files: filesOf([test]) });
  // Else it fails there in another way, as for an option that is not yet known, and this failure is the change's own.
  return failsAlike(resultIn(control, test), test) ? 'new' : undefined;
}

function resultIn(trial: CheckRun, test: MeasuredTest): TestFailure | undefined {
  return failuresIn(trial).find((other) => testId(other) === testId(test));
}

/** Leaves aside addresses, paths, times and lines, which move when a file is run without its other tests. */
function failsAlike(a: TestFailure | undefined, b: TestFailure): boolean {
  const gist = ({ message = '' }: TestFailure): string =>
    message.replace(/0x\w+|\S*[/\\]\S*|\S+\.[a-z]+(:\d+)+|[\d.]+m?s\b/g, '');
  return a !== undefined && gist(a) === gist(b);
}

/** The edited test files, with none of the new tests but these. */
async function withoutOthers(
  wanted: readonly MeasuredTest[],
  { base: { edits }, tests, read }: CheckContext,
): Promise<ScratchRun['replace']> {
  const replace: NonNullable<ScratchRun['replace']> = [];
  for (const { path, before, after } of edits.tests) {
    const own = tests.filter(({ file }) => mayBeIn(file, path));
    const unwanted = own.filter((test) => test.atBase === null && !wanted.includes(test));
    const mixed = edits.source.find((edit) => edit.path === path)?.earlierSource;
    if (unwanted.length === 0 || mixed === null) continue;
    const file = {
      path,
      text: typeof mixed === 'string' ? mixed : await read(after),
      earlier: before && (await read(before)),
    };
    const { text } = await withoutTests(file, { unwanted, kept: own.filter((test) => !unwanted.includes(test)) });
    replace.push({ path, content: text });
  }
  return replace;
}
