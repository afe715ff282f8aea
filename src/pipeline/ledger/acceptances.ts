import type { Run } from '../../chain/run.ts';
import { coverKey, type Finding } from '../../protocol/claims.ts';
import type { Acceptance } from '../../protocol/given.ts';
import type { TestIndex } from './citations.ts';
import { coveredBy } from './declarations.ts';

/** Resolves the findings that a person has accepted in the change that the run was given. */
export function withAcceptances(run: Run, findings: readonly Finding[], index: TestIndex): Finding[] {
  const holds = ({ name, editedSince }: Acceptance, finding: Finding): boolean => {
    // The word for a file is for what it held then. That for one test stands, whatever is added around it.
    const isForOneTest = finding.subject.includes('::') && !finding.files?.some((file) => file.startsWith(name));
    const hasLapsed = !isForOneTest && finding.files?.some((file) => editedSince.includes(file));
    return !hasLapsed && coveredBy(name, [finding], index).length > 0;
  };
  // Nobody has accepted what an agent did afterwards.
  const wasAccepted = (finding: Finding): boolean =>
    run.findings.some((old) => old.accepted && coverKey(old) === coverKey(finding));
  return findings.map((finding) => {
    if (finding.resolved || (run.edits.length > 0 && !wasAccepted(finding))) return finding;
    const found = run.given?.acceptances.findLast((one) => one.reason !== '' && holds(one, finding));
    return found ? { ...finding, resolved: true, accepted: { by: found.by, reason: found.reason } } : finding;
  });
}
