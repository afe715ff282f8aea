import { resolve } from 'node:path';
import { expandedSteps } from '../../project/shell/steps.ts';
import {
  type CheckDetail,
  checkAt,
  type Diagnostic,
  type MeasuredCheck,
  type Observation,
} from '../../protocol/evidence.ts';
import { runsTests } from '../../protocol/proof.ts';
import { surplus, unique } from '../../support/collections.ts';
import { count, duration, listSome } from '../../support/text.ts';
import { type CheckRun, hasRedTests } from '../checks/check-run.ts';
import { LINTER_FAILED } from '../checks/linters.ts';
import { runnerCallOf } from '../checks/runner-calls.ts';
import { notice, type TreeContext } from './probe.ts';

const SHOWN_DIAGNOSTICS = 10;
const NO_CHECK = ['echo', 'true', 'exit', 'cd', 'rm', 'cat', 'tee', 'tail'];

/** Checks that fail as a whole, and what their results do not tell. */
export function failedChecks({ runs, repository, base }: TreeContext): Observation[] {
  const each = runs.flatMap((run) => {
    const before = base && checkAt(base.measurement, run.check.name);
    const found = checkFindings(run, before, base?.edits.renames ?? new Map());
    return [...found.map((finding) => (base ? finding : { ...finding, blocking: false })), ...checkLimits(run, before)];
  });
  return [...each, ...untested(runs), ...runs.flatMap((run) => stepsBehindTests(run, repository.root))];
}

/** In `jest && tsc`, a test that was red already keeps the types from being checked at all. */
function stepsBehindTests(run: CheckRun, root: string): Observation[] {
  if (!hasRedTests(run)) return [];
  const steps = expandedSteps(run.check.run, resolve(root, run.check.cwd));
  const lastRunner = steps.findLastIndex((step) => runnerCallOf(step) !== undefined);
  const later =
    lastRunner < 0 ? [] : steps.slice(lastRunner + 1).filter(([program = '']) => !NO_CHECK.includes(program));
  if (later.length === 0) return [];
  const commands = later.map((step) => `\`${step.join(' ')}\``);
  const message = `While a test is red, \`${run.check.run}\` shows nothing of ${listSome(commands, 3)}. Make that a check of its own.`;
  return [notice('not_checked', `${run.check.name}: later steps`, message)];
}

function untested(runs: readonly CheckRun[]): Observation[] {
  if (runs.some(({ check, tests }) => tests !== null || runsTests(check))) return [];
  const found = runs.length === 0 ? 'No checks were found' : 'None of the checks runs tests';
  const message = `${found}, so no test was run. Name the test command under \`checks\` in neuralrelay.yaml.`;
  return [notice('not_checked', 'tests', message)];
}

/** What is wrong with a check as a whole. `before` is undefined where the base did not have it. */
export function checkFindings(
  run: CheckRun,
  before: MeasuredCheck | undefined,
  renames: ReadonlyMap<string, string>,
): Observation[] {
  const failed = (message: string, blocking: boolean): Observation[] => [
    { code: 'check_failed', subject: run.check.name, message, blocking },
  ];
  const command = `\`${run.check.run}\``;
  if (run.outcome === 'cannot_start') {
    return failed(`${command} cannot start. ${run.detail ?? ''}`.trim(), before?.outcome !== 'cannot_start');
  }
  if (run.outcome === 'timed_out') {
    const old = before?.outcome === 'timed_out';
    const limit = duration(run.check.timeoutMs);
    return failed(`${command} did not end within ${limit}${old ? ', nor did it at the base' : ''}.`, !old);
  }
  if (run.incomplete !== undefined && before?.incomplete === undefined && !hasRedTests(run)) {
    return failed(`${command} did not report on all of its tests. ${run.incomplete}`, true);
  }
  const isOfLinter = run.detail === LINTER_FAILED;
  if (run.outcome !== 'failed' || (hasRedTests(run) && !isOfLinter)) return [];

  const when = isOfLinter ? ' before its tests' : run.tests === null ? '' : ', although no test failed';
  const exit = `${command} ended with exit code ${run.exitCode}${when}`;
  if (before?.outcome !== 'failed') return failed(`${exit}.${listedDiagnostics(errorsFirst(run.diagnostics))}`, true);
  if (run.tests === null && before.counts === null && runsTests(run.check)) return [];
  const added = newDiagnostics(run, before, renames);
  if (added.length > 0)
    return failed(`${command} has ${count(added.length, 'new problem')}.${listedDiagnostics(added)}`, true);
  const failedOtherwise = before.detail === LINTER_FAILED ? !isOfLinter : isOfLinter || failedOnTests(before);
  if (run.diagnostics.length === 0 && (run.exitCode !== before.exitCode || failedOtherwise))
    return failed(`${exit}.`, true);
  return failed(`${command} already failed at the base, and reports nothing new.`, false);
}

/** What a check's result does not tell. */
function checkLimits(run: CheckRun, before: MeasuredCheck | undefined): Observation[] {
  const limit = (message: string): Observation[] => [notice('not_checked', run.check.name, message)];
  const command = `\`${run.check.run}\``;
  if (run.outcome === 'no_tests' || (run.outcome === 'passed' && run.tests?.length === 0))
    return limit(`${command} found no tests.`);
  if (run.outcome === 'passed' && run.tests?.every(({ status }) => status === 'skipped'))
    return limit(`${command} skipped every test.`);
  if (run.incomplete !== undefined) return limit(`${command} did not report on all of its tests. ${run.incomplete}`);
  const isStillRed = run.outcome === 'failed' && before?.outcome === 'failed';
  if (isStillRed && run.tests === null && !runsTests(run.check) && !run.diagnostics.some(({ file }) => file !== '')) {
    const said = run.diagnostics.find(({ text }) => /error\b/i.test(text)) ?? run.diagnostics[0];
    return limit(
      `${command} fails at the base too, and names no file, so it may have checked nothing. ${said?.text ?? ''}`.trim(),
    );
  }
  if (run.tests !== null || !runsTests(run.check) || !['passed', 'failed'].includes(run.outcome)) return [];
  // It failed before it reached its tests, and `check_failed` says why.
  if (run.outcome === 'failed' && before?.counts) return [];
  const advice = run.detail ?? 'Set `junit` on the check to get them.';
  const told = isStillRed
    ? 'failed at the base and gives no results test by test, so nothing can be told about new failures'
    : 'gives no results test by test, so only its exit code was checked';
  return limit(`${command} ${told}. ${advice}`);
}

function failedOnTests({ counts, unloaded }: MeasuredCheck): boolean {
  return unloaded.length > 0 || (counts?.failed ?? 0) > 0;
}

/** Compared as multisets, so that the 206th of a kind is new and one that moved is not. */
export function newDiagnostics(
  now: CheckDetail,
  before: CheckDetail,
  renames: ReadonlyMap<string, string>,
): Diagnostic[] {
  const old = before.diagnostics.map((found) => ({ ...found, file: renames.get(found.file) ?? found.file }));
  const key = ({ file, text }: Diagnostic): string => `${file}\n${text}`;
  const present = errorsFirst(now.diagnostics);
  // Of several alike, those on a line where one stood before are the likeliest to be old.
  const places = new Set(old.map((found) => `${key(found)}\n${found.line}`));
  const stayed = (found: Diagnostic): number => Number(places.has(`${key(found)}\n${found.line}`));
  const likeliestOldFirst = present.toSorted((a, b) => stayed(b) - stayed(a));
  if (before.errorsInAll === undefined) return surplus(likeliestOldFirst, old, key);
  // A tool that shows only its first few shows others once one is fixed. Its count is all there is to go by.
  if ((now.errorsInAll ?? present.length) <= before.errorsInAll) return [];
  return [{ file: '', text: `${now.errorsInAll} errors, up from ${before.errorsInAll}` }];
}

/** Warnings count only where there is no error to have failed the check. */
function errorsFirst(diagnostics: readonly Diagnostic[]): readonly Diagnostic[] {
  const errors = diagnostics.filter(({ warning }) => !warning);
  return errors.some(({ file }) => file !== '') ? errors : diagnostics;
}

export function listedDiagnostics(diagnostics: readonly Diagnostic[]): string {
  const lines = unique(
    diagnostics.map(({ file, line, text }) => (file === '' ? text : `${file}${line ? `:${line}` : ''}: ${text}`)),
  );
  const more = lines.length > SHOWN_DIAGNOSTICS ? [`and ${lines.length - SHOWN_DIAGNOSTICS} more`] : [];
  return [...lines.slice(0, SHOWN_DIAGNOSTICS), ...more].map((line) => `\n${line}`).join('');
}
