import type { Claim, ClaimKind } from '../../protocol/claims.ts';
import { isFiller, isNotApplicable, sameWords } from '../../protocol/filler.ts';
import type { Submission } from '../../protocol/submission.ts';

/** A claim as a handoff states it. `cites` are the tests that a bug report names. */
export type Statement = Pick<
  Claim,
  'kind' | 'text' | 'detail' | 'confidence' | 'severity' | 'category' | 'location' | 'fix' | 'mutant' | 'origin'
> & { cites?: string[] };

export const UNJUDGED: Pick<Claim, 'status' | 'verified' | 'tests' | 'missingTests'> = {
  status: 'open',
  verified: false,
  tests: [],
  missingTests: [],
};

/** `hasCriteria` is whether an analyst came before, in which case the developer's own criteria do not count. */
export function statementsIn({ handoff, testChanges }: Submission, hasCriteria: boolean): Statement[] {
  const plain = (kind: ClaimKind, texts: readonly string[] = []): Statement[] =>
    texts.filter((text) => !isFiller(text) && !isNotApplicable(text)).map((text) => ({ kind, text }));
  const declared = testChanges.map(
    ({ test, reason }): Statement => ({ kind: 'T', text: `${test}: ${reason}`, location: test }),
  );
  switch (handoff.type) {
    case 'requirements':
      return plain('AC', handoff.fields.acceptance_criteria);
    case 'dev_to_test': {
      const { inline_requirements, coverage_gaps, properties_believed = [], known_risks } = handoff.fields;
      const beliefs = properties_believed.flatMap(({ property: text, confidence, evidence: detail }): Statement[] =>
        isNotApplicable(text) ? [] : [{ kind: 'P', text, confidence, detail }],
      );
      return [
        ...plain('AC', hasCriteria ? [] : inline_requirements),
        ...plain('G', coverage_gaps),
        ...beliefs,
        ...plain('R', known_risks),
        ...declared,
      ];
    }
    case 'test_to_review': {
      const bugs = (handoff.fields.bugs_found ?? []).map((bug): Statement => {
        const { description: text, severity, location, counterexample: detail, suggested_fix: fix, tests: cites } = bug;
        return { kind: 'B', text, severity, location, detail, fix, cites };
      });
      return [...bugs, ...declared];
    }
    case 'review_final':
      return (handoff.fields.issues ?? []).map(({ description, resolution, regression, ...rest }) => ({
        kind: 'I',
        text: description,
        fix: resolution,
        ...rest,
        // A reviewer runs nothing.
        ...(regression && { origin: 'unknown' }),
      }));
    default:
      return declared;
  }
}

/**
 * Enters statements in the ledger. One whose text is already there keeps its id. Claims that this same stage raised
 * before it was sent back at a gate, and no longer makes, are withdrawn. `ids` are the statements', in order.
 */
export function raise(
  ledger: readonly Claim[],
  statements: readonly Statement[],
  by: Pick<Claim, 'stage' | 'raisedIn'>,
): { claims: Claim[]; ids: string[] } {
  const claims = [...ledger];
  const ids: string[] = [];
  for (const { cites: _, ...statement } of statements) {
    const alike = claims.filter((claim) => claim.kind === statement.kind && sameWords(claim.text, statement.text));
    // One handoff may report the same fault in two places. Those are two claims.
    const free = alike.filter((claim) => !ids.includes(claim.id) || claim.location === statement.location);
    const known = free.find((claim) => claim.location === statement.location) ?? free[0];
    const id = known?.id ?? nextId(claims, statement.kind);
    if (known) claims[claims.indexOf(known)] = { ...known, ...statement, severity: worse(known, statement) };
    else claims.push({ id, ...statement, ...by, ...UNJUDGED });
    ids.push(id);
  }
  return { claims: claims.filter((claim) => claim.raisedIn !== by.raisedIn || ids.includes(claim.id)), ids };
}

const SEVERITIES: Claim['severity'][] = ['critical', 'high', 'medium', 'low'];

/** To report a bug again as a lesser one would dismiss it without a reason. */
function worse(a: Statement, b: Statement): Claim['severity'] {
  return SEVERITIES.find((severity) => severity === a.severity || severity === b.severity);
}

export function nextId(claims: readonly Claim[], kind: ClaimKind): string {
  const numbers = claims.filter((claim) => claim.kind === kind).map((claim) => Number(claim.id.slice(kind.length)));
  return `${kind}${Math.max(0, ...numbers) + 1}`;
}
