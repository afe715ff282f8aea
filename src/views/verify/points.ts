// What a verified change has against it, worst first. The screen, Markdown, SARIF and annotations all show these.

import type { Run } from '../../chain/run.ts';
import { isDeclarable } from '../../pipeline/ledger/declarations.ts';
import { blockingBeside, type Claim, claimBlocks, type Finding } from '../../protocol/claims.ts';
import type { FindingCode, SourceLine } from '../../protocol/evidence.ts';
import { oneLine } from '../../support/text.ts';
import { isWorthKnowing } from '../evidence.ts';
import { KIND_WORDS } from '../ledger.ts';

export interface Objection {
  /** A finding's code, or "bug" or "criterion". */
  rule: string;
  blocks: boolean;
  subject: string;
  /** "test newly failing: adds two numbers" */
  title: string;
  place?: SourceLine;
  message: string;
  /** Empty where the message says what to do. */
  advice: string;
  /** The name by which a person can accept it. */
  acceptAs?: string;
}

/** Worst first. */
const ADVICE: Partial<Record<FindingCode, string>> = {
  secret_added: '',
  test_did_not_load: 'Mend the file, or what it imports.',
  test_newly_failing: 'Mend the code. If the test is wrong, change it and accept that.',
  build_broken: '',
  check_failed: 'Make the check pass.',
  test_not_run: 'Make the check run to its end.',
  import_broken: '',
  file_not_delivered: '',
  lockfile_stale: '',
  check_changed: 'Restore the check, or accept the change.',
  test_gone: 'Restore the test, or accept its removal.',
  test_expectation_changed: 'Restore the test and mend the code, or accept the new behaviour.',
  test_skipped: 'Let the test run, or accept the skip.',
  base_in_doubt: 'Make the check pass, or accept that it failed before.',
  test_never_run: '',
  scratch_file: '',
  test_already_failing: '',
  mutant_survived: 'Add a test that fails with this edit.',
  test_flaky: 'Find what makes it vary.',
  error_silenced: 'Mend the cause, unless it is meant.',
  test_passes_without_change: 'If it is meant to show the change, make it fail without.',
  code_unused: '',
};
const ORDER = Object.keys(ADVICE);

export function pointsOf({ claims, findings }: Run): Objection[] {
  const blocking = claims.filter(claimBlocks);
  const notes = findings.filter(isWorthKnowing);
  const rank = ({ code }: Finding): number => (ORDER.includes(code) ? ORDER.indexOf(code) : ORDER.length);
  const inOrder = (some: Finding[]): Objection[] => some.toSorted((a, b) => rank(a) - rank(b)).map(findingPoint);
  return [...blocking.map(claimPoint), ...inOrder(blockingBeside(blocking, findings)), ...inOrder(notes)];
}

export function findingPoint(finding: Finding): Objection {
  const { code, subject, place, blocking } = finding;
  const what = place ? subject.replace(`${place.path}::`, '').replace(` in ${place.path}`, '') : subject;
  return {
    rule: code,
    blocks: blocking,
    subject,
    title: oneLine(`${code.replaceAll('_', ' ')}${what === place?.path ? '' : `: ${what}`}`),
    place,
    // The probes speak to an agent, who has a handoff to declare things in.
    message: finding.message
      .replace(/\s+stack backtrace:.*|\s-{20,}(?=\s)/gs, '')
      .replace(/declare (.{1,200}?) in `test_changes`/, 'accept $1')
      .replace('be declared', 'be accepted'),
    advice: ADVICE[code] ?? '',
    ...(blocking && isDeclarable(finding) && { acceptAs: oneLine(subject) }),
  };
}

function claimPoint({ id, kind, text, location = '', detail = '', fix = '' }: Claim): Objection {
  const [, path, line] = /^(?:\.\/)?([^\s:/][^\s:]*):(\d+)/.exec(location) ?? [];
  const place = path ? { path, line: Number(line) || undefined } : undefined;
  const rule = KIND_WORDS[kind];
  const title = oneLine(`${rule} ${id}: ${text}`);
  return { rule, blocks: true, subject: text, title, place, message: detail, advice: fix };
}

export function placeText({ path, line }: SourceLine): string {
  return oneLine(line === undefined ? path : `${path}:${line}`);
}
