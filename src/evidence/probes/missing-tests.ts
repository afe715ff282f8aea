// Tests that have no result now: those that are gone, and those that the check did not get to.

import { posix } from 'node:path';
import { importersOf } from '../../project/modules/importers.ts';
import { type MeasuredTest, type Observation, testId } from '../../protocol/evidence.ts';
import { groupBy } from '../../support/collections.ts';
import { count, listSome } from '../../support/text.ts';
import type { CheckRun } from '../checks/check-run.ts';
import { filesBehind, type Past, unloadedIn, when } from '../past/history.ts';
import { filesOf } from '../runs/reruns.ts';
import { declarationOf, isAmong } from '../sources/declarations.ts';
import { changesWhatRuns, type Edits } from '../sources/edits.ts';
import type { ProbeContext } from './probe.ts';
import type { Trees } from './trees.ts';

export async function missingTests(context: ProbeContext): Promise<Observation[]> {
  const { base, pasts, runs } = context;
  const stopped = stoppedChecks(context);
  const unloaded = unloadedIn(runs);
  const gone: Observation[] = [];
  const notRun = new Map<string, MeasuredTest>();
  for (const [position, past] of pasts.entries()) {
    // These are reported under the name that they had last.
    const later = pasts.slice(position + 1).flatMap(({ measurement }) => measurement.tests);
    const renamedLater = new Set(later.flatMap(({ formerly }) => formerly ?? []));
    for (const test of past.measurement.tests) {
      if (test.isFault || past.successors.has(test) || renamedLater.has(testId(test))) continue;
      if (isAmong(past.edits.renames.get(test.file) ?? test.file, unloaded)) continue;
      const removed = wasRemoved(test, past.edits);
      if (removed && (await isHelper(test, context.trees))) continue;
      const run = runs.find(({ check }) => check.name === test.check);
      const unreached = !removed && (stopped.has(test.check) || (run !== undefined && endedBefore(test, run, past)));
      if (!unreached) gone.push(goneTest(test, removed, past, when(past, pasts)));
      else if (mattersIfMissed(test)) notRun.set(testId(test), test);
    }
  }
  const byCheck = groupBy(notRun.values(), ({ check }) => check);
  const unreached = runs.flatMap((run) => {
    const tests = byCheck.get(run.check.name);
    return tests ? notRunFinding(tests, run, !stopped.has(run.check.name) && isNewlyCutShort(run, base)) : [];
  });
  return [...gone, ...unreached];
}

/** `node --test` runs every file in `test/`, and counts one that declares no tests as a test itself. */
async function isHelper({ file, title }: MeasuredTest, { before, inTree }: Trees): Promise<boolean> {
  if (title !== posix.basename(file)) return false;
  const text = await before.read(inTree(file));
  const mayCheck = /assert|expect|should|throw|exit/i.test(text);
  return !mayCheck && /\bexports?\b/.test(text) && (await importersOf(inTree(file), before)).length > 0;
}

/** The checks that block for another reason, which then is the cause of whatever they did not reach. */
function stoppedChecks({ seen, tests, runs }: ProbeContext): Set<string> {
  const blocked = new Set(seen.filter(({ blocking }) => blocking).map(({ subject }) => subject));
  return new Set([
    ...blocked,
    ...tests.filter(({ status, atBase }) => status === 'failed' && atBase !== 'failed').map(({ check }) => check),
    ...runs.filter(({ unloaded }) => unloaded.some(({ file }) => blocked.has(file))).map(({ check }) => check.name),
  ]);
}

function mattersIfMissed({ status, atBase }: MeasuredTest): boolean {
  return status === 'passed' || (status === 'failed' && atBase !== 'failed');
}

function endedBefore(test: MeasuredTest, run: CheckRun, { edits, changedByOthers }: Past): boolean {
  if (run.tests === null || run.incomplete !== undefined) return true;
  // Some runners stop at a failure, and do not say that they did.
  const fileIsSilent = !run.tests.some(({ file }) => file === test.file);
  const mayBeMoved = changedByOthers.has(test.file) || edits.renames.has(test.file);
  return run.outcome === 'failed' && fileIsSilent && !mayBeMoved && !changesWhatRuns(edits);
}

function isNewlyCutShort({ check, outcome, tests, incomplete }: CheckRun, base: Past): boolean {
  const failedBeforeAny = tests === null && outcome !== 'passed';
  const before = base.measurement.details?.[check.name]?.incomplete;
  return failedBeforeAny || (incomplete !== undefined && incomplete !== before);
}

/** Where it does not block, no agent is sent back for it. It keeps the run from ending well all the same. */
function notRunFinding(tests: readonly MeasuredTest[], run: CheckRun, blocking: boolean): Observation {
  const { name, run: command } = run.check;
  const files = listSome(filesOf(tests), 3);
  const message = `\`${command}\` did not run ${count(tests.length, 'test')} that ran before, in ${files}. ${causeOf(run)}`;
  return { code: 'test_not_run', subject: name, message, blocking };
}

function causeOf({ outcome, tests, incomplete, detail }: CheckRun): string {
  if (tests === null && outcome === 'passed')
    return detail ?? 'It ended with exit code 0 and no results, as a command does that replays a cache.';
  return incomplete ?? detail ?? (outcome === 'failed' ? 'It failed before it reached them.' : 'It gave no cause.');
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
  if (old === undefined)
    return !edits.renames.has(test.file) && edits.tests.some(({ path, after }) => path === test.file && after === null);
  const present = edits.tests.flatMap(({ outlines }) => outlines.after.tests);
  return !present.some(({ title, body }) => title === old.title || body === old.body);
}
