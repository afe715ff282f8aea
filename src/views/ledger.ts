import { type Claim, type ClaimKind, claimBlocks, weightOf } from '../protocol/claims.ts';
import { DOUBT_WORDS, STRENGTH_WORDS, STRENGTHS, strengthOf } from '../protocol/strength.ts';
import { groupBy } from '../support/collections.ts';
import { listSome, unbroken } from '../support/text.ts';
import { section, table, toned } from './layout/compose.ts';
import type { Block, Document, Span, Text, Toned } from './layout/document.ts';

/** How far a claim is settled, worst first. A pass is as strong as what it rests on. */
const STANDINGS = ['fail', 'open', ...STRENGTHS] as const;
export type ClaimStanding = (typeof STANDINGS)[number];

const RESULTS: Record<ClaimStanding, Toned> = {
  fail: toned('bad', 'FAIL'),
  open: toned('warn', 'open'),
  word: toned('warn', 'no test'),
  tests_pass: toned('warn', 'unproven'),
  verified: toned('good', 'pass'),
};

/** Over the claims of each standing that leaves something to check. */
export const STANDING_TITLES = new Map<ClaimStanding, string>([
  ['fail', 'Found wrong, but not blocking'],
  ['open', 'Still open'],
  ['word', "Only on an agent's word"],
  ['tests_pass', 'Unproven by the tests cited'],
]);

export const KIND_WORDS: Record<ClaimKind, string> = {
  AC: 'criterion',
  G: 'gap',
  P: 'property',
  R: 'risk',
  T: 'declaration',
  B: 'bug',
  I: 'issue',
  U: 'request',
};

export function standingOf(claim: Pick<Claim, 'status' | 'verified' | 'doubt'>): ClaimStanding {
  return claim.status === 'pass' ? strengthOf(claim) : claim.status;
}

/** A reviewer's remark that holds nothing up, such as one on style. "Failing" would read as a red test. */
function isRemark(claim: Claim): boolean {
  return claim.kind === 'I' && claim.status === 'fail' && !claim.verified && !claimBlocks(claim);
}

/** "3 verified by tests, 2 on an agent's word, 1 open". */
export function claimTally(claims: readonly Claim[]): string {
  const words = { ...STRENGTH_WORDS, open: 'open', fail: 'failing', remark: 'raised in review' };
  const groups = groupBy(
    claims.filter(({ twin }) => !twin),
    (claim) => (isRemark(claim) ? 'remark' : standingOf(claim)),
  );
  return [...STANDINGS.toReversed(), 'remark' as const]
    .flatMap((standing) => (groups.has(standing) ? `${groups.get(standing)?.length} ${words[standing]}` : []))
    .join(', ');
}

/** Two tables: what the user still has to check, worst first, and what they need not. */
export function ledgerSections(all: readonly Claim[], draw = claimTable): Document {
  const claims = all.filter(({ twin }) => twin === undefined);
  const rank = (claim: Claim): number => (claimBlocks(claim) ? -1 : STANDINGS.indexOf(standingOf(claim)));
  const verified = claims.filter((claim) => standingOf(claim) === 'verified');
  const left = claims.filter((claim) => standingOf(claim) !== 'verified').toSorted((a, b) => rank(a) - rank(b));
  const share = (some: readonly Claim[]): Span => toned('dim', ` · ${some.length} of ${claims.length} claims`);
  return [
    ...section(['Left for you to check', share(left)], draw(left)),
    ...section(['Verified by tests that NeuralRelay ran', share(verified)], draw(verified)),
  ];
}

function claimTable(claims: readonly Claim[]): Block[] {
  const rows = claims.map((claim) => [
    claim.id,
    KIND_WORDS[claim.kind],
    [resultOf(claim), toned('bad', claimBlocks(claim) ? '\nblocks' : '')],
    [unbroken(claim.text), toned('dim', `${weightText(claim)}\n${grounds(claim).join('\n')}`)],
  ]);
  return table(['Id', 'Kind', 'Result', 'Claim'], rows);
}

/** A row of that table, as an entry of a list on a run's page. */
export function claimItem(claim: Claim): { claim: string; mark: Toned; text: Text; notes: string[] } {
  const { id, kind, text } = claim;
  return {
    claim: id,
    mark: claimBlocks(claim) ? toned('bad', `${resultOf(claim).text}, blocks`) : resultOf(claim),
    text: [toned('dim', `${id} ${KIND_WORDS[kind]} `), unbroken(text), toned('dim', weightText(claim))],
    notes: grounds(claim),
  };
}

function resultOf(claim: Claim): Toned {
  const standing = standingOf(claim);
  if (standing === 'verified' && claim.everFailed) return toned('good', 'fixed');
  // A gap says what was untested, so "pass" would seem to agree with it.
  if (standing === 'verified' && claim.kind === 'G') return toned('good', 'tested');
  return isRemark(claim) ? toned('warn', 'raised') : RESULTS[standing];
}

function weightText(claim: Claim): string {
  const weight = weightOf(claim) || (claim.confidence && `${claim.confidence} confidence`);
  return weight ? ` (${weight})` : '';
}

/** What its result rests on. */
function grounds(claim: Claim): string[] {
  const { status, verified, doubt, tests, missingTests, judgement, reply, everFailed, reproduction } = claim;
  const lines: string[] = [];
  if (verified && tests.length > 0) lines.push(unbroken(listSome(tests, 3)));
  if (reproduction) lines.push(`Its red test is in the run's ${reproduction.file}.`);
  if (doubt) lines.push(`${DOUBT_WORDS[doubt]}: ${unbroken(listSome(tests, 3))}`);
  // A judge's "fail" from before a fix is no disagreement with the test that now passes.
  const disagrees = judgement?.status !== status && !(status === 'pass' && everFailed);
  if (isRemark(claim) && !judgement?.note) lines.push(unbroken(claim.location ?? ''));
  else if (judgement && (!verified || disagrees))
    lines.push(`${judgement.stage} says ${judgement.status}${judgement.note ? `: ${unbroken(judgement.note)}` : '.'}`);
  if (!verified && !judgement && !isRemark(claim)) lines.push('No stage has judged it.');
  if (reply?.note && status !== 'pass') lines.push(`${reply.stage} replied: ${unbroken(reply.note)}`);
  if (missingTests.length > 0) lines.push(`Cited, and not found: ${unbroken(listSome(missingTests, 3))}`);
  return lines;
}
