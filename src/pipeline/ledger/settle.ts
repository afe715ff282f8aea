import { currentStage, isOfTestsIn, roleOf, workOf } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { spelledRange } from '../../project/hunks.ts';
import { type Claim, claimBlocks, isGrave, isSuspicion } from '../../protocol/claims.ts';
import type { Measurement, Observation } from '../../protocol/evidence.ts';
import { judges, rolesOf } from '../../protocol/roles.ts';
import type { Outcome, Submission } from '../../protocol/submission.ts';
import { digest } from '../../support/digest.ts';
import { listSome } from '../../support/text.ts';
import { survivorGaps } from '../survivors.ts';
import { indexTests, type TestIndex } from './citations.ts';
import { coveredBy, note, withCitedSkips } from './declarations.ts';
import { hear, type Speaker } from './outcomes.ts';
import { owedBy } from './owed.ts';
import { raise, type Statement, statementsIn, UNJUDGED } from './raise.ts';
import { type Ledger, refresh } from './refresh.ts';
import { excusesRegression, quoteIn } from './regressions.ts';
import { overruling } from './requests.ts';

/** More would bury the tester's other work. The rest are in the measurement, and shown with it. */
const MAX_UNCOVERED_GAPS = 8;
export const UNCOVERED = 'No test runs these changed lines';

export interface Settlement extends Ledger {
  problems: string[];
  contradictions: Observation[];
}

/** The ledger and the measured findings as they will be if the current stage's submission is accepted. */
export function settle(run: Run, submission: Submission, measurement: Measurement): Settlement {
  const stage = currentStage(run);
  const isLast = rolesOf(run.plan.stages).findLastIndex(judges) <= stage.position;
  const speaker = { role: roleOf(run, stage), stage: stage.name, cycle: stage.cycle, isLast };
  const index = indexTests(measurement);
  const statements = statementsOf(run, submission, measurement);
  const raised = raise(run.claims, statements, { stage: stage.name, raisedIn: run.stages.length - 1 });
  const ledger = new Map(raised.claims.map((claim) => [claim.id, claim]));

  // To report a bug or an issue is to say that it fails.
  const reports = statements.flatMap(({ kind, cites }, at): Outcome[] =>
    kind === 'B' || kind === 'I' ? [{ id: raised.ids[at] ?? '', status: 'fail', tests: cites }] : [],
  );
  const problems = omissions(run, [...submission.outcomes, ...reports], ledger);
  const contradictions: Observation[] = [];
  for (const outcome of [...reports, ...submission.outcomes]) {
    const claim = ledger.get(outcome.id);
    if (claim === undefined) continue;
    const request = judges(speaker.role) && overruling(claim, outcome, run.claims);
    if (request) {
      const judgement = { status: 'pass', stage: stage.name, cycle: stage.cycle, note: outcome.note } as const;
      ledger.set(claim.id, { ...claim, ...UNJUDGED, judgement, twin: request.id });
      continue;
    }
    const excuses = judges(speaker.role) && outcome.status === 'pass' && excusesRegression(claim, run.claims, index);
    const askedFor = excuses ? quoteIn(outcome.note ?? '', run) : claim.askedFor;
    if (excuses && askedFor === undefined) {
      problems.push(
        `To pass ${claim.id} is to let a regression stand. If the task asks for that change, quote its words in \`note\`, between double quotes. Else answer \`fail\`.`,
      );
      continue;
    }
    const heard = hear({ ...claim, askedFor }, outcome, speaker, index);
    ledger.set(claim.id, heard.claim);
    problems.push(...heard.problems);
    if (heard.contradiction) contradictions.push(note('claim_contradicted', claim.id, heard.contradiction));
  }

  const source = sourceFingerprint(run);
  const observations = withCitedSkips(measurement.observations, [...ledger.values()], index);
  const stated = [...ledger.values()].map((claim) => {
    if (!raised.ids.includes(claim.id)) return claim;
    if (claim.kind === 'T') return declare(claim, observations, index);
    return speaker.role === 'auditor' && isGrave(claim.severity) ? { ...claim, auditedSource: source } : claim;
  });
  const { claims, findings } = refresh(run, stated, measurement);
  if (speaker.role === 'tester' && index.complete) problems.push(...unshownFailures(claims, speaker));
  return { claims: claims.map((claim) => markDismissal(claim, source)), findings, problems, contradictions };
}

/** Only a test can be run on the base. A bug that blocks by its severity is dealt with whatever that would show. */
function unshownFailures(claims: readonly Claim[], { stage, cycle }: Speaker): string[] {
  const unshown = claims.filter(
    (claim) =>
      claimBlocks(claim) && !claim.verified && claim.judgement?.stage === stage && claim.judgement.cycle === cycle,
  );
  if (unshown.some(({ kind, severity }) => kind === 'B' && severity !== 'low')) return [];
  return unshown.flatMap((claim) => {
    if (isSuspicion(claim))
      return `${claim.id} is given as failing, so it is a bug. Show it with a red test, and cite that test both here and in \`bugs_found\`.`;
    return claim.kind === 'B'
      ? `${claim.id} has no red test, so it cannot be tried on the base. Cite one in its \`tests\` and leave it red. What no test can show goes in \`remaining_risks\`.`
      : [];
  });
}

function statementsOf(run: Run, submission: Submission, measurement: Measurement): Statement[] {
  const stage = currentStage(run);
  const roles = rolesOf(run.plan.stages);
  const stated = statementsIn(submission, roles.slice(0, stage.position).includes('analyst'));
  const testerFollows = roles[stage.position] === 'developer' && roles.slice(stage.position).includes('tester');
  return testerFollows ? [...stated, ...uncoveredGaps(measurement), ...survivorGaps(measurement)] : stated;
}

/** Changed lines that no test ran are gaps, whether or not the developer admitted them. */
function uncoveredGaps({ coverage }: Measurement): Statement[] {
  return (coverage?.uncovered ?? []).slice(0, MAX_UNCOVERED_GAPS).map(({ path, lines }) => ({
    kind: 'G',
    text: `${UNCOVERED} of ${path}: ${lines.map(spelledRange).join(', ')}`,
  }));
}

function omissions(run: Run, outcomes: readonly Outcome[], ledger: ReadonlyMap<string, Claim>): string[] {
  const given = outcomes.map((outcome) => outcome.id);
  const owed = owedBy(run, currentStage(run)).map((claim) => claim.id);
  const omitted = owed.filter((id) => !given.includes(id));
  const unknown = given.filter((id) => !ledger.has(id));
  const known = listSome([...ledger.keys()], 60) || 'none';
  const problems: string[] = [];
  if (omitted.length > 0) problems.push(`\`outcomes\` has no entry for ${omitted.join(', ')}.`);
  if (unknown.length > 0) problems.push(`There is no claim ${unknown.join(', ')}. The ids are ${known}.`);
  return problems;
}

/** An acceptance holds only for what the judge was shown. Declaring more, or again after a refusal, asks anew. */
function declare(claim: Claim, observations: readonly Observation[], index: TestIndex): Claim {
  const covers = coveredBy(claim.location ?? '', observations, index);
  const stillAccepted = claim.judgement?.status === 'pass' && covers.every((key) => claim.covers?.includes(key));
  return stillAccepted ? claim : { ...claim, covers, judgement: undefined };
}

function markDismissal(claim: Claim, source: string): Claim {
  const { dismissal, ...rest } = claim;
  const dismissed = claim.status === 'pass' && claim.auditedSource === source;
  return dismissed ? { ...rest, dismissal: dismissal ?? 'awaiting_user' } : rest;
}

/** Only what developers wrote of the source, since whatever a tester adds has not fixed anything. */
function sourceFingerprint(run: Run): string {
  const source = workOf(run, (stage) => roleOf(run, stage) === 'developer').filter(
    (change) => !isOfTestsIn(run, change.path),
  );
  return digest(source.map((change) => [change.path, change.after?.blob])).slice(0, 16);
}
