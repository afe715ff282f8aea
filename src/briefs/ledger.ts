// The claims and the measured results, as an agent is told them.

import type { Run } from '../chain/run.ts';
import { type Claim, coverKey, type Finding, findingBlocks, findingKey, weightOf } from '../protocol/claims.ts';
import { type CheckSummary, type FindingCode, placeOf, type TestResult, testId } from '../protocol/evidence.ts';
import { DOUBT_WORDS } from '../protocol/strength.ts';
import { clip, listSome, unbroken } from '../support/text.ts';
import { bullets, fenced, headed } from './markup.ts';

const MAX_FINDINGS = 25;
const MOST_CITED = 2;

/** What a claim's line refers to. */
interface Evidence {
  findings: readonly Finding[];
  tests: readonly TestResult[];
}

function claimLine(claim: Claim, { findings, tests }: Evidence): string {
  const grade = claim.confidence ? `${claim.confidence} confidence` : weightOf(claim);
  const covered = findings.filter((finding) => claim.covers?.includes(coverKey(finding))).map(findingKey);
  const parts = [
    `${claim.id}${grade ? ` (${grade})` : ''} ${claim.text}`,
    claim.kind !== 'T' && claim.location && `at ${claim.location}`,
    claim.detail &&
      claim.status !== 'pass' &&
      !(claim.kind === 'P' && claim.judgement) &&
      `${claim.kind === 'P' ? 'evidence' : 'counterexample'}: ${claim.detail}`,
    claim.fix && claim.status !== 'pass' && `suggested fix: ${claim.fix}`,
    covered.length > 0 && `covers: ${listSome(covered, 20)}`,
    standing(claim, tests),
    claim.reply &&
      `the developer answers ${claim.reply.partly ? 'partly fixed' : claim.reply.status}: ${claim.reply.note ?? 'no note'}`,
  ];
  return parts.filter(Boolean).join(' | ');
}

/** As an agent would cite it. */
function titleOf(id: string, measured: readonly TestResult[]): string {
  return measured.find((test) => testId(test) === id)?.title ?? id;
}

function standing(claim: Claim, measured: readonly TestResult[]): string {
  const { verified, doubt, status, tests, missingTests, judgement, kind, stage } = claim;
  const titles = tests.map((id, at) => (at < MOST_CITED ? titleOf(id, measured) : id));
  const cited = listSome(titles, MOST_CITED);
  if (verified) return `verified ${status}: ${cited || 'its red test is left out of the change'}`;
  const justReported =
    (kind === 'B' || kind === 'I') && judgement?.stage === stage && status === 'fail' && !judgement.note;
  const said =
    judgement &&
    !justReported &&
    `${judgement.stage} says ${judgement.status}, unverified${judgement.note ? `: ${judgement.note}` : ''}`;
  if (doubt) return [`not verified. ${DOUBT_WORDS[doubt]}: ${cited}`, said].filter(Boolean).join(' | ');
  if (said) return said;
  const lack = measured.length > 0 ? 'that did not run' : 'of which the checks give no result one by one';
  if (missingTests.length > 0) return `cites tests ${lack}: ${listSome(missingTests, 3)}`;
  if (tests.length === 0) return '';
  return `${kind === 'U' ? 'the developer cites' : 'its tests are skipped, or pass without the change too'}: ${cited}`;
}

export function claimsSection(title: string, claims: readonly Claim[], evidence: Evidence): string {
  return headed(title, bullets(claims.map((claim) => claimLine(claim, evidence))));
}

/** For what a stage is not asked about and need only recognise, so as not to do it again. */
export function settledSection(claims: readonly Claim[]): string {
  return headed('Verified already, and so no longer open', bullets(claims.map(({ id, text }) => `${id} ${text}`)));
}

function checkLine({ check, outcome, counts }: CheckSummary): string {
  const tally = counts ? `, ${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped` : '';
  return `${check.name} (\`${check.run}\`): ${outcome.replace('_', ' ')}${tally}`;
}

function findingLine(finding: Finding): string {
  const effect = findingBlocks(finding) ? 'blocks' : 'informs';
  const mark = finding.declaredAs ? `declared as ${finding.declaredAs}` : effect;
  return `${finding.code} (${mark}) ${unbroken(placeOf(finding))}\n  ${clip(finding.message, 400).replaceAll('\n', '\n  ')}`;
}

/** Findings that only inform, and say the same of each test. */
const IN_ONE_LINE: Partial<Record<FindingCode, string>> = {
  test_already_failing: 'Red before this run',
  test_newly_failing: 'Red for a bug that is not to be fixed, so leave them, and the program will take them out',
  test_passes_without_change: 'These also pass without the change',
};

export function resultsSection(run: Run): string {
  if (run.command === 'plan') return '';
  const open = run.findings.filter((finding) => !finding.resolved);
  const headingOf = ({ code, blocking }: Finding): string | undefined => (blocking ? undefined : IN_ONE_LINE[code]);
  const listed = open
    .filter((finding) => headingOf(finding) === undefined)
    .toSorted((a, b) => Number(findingBlocks(b)) - Number(findingBlocks(a)));
  const lines = listed.slice(0, MAX_FINDINGS).map(findingLine);
  if (listed.length > MAX_FINDINGS)
    lines.push(`and ${listed.length - MAX_FINDINGS} more. Run the checks to see the red tests.`);
  for (const heading of Object.values(IN_ONE_LINE)) {
    const subjects = open.filter((finding) => headingOf(finding) === heading).map(({ subject }) => subject);
    if (subjects.length > 0) lines.push(`${heading}: ${listSome(subjects, 10)}`);
  }
  return headed(
    'Measured on the tree as it is now',
    bullets((run.measured?.checks ?? []).map(checkLine)),
    lines.length > 0 && fenced(lines.join('\n')),
  );
}
