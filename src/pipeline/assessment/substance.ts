// Whether a well-formed handoff says anything, and agrees with itself.
import { type Claim, isGrave } from '../../protocol/claims.ts';
import { isFiller, sameWords } from '../../protocol/filler.ts';
import type { Handoff, ReviewFinal } from '../../protocol/handoffs.ts';
import type { Submission } from '../../protocol/submission.ts';
import { oneLine } from '../../support/text.ts';

/** By the name of their field. */
type Texts = Record<string, string | string[] | undefined>;

export function fillerProblems({ handoff, testChanges }: Submission): string[] {
  const fields: Texts = {
    ...mustSaySomething(handoff),
    'test_changes[].reason': testChanges.map(({ reason }) => reason),
  };
  return Object.entries(fields).flatMap(([field, given = []]) =>
    [given].flat().flatMap((text, at, texts) => {
      const quoted = `${field}: "${oneLine(text, 60)}"`;
      if (isFiller(text)) return [`${quoted} is filler. Be specific, or write "Not applicable" and why.`];
      const repeats = MUST_DIFFER.includes(field) && texts.slice(0, at).some((other) => sameWords(other, text));
      return repeats ? [`${quoted} is there twice. Each entry must say something of its own.`] : [];
    }),
  );
}

const MUST_DIFFER = ['acceptance_criteria', 'coverage_gaps', 'properties_believed'];

function mustSaySomething({ type, fields }: Handoff): Texts {
  switch (type) {
    case 'requirements':
      return { task_summary: fields.task_summary, acceptance_criteria: fields.acceptance_criteria };
    case 'dev_to_test': {
      const { coverage_gaps, properties_believed } = fields;
      return { coverage_gaps, properties_believed: properties_believed?.map((belief) => belief.property) };
    }
    case 'test_to_review':
      return { bugs_found: fields.bugs_found?.map((bug) => bug.description) };
    case 'review_final':
      return { summary: fields.summary, issues: fields.issues?.map((issue) => issue.description) };
    case 'note':
      return { summary: fields.summary };
    case 'custom':
      return {};
  }
}

/** Why an approval is not one. `claims` is the ledger with this review's own issues and outcomes in it. */
export function approvalProblems(review: Partial<ReviewFinal>, claims: readonly Claim[]): string[] {
  if (review.verdict !== 'approved') return [];
  const listed = ({ text }: Claim): boolean => review.issues?.some((issue) => issue.description === text) === true;
  const grave = claims.filter(
    (claim) => claim.kind === 'I' && isGrave(claim.severity) && (claim.status !== 'pass' || listed(claim)),
  );
  const problems = grave.map(
    (issue) => `The verdict is approved, but the ${issue.severity} issue ${issue.id} is open or listed in \`issues\`.`,
  );
  const score = review.quality_score;
  if (score !== undefined && score < 7) {
    problems.push(`The verdict is approved, which needs a score of 7 or more, but the score is ${score}.`);
  }
  return problems;
}
