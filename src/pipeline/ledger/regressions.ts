// Where a failure comes from, and what it takes to let a regression stand.
import { roleOf } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { type Claim, claimBlocks, isAdmitted, isSuspicion } from '../../protocol/claims.ts';
import { type MeasuredTest, type Observation, testId } from '../../protocol/evidence.ts';
import { rolesOf } from '../../protocol/roles.ts';
import type { TestIndex } from './citations.ts';

const WORST_FIRST = ['regression', 'unknown', 'new', 'old'] as const;
const QUOTED = /"([^"]+)"|“([^”]+)”|`([^`]+)`/g;
const FEWEST_QUOTED_WORDS = 3;

function redTestsOf({ tests }: Claim, index: TestIndex): MeasuredTest[] {
  return tests.flatMap((id) => index.byId(id) ?? []).filter(({ status }) => status === 'failed');
}

/** Gives each failing claim its `origin`, and its `twin` where a bug says the same. */
export function withOrigins(run: Run, claims: readonly Claim[], index: TestIndex): Claim[] {
  const traced = claims.map((claim) => withOrigin(run, claim, index));
  const bugs = traced.filter(({ kind }) => kind === 'B');
  return traced.map((claim) => (isSuspicion(claim) ? besideItsTwin(claim, bugs, index) : claim));
}

function withOrigin(run: Run, claim: Claim, index: TestIndex): Claim {
  if (claim.status !== 'fail' || claim.origin === 'regression' || !(claim.kind === 'B' || isSuspicion(claim)))
    return claim;
  const seen = redTestsOf(claim, index).map(({ origin = 'unknown' }) => origin);
  const shown = WORST_FIRST.find((origin) => seen.includes(origin));
  // An auditor writes no test, and an exit code cannot be tried on the base.
  const raiser = run.stages[claim.raisedIn];
  const couldBeShown = index.complete && raiser && roleOf(run, raiser) === 'tester';
  const origin = shown ?? claim.origin ?? (couldBeShown || claim.kind !== 'B' ? 'unknown' : undefined);
  return origin === undefined ? claim : { ...claim, origin };
}

function besideItsTwin({ twin: known, ...claim }: Claim, bugs: readonly Claim[], index: TestIndex): Claim {
  const red = redTestsOf(claim, index).map(testId);
  const shown = claim.status === 'fail' ? [...red, ...claim.missingTests] : [];
  const twins = shown.map((id) => bugs.find((bug) => [...bug.tests, ...bug.missingTests].includes(id)));
  const twin = shown.length > 0 ? twins.every(Boolean) && twins[0] : bugs.find(({ id }) => id === known);
  return twin ? { ...claim, twin: twin.id, status: twin.status, verified: twin.verified } : claim;
}

/** The red test of a bug that does not block is no reason for rework. It is left out before the run ends. */
export function withReproductions(
  { trimming, plan }: Run,
  observations: readonly Observation[],
  claims: readonly Claim[],
  index: TestIndex,
): Observation[] {
  // With no developer, red tests are what the run is for.
  if (!rolesOf(plan.stages).includes('developer')) return [...observations];
  return observations.map((seen) => {
    if (seen.code !== 'test_newly_failing' || trimming.staying.includes(seen.subject)) return seen;
    const citing = claims.filter(({ tests }) => tests.includes(seen.subject));
    const isOfBug =
      citing.some(({ kind, askedFor }) => kind === 'B' || askedFor) && index.byId(seen.subject)?.atBase === null;
    return isOfBug && !citing.some(claimBlocks) ? { ...seen, blocking: false } : seen;
  });
}

/** What `note` quotes of the user's own words, if anything. */
export function quoteIn(note: string, { task, issue, given, said }: Run): string | undefined {
  const wordsOf = (text = ''): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const own = [task, issue?.text, issue?.note, given?.intent, ...said.map(({ text }) => text)];
  const sources = own.map((text) => wordsOf(text ?? ''));
  return [...note.matchAll(QUOTED)]
    .map(([whole]) => whole.slice(1, -1))
    .find((quote) => {
      const words = wordsOf(quote);
      // A script without spaces has its words in one.
      const isEnough = words.length >= FEWEST_QUOTED_WORDS || /\P{ASCII}{6}/u.test(quote);
      const isWhole = (source: string[]): boolean => words.length > 0 && source.length === words.length;
      return sources.some((source) => (isEnough || isWhole(source)) && source.join(' ').includes(words.join(' ')));
    });
}

/** Whether to pass this claim is to let a regression stand: it is one, or declares a change to the test of one. */
export function excusesRegression(claim: Claim, ledger: readonly Claim[], index: TestIndex): boolean {
  if (claim.kind !== 'T') {
    const isMended = claim.tests.length > 0 && claim.tests.every((id) => index.byId(id)?.status === 'passed');
    return claim.origin === 'regression' && claim.status === 'fail' && (!isMended || isAdmitted(claim));
  }
  const shown = ledger
    .filter(({ origin }) => origin === 'regression')
    .flatMap((it) => [...it.tests, ...it.missingTests]);
  return shown.some((id) => claim.covers?.some((key) => key.includes(` ${id} `)));
}
