import type { Bearing, Observation, Origin } from './evidence.ts';
import type { Severity } from './handoffs.ts';

/** Criterion, gap, property, risk, declared test change, bug, review issue, request of the user. */
export type ClaimKind = 'AC' | 'G' | 'P' | 'R' | 'T' | 'B' | 'I' | 'U';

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
  /** Set beside `fail`, for a fix that is half made. */
  partly?: true;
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
  /** For what fails or has failed, what its test shows on the base. `unknown` where none was tried there. */
  origin?: Origin | 'unknown';
  /** What stands in its place: the bug that says the same as a gap, property or risk, or the request that overrules it. */
  twin?: string;
  /** For a criterion of a task to get the tests to pass: the tests, or files of them, that were red on the base. */
  toMend?: string[];
  /** For a regression that is let stand, the user's words that ask for it. */
  askedFor?: string;
  /** Set once its red test is left out of the change. `file` is the patch that has it. */
  reproduction?: { file: string; cycle: number };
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

export function findingKey({ code, subject }: Pick<Observation, 'code' | 'subject'>): string {
  return `${code} ${subject}`;
}

export function coverKey(observation: Observation): string {
  return `${findingKey(observation)} ${observation.fingerprint ?? ''}`;
}

export function findingBlocks(finding: Finding): boolean {
  return finding.blocking && !finding.resolved;
}

/** Whatever fails, but for a low bug that is known to be no regression, and the claims that such a bug stands for. */
export function claimBlocks(claim: Claim): boolean {
  const { kind, status, severity, origin, twin } = claim;
  if (kind === 'AC') return status === 'fail';
  if (kind === 'U') return status !== 'pass';
  if (kind === 'I' || isSuspicion(claim)) return status === 'fail' && origin !== undefined && twin === undefined;
  return kind === 'B' && status !== 'pass' && (severity !== 'low' || origin === 'regression' || origin === 'unknown');
}

/** The developer says that it is not wholly fixed, and no judge has spoken since. Its tests may pass all the same. */
export function isAdmitted({ reply, judgement }: Claim): boolean {
  return reply?.status === 'fail' && (judgement?.cycle ?? -1) < reply.cycle;
}

/** What the developer or the engine gave the tester to look into. */
export function isSuspicion({ kind }: Claim): boolean {
  return kind === 'G' || kind === 'P' || kind === 'R';
}

/** A criterion that asks only that something stay as it was, so that its test should pass on the base too. */
export function isGuard({ kind, text }: Claim): boolean {
  return kind === 'AC' && /^\W*unchanged\W*:/i.test(text);
}

const ORIGIN_WORDS: Record<Origin | 'unknown', string> = {
  regression: 'a regression: its test passes on the base',
  old: 'an old fault: its test fails without the change too',
  new: 'in what the change adds or alters',
  unknown: 'not tried on the base, so it may be a regression',
};

/** "low; a regression: its test passes on the base". Empty where there is nothing to say. */
export function weightOf({ severity, origin, status, reply, judgement }: Claim): string {
  const isPartly = status === 'fail' && (reply?.partly || judgement?.partly);
  return [severity, origin && ORIGIN_WORDS[origin], isPartly && 'partly fixed'].filter(Boolean).join('; ');
}

export function isRedTest({ code }: Observation): boolean {
  return code === 'test_newly_failing' || code === 'tests_not_mended';
}

/** What blocks besides these claims. A red test that shows one of them is the same piece of work. */
export function blockingBeside(claims: readonly Claim[], findings: readonly Finding[]): Finding[] {
  const cited = new Set(claims.flatMap((claim) => claim.tests));
  return findings.filter((finding) => findingBlocks(finding) && !(isRedTest(finding) && cited.has(finding.subject)));
}

export function isGrave(severity: Severity | undefined): boolean {
  return severity === 'critical' || severity === 'high';
}
