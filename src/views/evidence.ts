// Checks, findings, files and refusals, in the words that progress, outcome and chain share.
import { changeOf, isFinished } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { endWithoutEvidence } from '../pipeline/no-evidence.ts';
import type { Finding } from '../protocol/claims.ts';
import type { Denial } from '../protocol/conversation.ts';
import type { CheckOutcome, CheckSummary, CoverageSummary, TestCounts } from '../protocol/evidence.ts';
import { placeOf } from '../protocol/evidence.ts';
import type { MutantCounts } from '../protocol/mutants.ts';
import type { Check } from '../protocol/plan.ts';
import { proofOf } from '../protocol/proof.ts';
import { type ChangeType, changeType, type FileChange } from '../protocol/tree.ts';
import { asRule, coversCommand } from '../runners/policy/rules.ts';
import { clip, hint, oneLine, unbroken } from '../support/text.ts';
import { localTime } from './figures.ts';
import { present, section, toned } from './layout/compose.ts';
import type { Block, Document, Item, Span, Text } from './layout/document.ts';

export const MARKS = {
  good: toned('good', '✓'),
  bad: toned('bad', '✗'),
  warn: toned('warn', '!'),
  accent: toned('accent', '→'),
  dim: toned('dim', '·'),
};

export const UNTESTED = 'There are no tests to run. Unless the change adds some, nothing will be checked by a test.';
const NOTHING_CHECKED = 'Nothing was checked by a test, since there are none to run.';
const AGENTS_WORD = " The result is the agents' word.";

const OUTCOMES: Record<CheckOutcome, { mark: Span; word: string }> = {
  passed: { mark: MARKS.good, word: 'passed' },
  failed: { mark: MARKS.bad, word: 'failed' },
  no_tests: { mark: MARKS.warn, word: 'no tests yet' },
  timed_out: { mark: MARKS.bad, word: 'timed out' },
  cannot_start: { mark: MARKS.bad, word: 'cannot start' },
};

const CHANGE_MARKS: Record<ChangeType, Span> = {
  created: toned('good', 'A'),
  modified: toned('warn', 'M'),
  deleted: toned('bad', 'D'),
};

/** "12 passed, 1 failed". The runner's exit code has the last word, even where it finds no fault with a test. */
export function checkResult({ outcome, counts, detail }: CheckSummary): string {
  const { word } = OUTCOMES[outcome];
  if (counts === null || outcome === 'no_tests') return detail ? `${word}: ${oneLine(detail)}` : word;
  const agrees = outcome === 'passed' || (outcome === 'failed' && counts.failed > 0);
  return agrees ? countsText(counts) : `${word} (tests: ${countsText(counts)})`;
}

function countsText({ passed, failed, skipped }: TestCounts): string {
  return [`${passed} passed`, failed && `${failed} failed`, skipped && `${skipped} skipped`].filter(Boolean).join(', ');
}

export function warningItem(text: Text, notes?: string[]): Item {
  return { mark: MARKS.warn, text, notes };
}

function checkItem(summary: CheckSummary): Item {
  const text = [`${summary.check.name}: ${checkResult(summary)}`, toned('dim', ` · ${oneLine(summary.check.run, 60)}`)];
  return { mark: OUTCOMES[summary.outcome].mark, text };
}

function coverageItem(coverage: CoverageSummary, mostFiles?: number): Item {
  const named = (words: string, files: CoverageSummary['uncovered'] = []): string[] =>
    files.map(({ path, lines }) => {
      const ranges = lines.map(({ start, end }) => (start === end ? `${start}` : `${start}-${end}`));
      return `${words} ${oneLine(path)}:${ranges.join(', ')}`;
    });
  const notes = [...named('No test ran', coverage.uncovered), ...named('Not seen to run:', coverage.unseen)];
  return { text: `coverage: ${coverage.delta}`, notes: notes.slice(0, mostFiles) };
}

/** One that does not compile is no mutant, and one on a line that no test runs is the coverage's to report. */
function mutantsItem({ killed, timed_out, survived, left }: MutantCounts): Item | false {
  const tried = killed + timed_out + survived;
  const parts = [tried > 0 && `${killed + timed_out} of ${tried} caught`, left > 0 && `${left} not tried`];
  return tried + left > 0 && { text: `mutants: ${parts.filter(Boolean).join(', ')}` };
}

/** The checks as last run, the coverage and the mutants. `mostFiles` limits the files that are named as uncovered. */
export function checkItems({ measured }: Run, mostFiles?: number): Item[] {
  return present([
    measured?.checks.map(checkItem),
    measured?.reusedFrom !== undefined && {
      text: toned('dim', `as measured at ${localTime(measured.reusedFrom)}; --fresh measures again`),
    },
    measured?.coverage && coverageItem(measured.coverage, mostFiles),
    measured?.mutants && mutantsItem(measured.mutants),
  ]);
}

export function changeItems(run: Run): Item[] {
  return changeOf(run).map(changeItem);
}

export function changeItem(change: FileChange): Item {
  return { mark: CHANGE_MARKS[changeType(change)], text: oneLine(change.path) };
}

/** `limit` is for the message, which may hold a test's whole failure. */
export function findingItem(finding: Finding, limit?: number): Item {
  const { code, message, blocking, resolved, declaredAs, accepted } = finding;
  const ending = accepted ? `accepted by ${accepted.by}: ${oneLine(accepted.reason)}` : resolved && 'resolved';
  const after = [declaredAs && `declared as ${declaredAs}`, ending].filter(Boolean).join(', ');
  const unresolved = blocking ? MARKS.bad : MARKS.warn;
  return {
    mark: resolved ? MARKS.good : unresolved,
    text: `${code.replaceAll('_', ' ')}: ${oneLine(placeOf(finding))}${after && ` (${after})`}`,
    notes: resolved ? [] : [limit === undefined ? message : clip(unbroken(message), limit)],
  };
}

/** What a reader must know before the status: that no test stands behind it. A reason that says so is enough. */
export function untestedNotice(run: Run): string | undefined {
  const { measured, baseline, untested, status, reason } = run;
  if (run.command === 'plan') return undefined;
  if (measured === null || baseline === null) return untested ? UNTESTED : undefined;
  const proof = proofOf(measured, baseline);
  if (proof.is === 'untested')
    return isFinished(status) ? NOTHING_CHECKED + (run.stages.length > 0 ? AGENTS_WORD : '') : UNTESTED;
  // An earlier release let such a run end well.
  const isUnsaid = proof.is === 'lacking' && isFinished(status) && reason?.code !== 'no_evidence';
  return isUnsaid ? endWithoutEvidence(run)?.message : undefined;
}

/** For a run that ended well with no criterion verified. */
export function unprovenNotice({ claims }: Run): string {
  const what = claims.some(({ kind }) => kind === 'AC') ? 'criterion' : 'claim';
  return `No ${what} is verified by a test that runs the change.${AGENTS_WORD}`;
}

export function outputBlocks(output: string | undefined): Block[] {
  return output ? [{ kind: 'verbatim', text: output, language: 'text' }] : [];
}

/** All that a reader might take for checked, and was not. */
export function notCheckedItems(run: Run): Item[] {
  if (run.command === 'plan') return [];
  const found = run.findings.filter(({ code, resolved }) => code === 'not_checked' && !resolved);
  const texts = found.map(
    ({ subject, message }) => `${oneLine(subject).replace(/: new tests$/, '')}: ${oneLine(message)}`,
  );
  const { measured } = run;
  if (measured === null) texts.push('No check has run.');
  else if (measured.treeAfter !== run.tree) texts.push('The tree has changed since the checks last ran.');
  else if (!measured.whole) texts.push('Only the affected test files were run on the latest change.');
  if (measured && !measured.coverage && changeOf(run).length > 0) texts.push('Coverage of the changed lines.');
  return texts.map((text) => ({ text }));
}

export function denialAdvice({ subject, rule }: Denial): string {
  if (/^Read (\.\.|\/|~)/.test(subject))
    return `It is outside the project. To give it to the agents: ${hint('tell --attach FILE')}`;
  return rule === undefined
    ? 'No setting allows this.'
    : `To allow it, under settings in neuralrelay.yaml: allow: [${JSON.stringify(oneLine(rule))}]`;
}

/** What is still refused, newest first: that is what a paused run waits on, and a list may be cut short. */
export function denialItems(run: Run): Item[] {
  const standing = run.denials.filter(({ rule }) => rule === undefined || !isAllowedIn(run, rule));
  const latest = new Map(standing.map((denial) => [denial.rule ?? denial.subject, denial]));
  return standing
    .filter((denial) => latest.get(denial.rule ?? denial.subject) === denial)
    .toReversed()
    .map((denial) => ({ text: `${denial.stage}: ${oneLine(denial.subject, 200)}`, notes: [denialAdvice(denial)] }));
}

export function isAllowedIn({ plan: { settings } }: Run, command: string): boolean {
  return settings.permissions === 'shell' || settings.allow.some((entry) => coversCommand(asRule(entry), command));
}

/** A check that has yet to run. */
export function checkText({ name, run, cwd }: Check): string {
  return `${name}: ${run}${cwd === '.' ? '' : ` (in ${cwd})`}`;
}

export function checkJson({ name, run, cwd }: Check): Record<string, string> {
  return { name, run, cwd };
}

export function pageSection({ page }: { page?: string }): Document {
  return section('Its page', outputBlocks(page && `  ${page}`));
}

/** A red test that was left out is not resolved, and one that was the task is among the criteria. */
export function isWorthShowing({ trimming }: Run, { code, subject, resolved }: Finding): boolean {
  return !resolved || !(code === 'tests_not_mended' || trimming.leftOut.some(({ tests }) => tests.includes(subject)));
}

/** It stands, and blocks nothing. What was not checked has a list of its own. */
export function isWorthKnowing({ code, blocking, resolved }: Finding): boolean {
  return !blocking && !resolved && code !== 'not_checked';
}
