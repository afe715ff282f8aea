import { isDeepStrictEqual } from 'node:util';
import type { Run } from '../../chain/run.ts';
import { type Claim, type Finding, findingKey } from '../../protocol/claims.ts';
import type { Measurement } from '../../protocol/evidence.ts';
import { rolesOf } from '../../protocol/roles.ts';
import { unmended } from '../mending.ts';
import { indexTests } from './citations.ts';
import { measuredFindings, withCitedSkips } from './declarations.ts';
import { verifyClaims } from './verify.ts';

/** Sets claims and measured findings against a measurement. */
export function refresh(
  run: Run,
  ledger: readonly Claim[],
  measurement: Measurement,
): { claims: Claim[]; findings: Finding[] } {
  const index = indexTests(measurement);
  const claims = verifyClaims(ledger, index);
  const observations = [...withCitedSkips(measurement.observations, claims, index), ...unmended(run, measurement)];
  const lastAccepter = rolesOf(run.plan.stages).findLastIndex((role) => role === 'tester' || role === 'reviewer');
  const findings = measuredFindings(run.findings, observations, {
    stage: run.baseline ? (run.stages.at(-1)?.name ?? '') : '',
    claims,
    willBeJudged: (declaration) => run.plan.stages.findIndex(({ name }) => name === declaration.stage) < lastAccepter,
  });
  return { claims, findings };
}

/** The journal takes only the findings that are new or have changed. */
export function changedFindings(run: Run, findings: readonly Finding[]): Finding[] {
  const known = new Map(run.findings.map((finding) => [findingKey(finding), finding]));
  return findings.filter((finding) => !isDeepStrictEqual(finding, known.get(findingKey(finding))));
}

/** Changed lines that no test ran are gaps, whether or not the developer admitted them. */
export function uncoveredGaps({ coverage }: Measurement): string[] {
  return (coverage?.uncovered ?? []).slice(0, MAX_UNCOVERED_GAPS).map(({ path, lines }) => {
    const ranges = lines.map(({ start, end }) => (start === end ? `${start}` : `${start}-${end}`));
    return `No test runs these changed lines of ${path}: ${ranges.join(', ')}`;
  });
}

/** More would bury the tester's other work. The rest are in the measurement, and shown with it. */
const MAX_UNCOVERED_GAPS = 8;
