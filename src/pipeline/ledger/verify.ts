import type { Claim } from '../../protocol/claims.ts';
import { type MeasuredTest, testId } from '../../protocol/evidence.ts';
import type { TestIndex } from './citations.ts';

/** Gives each claim the status that the latest results support: its tests decide, and failing those, the latest judge. */
export function verifyClaims(claims: readonly Claim[], index: TestIndex): Claim[] {
  return claims.map((claim) => {
    const citations = [...claim.tests, ...claim.missingTests];
    const found = new Map(citations.map((citation) => [citation, locate(citation, index)]));
    const tests = [...new Map([...found.values()].flat().map((test) => [testId(test), test])).values()];
    const missingTests = citations.filter((citation) => found.get(citation)?.length === 0);
    const located = { ...claim, tests: tests.map(testId), missingTests };
    const verdict = decide(located, tests);
    return { ...located, ...verdict, ...(verdict.status === 'fail' && claim.judgement ? { everFailed: true } : {}) };
  });
}

function locate(citation: string, index: TestIndex): MeasuredTest[] {
  const tests = index.find(citation);
  return tests.length > 0 ? tests : index.inFile(citation);
}

function decide(claim: Claim, tests: readonly MeasuredTest[]): Pick<Claim, 'status' | 'verified'> {
  const said = claim.judgement?.status ?? 'open';
  // A judge may dismiss a bug that was there before, although its old test stays red.
  const dismissedAsOld = (test: MeasuredTest): boolean =>
    claim.kind === 'B' && said === 'pass' && test.atBase === 'failed';
  if (tests.some((test) => test.status === 'failed' && !dismissedAsOld(test)))
    return { status: 'fail', verified: true };

  const allGreen =
    tests.length > 0 && claim.missingTests.length === 0 && tests.every((test) => test.status === 'passed');
  const unproven = claim.kind === 'AC' && claim.judgement === undefined && tests.every(passesAnyway);
  return allGreen && !unproven ? { status: 'pass', verified: true } : { status: said, verified: false };
}

/** Such a test says nothing about the change, so the criterion is still the tester's to judge. */
function passesAnyway(test: MeasuredTest): boolean {
  return test.passesWithoutChange ?? test.atBase === 'passed';
}
