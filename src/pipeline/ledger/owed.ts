import { isToldTaskAlone, roleOf } from '../../chain/queries.ts';
import type { Run, StageRun } from '../../chain/run.ts';
import { type Claim, claimBlocks, isGrave, isSuspicion } from '../../protocol/claims.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { judges, rolesOf } from '../../protocol/roles.ts';

/** The claims that a stage must give an outcome for, most urgent first. No more than its brief can show. */
export function owedBy(run: Run, stage: StageRun): Claim[] {
  const due = [...requestsDue(run, stage), ...dueFrom(run, stage).filter(({ kind }) => kind !== 'U')];
  // An unjudged change to a test holds the run up, as a blocking claim does.
  const weight = (claim: Claim): number =>
    isGrave(claim.severity) || claim.kind === 'U' ? 2 : Number(claimBlocks(claim) || claim.kind === 'T');
  const worst = new Set(due.toSorted((a, b) => weight(b) - weight(a)).slice(0, LIMITS.owedClaims));
  return due.filter((claim) => worst.has(claim));
}

function requestsDue(run: Run, stage: StageRun): Claim[] {
  const requests = run.claims.filter(({ kind, twin }) => kind === 'U' && twin === undefined);
  const role = roleOf(run, stage);
  if (role === 'reviewer') return requests.filter((claim) => !isVerifiedPass(claim));
  const isLastJudge = rolesOf(run.plan.stages).findLastIndex(judges) === stage.position;
  return role === 'developer' || role === 'tester' || isLastJudge ? requests.filter(claimBlocks) : [];
}

function dueFrom(run: Run, stage: StageRun): Claim[] {
  if (isToldTaskAlone(run, stage)) return [];
  const claims = run.claims.filter((claim) => run.stages[claim.raisedIn] !== stage && claim.twin === undefined);
  // Of a bug that is to stay, its test says all that there is to say, unless the code has changed since that went.
  const isKnown = (bug: Claim): boolean =>
    bug.verified && !claimBlocks(bug) && (bug.reproduction?.cycle ?? stage.cycle) === stage.cycle;
  const openBugs = claims.filter((claim) => claim.kind === 'B' && claim.status !== 'pass' && !isKnown(claim));
  const declared = claims.filter(
    (claim) => claim.kind === 'T' && claim.status === 'open' && claim.stage !== stage.name,
  );

  switch (roleOf(run, stage)) {
    case 'developer': {
      const items = new Set(stage.cycle > 0 ? run.reworks.at(-1)?.items.map((item) => item.id) : []);
      return claims.filter((claim) => items.has(claim.id));
    }
    case 'specifier':
      return claims.filter((claim) => claim.kind === 'AC');
    case 'tester': {
      // Rework is aimed at what failed and what is new. What was judged in an earlier cycle is not paid for again.
      const settled = ({ judgement, status }: Claim): boolean =>
        judgement !== undefined && judgement.cycle < stage.cycle && status !== 'fail';
      const toTest = claims.filter((claim) => priority(claim) >= 0 && !isVerifiedPass(claim) && !settled(claim));
      return [...openBugs, ...declared, ...toTest.toSorted((a, b) => priority(a) - priority(b))];
    }
    case 'auditor':
      return openBugs.filter((claim) => claim.stage === stage.name);
    case 'reviewer':
      return [
        ...claims.filter((claim) => claim.kind === 'AC' && !claim.verified),
        ...openBugs,
        ...claims.filter(
          (claim) => isSuspicion(claim) && !claim.verified && (claimBlocks(claim) || isUnseenRisk(run, claim)),
        ),
        ...declared,
        ...claims.filter((claim) => claim.kind === 'I' && claim.status !== 'pass'),
      ];
    case 'analyst':
    case 'custom':
      return [];
  }
}

/** What the developer fears of a fix that no tester has looked at. */
function isUnseenRisk(run: Run, { kind, judgement, raisedIn }: Claim): boolean {
  return kind === 'R' && judgement === undefined && (run.stages[raisedIn]?.cycle ?? 0) > 0;
}

export function isVerifiedPass(claim: Claim): boolean {
  return claim.verified && claim.status === 'pass';
}

const TESTING_ORDER = ['G', 'P low', 'P medium', 'AC', 'R', 'P high'];

function priority({ kind, confidence }: Claim): number {
  return TESTING_ORDER.indexOf(confidence ? `${kind} ${confidence}` : kind);
}
