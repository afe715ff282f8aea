import { isDeepStrictEqual } from 'node:util';
import type { Run } from '../../chain/run.ts';
import { type Claim, type Finding, findingKey, isAdmitted, isGuard } from '../../protocol/claims.ts';
import { type MeasuredTest, type Measurement, type Observation, testId } from '../../protocol/evidence.ts';
import { rolesOf } from '../../protocol/roles.ts';
import { doubtOf } from '../../protocol/strength.ts';
import { byItsFiles, withUnmended } from '../mending.ts';
import { byItsMutant, untriedSurvivors } from '../survivors.ts';
import { withAcceptances } from './acceptances.ts';
import { indexTests, type TestIndex } from './citations.ts';
import { measuredFindings, withCitedSkips } from './declarations.ts';
import { withOrigins, withReproductions } from './regressions.ts';

export interface Ledger {
  claims: Claim[];
  findings: Finding[];
}

/** Sets claims and measured findings against a measurement. */
export function refresh(run: Run, ledger: readonly Claim[], measurement: Measurement): Ledger {
  const index = indexTests(measurement);
  const verified = ledger.map((claim) => byItsFiles(claim, measurement, (one) => verifyClaim(one, index)));
  const claims = withOrigins(run, verified, index).map((claim) => byItsMutant(claim, measurement));
  const seen = withCitedSkips(measurement.observations, claims, index).filter((one) => !isMeantToPass(one, claims));
  const observations = [
    ...withUnmended(run, withReproductions(run, seen, claims, index), claims, measurement),
    ...untriedSurvivors(run.findings, measurement),
  ];
  const lastAccepter = rolesOf(run.plan.stages).findLastIndex((role) => role === 'tester' || role === 'reviewer');
  const findings = measuredFindings(run.findings, observations, {
    stage: run.baseline ? (run.stages.at(-1)?.name ?? '') : '',
    claims,
    willBeJudged: (declaration) => run.plan.stages.findIndex(({ name }) => name === declaration.stage) < lastAccepter,
  });
  return { claims, findings: withAcceptances(run, findings, index) };
}

/** A test that is cited, and for no criterion of new behaviour, may well pass on the base. */
function isMeantToPass({ code, subject }: Observation, claims: readonly Claim[]): boolean {
  const citing = code === 'test_passes_without_change' ? claims.filter(({ tests }) => tests.includes(subject)) : [];
  return citing.length > 0 && citing.every((claim) => claim.kind !== 'AC' || isGuard(claim));
}

/** The journal takes only the findings that are new or have changed. */
export function changedFindings(run: Run, findings: readonly Finding[]): Finding[] {
  const known = new Map(run.findings.map((finding) => [findingKey(finding), finding]));
  return findings.filter((finding) => !isDeepStrictEqual(finding, known.get(findingKey(finding))));
}

/** Gives a claim the status that the latest results support: its tests decide, and failing those, the latest judge. */
function verifyClaim({ doubt: _, ...claim }: Claim, index: TestIndex): Claim {
  const citations = [...claim.tests, ...claim.missingTests];
  const found = new Map(citations.map((citation) => [citation, locate(citation, index)]));
  const tests = [...new Map([...found.values()].flat().map((test) => [testId(test), test])).values()];
  const missingTests = citations.filter((citation) => found.get(citation)?.length === 0);
  const located = { ...claim, tests: tests.map(testId), missingTests };
  const verdict = decide(located, tests);
  return { ...located, ...verdict, ...(verdict.status === 'fail' && claim.judgement ? { everFailed: true } : {}) };
}

function locate(citation: string, index: TestIndex): MeasuredTest[] {
  const tests = index.find(citation);
  return tests.length > 0 ? tests : index.inFile(citation);
}

function decide(claim: Claim, tests: readonly MeasuredTest[]): Pick<Claim, 'status' | 'verified' | 'doubt'> {
  const said = claim.judgement?.status ?? 'open';
  // A judge may dismiss a bug that was there before, or a regression that was asked for, although its test stays red.
  const isDismissed = (test: MeasuredTest): boolean =>
    said === 'pass' && ((claim.kind === 'B' && test.atBase === 'failed') || claim.askedFor !== undefined);
  if (tests.some((test) => test.status === 'failed' && !isDismissed(test))) return { status: 'fail', verified: true };
  if (isAdmitted(claim)) return { status: 'fail', verified: false };
  if (claim.reproduction && said === 'fail') return { status: 'fail', verified: true };

  const allGreen =
    tests.length > 0 && claim.missingTests.length === 0 && tests.every((test) => test.status === 'passed');
  const unproven = claim.kind === 'AC' && !isGuard(claim) && claim.judgement === undefined && tests.every(passesAnyway);
  const doubt = allGreen ? doubtOf(tests) : undefined;
  // Tests that are known to miss the change settle nothing. Those that only could not be watched still close a bug.
  const isShown = allGreen && !unproven && (doubt === undefined || doubt === 'unseen');
  // A request may have several parts, and its tests show only some.
  const isSettled = isShown && (claim.kind !== 'U' || said === 'pass');
  return { status: isSettled ? 'pass' : said, verified: isSettled && doubt === undefined, ...(doubt && { doubt }) };
}

/** Such a test says nothing about the change, so the criterion is still the tester's to judge. */
function passesAnyway(test: MeasuredTest): boolean {
  return test.passesWithoutChange ?? test.atBase === 'passed';
}
