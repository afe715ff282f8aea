import type { Bearing, Observation } from './evidence.ts';
import type { Severity } from './handoffs.ts';

/** Criterion, gap, property, risk, declared test change, bug, review issue. */
export type ClaimKind = 'AC' | 'G' | 'P' | 'R' | 'T' | 'B' | 'I';

/** `pass` means that the code is right on this point, whatever the kind of claim. */
export type ClaimStatus = 'pass' | 'fail' | 'open';

/** `unseen` is where it could not be told what the tests ran. */
export type Doubt = Exclude<Bearing, 'runs_it'> | 'unseen';

/** What an agent said of a claim. */
export interface Word {
  status: ClaimStatus;
  stage: string;
  cycle: number;
  note?: string;
}

export interface Claim {
  id: string;
  kind: ClaimKind;
  text: string;
  /** The stage that raised it, and that stage's index in `Run.stages`. */
  stage: string;
  raisedIn: number;
  status: ClaimStatus;
  /** True when a cited test is red; or all are green, and one of them runs the change. */
  verified: boolean;
  /** Set where the cited tests all pass, and yet do not verify it. */
  doubt?: Doubt;
  /** Ids of the cited tests that the engine found. */
  tests: string[];
  /** Citations that match no test in the latest results. */
  missingTests: string[];
  /** The latest word of a judging stage. */
  judgement?: Word;
  /** The developer's answer in rework. It closes nothing. */
  reply?: Word;
  /** True once it has been `fail`, even if it was then fixed. */
  everFailed?: boolean;
  /** A property's evidence, or a bug's counterexample. */
  detail?: string;
  confidence?: 'high' | 'medium' | 'low';
  severity?: Severity;
  category?: string;
  /** Where a bug or issue is; the test or file that a declared change names. */
  location?: string;
  fix?: string;
  /** For an issue from the run's pull request, what its comments or its check's log say. */
  quoted?: string;
  /** For a gap that a surviving mutant shows, the mutant's id. */
  mutant?: string;
  /** For a declared test change, the `coverKey` of each finding that it declares. */
  covers?: string[];
  /** For an auditor's high or critical bug, a fingerprint of the source that it was found in. */
  auditedSource?: string;
  /** Set while such a bug is dismissed although that source has not changed. */
  dismissal?: 'awaiting_user' | 'approved';
}

export interface Finding extends Observation {
  /** The stage after which it was first seen; empty for the base. */
  stage: string;
  resolved: boolean;
  /** True for what the checks showed, which every measurement confirms or resolves. */
  measured: boolean;
  /** The id of the declared test change that covers it. */
  declaredAs?: string;
  /** Set where it is resolved by a person's word. */
  accepted?: { by: string; reason: string };
}

export function findingKey({ code, subject }: Observation): string {
  return `${code} ${subject}`;
}

export function coverKey(observation: Observation): string {
  return `${findingKey(observation)} ${observation.fingerprint ?? ''}`;
}

export function findingBlocks(finding: Finding): boolean {
  return finding.blocking && !finding.resolved;
}

/** A criterion that failed, or a bug of medium severity or worse that is not closed. */
export function claimBlocks(claim: Claim): boolean {
  if (claim.kind === 'AC') return claim.status === 'fail';
  return claim.kind === 'B' && claim.severity !== 'low' && claim.status !== 'pass';
}

/** What blocks besides these claims. A red test that shows one of them is the same piece of work. */
export function blockingBeside(claims: readonly Claim[], findings: readonly Finding[]): Finding[] {
  const cited = new Set(claims.flatMap((claim) => claim.tests));
  return findings.filter(
    (finding) => findingBlocks(finding) && !(finding.code === 'test_newly_failing' && cited.has(finding.subject)),
  );
}

export function isGrave(severity: Severity | undefined): boolean {
  return severity === 'critical' || severity === 'high';
}
