// Mutants that every test passed, as the tester's items, and what becomes of those.
import type { Claim, Finding } from '../protocol/claims.ts';
import type { Measurement, Observation } from '../protocol/evidence.ts';
import { isFiller } from '../protocol/filler.ts';
import { describeEdit, isCaught } from '../protocol/mutants.ts';
import type { Statement } from './ledger/raise.ts';

/** Each costs the tester a test. The rest are findings all the same. */
const MOST_ITEMS = 5;

/** The text has no line in it, since that would make a new claim of one whose line has moved. */
export function survivorGaps({ observations, mutation }: Measurement): Statement[] {
  const shown = new Set(observations.flatMap(({ code, subject }) => (code === 'mutant_survived' ? subject : [])));
  return (mutation?.mutants ?? [])
    .filter(({ id }) => shown.has(id))
    .slice(0, MOST_ITEMS)
    .map((mutant) => ({
      kind: 'G',
      text: `Every test still passes if ${describeEdit(mutant)} in ${mutant.path}`,
      location: `${mutant.path}:${mutant.line}`,
      mutant: mutant.id,
    }));
}

/** Such a gap is closed by its mutant's death, and by no cited test. A judge may say instead why it changes nothing. */
export function byItsMutant(claim: Claim, { mutation }: Measurement): Claim {
  if (claim.mutant === undefined || claim.status === 'fail') return claim;
  const { doubt: _, ...rest } = claim;
  const result = mutation?.mutants.find(({ id }) => id === claim.mutant);
  const tests = result?.killedBy ? [result.killedBy] : [];
  if (result && isCaught(result)) return { ...rest, status: 'pass', verified: true, tests, missingTests: [] };
  const { status = 'open', note = '' } = claim.judgement ?? {};
  const isExplained = !isFiller(note) && claim.tests.length === 0;
  return { ...rest, verified: false, status: result?.status === 'survived' && !isExplained ? 'open' : status };
}

/** A survivor that could not be tried again, for lack of time or of a green tree, has not been caught. */
export function untriedSurvivors(known: readonly Finding[], { mutation, checks }: Measurement): Observation[] {
  const isRed = mutation === undefined && checks.some(({ outcome }) => outcome !== 'passed');
  const left = new Set(mutation?.mutants.flatMap(({ id, status }) => (status === 'left' ? id : [])));
  return known.filter(
    ({ code, resolved, subject }) => code === 'mutant_survived' && !resolved && (isRed || left.has(subject)),
  );
}
