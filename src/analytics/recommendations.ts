import type { Report } from './report.ts';
import type { ScoreName } from './summary.ts';

export interface Recommendation {
  code: string;
  /** The figure, with the number of runs behind it. */
  finding: string;
  advice: string;
  sample: number;
}

/** With fewer runs than this, one odd task would decide the advice. */
export const FEWEST_RUNS = 5;
const HIGH_REWORK = 0.3;
const HIGH_FAILURE = 0.25;
const LOW_SCORE = 6;

const WEAK_LINKS: { score: ScoreName; subject: string; advice: string }[] = [
  {
    score: 'requirements_clarity',
    subject: 'the requirements',
    advice: 'Say more in the task, or put `approval: required` on the requirements stage and correct its criteria.',
  },
  {
    score: 'dev_handoff_completeness',
    subject: "the developer's handoffs",
    advice: 'Its gaps are probably vague. Read a few chains, and say in agents/dev-agent.md what you expect of them.',
  },
  {
    score: 'test_coverage_adequacy',
    subject: 'the tests',
    advice: 'Give the testing stage a stronger model_preference or more max_turns.',
  },
];

export function percent(part: number, whole: number): string {
  return `${Math.round((100 * part) / whole)}%`;
}

export function recommend(report: Report): Recommendation[] {
  const found = [frequentRework(report), frequentFailure(report), ...weakLinks(report), dearStage(report)];
  return found.flatMap((one) => (one && one.sample >= FEWEST_RUNS ? one : []));
}

function frequentRework({ rework }: Report): Recommendation | undefined {
  if (rework.count <= rework.of * HIGH_REWORK) return undefined;
  return {
    code: 'frequent_rework',
    finding: `${percent(rework.count, rework.of)} of finished runs needed rework (${rework.count} of ${rework.of}).`,
    advice: 'Try smaller tasks, a stronger model for the developer, or the tdd-strict template.',
    sample: rework.of,
  };
}

function frequentFailure({ byStatus: { failed = 0 }, runs }: Report): Recommendation | undefined {
  if (failed <= runs * HIGH_FAILURE) return undefined;
  return {
    code: 'frequent_failure',
    finding: `${percent(failed, runs)} of runs failed and were left so (${failed} of ${runs}).`,
    advice: 'The status of each gives its cause. Resuming one does not pay again for its finished stages.',
    sample: runs,
  };
}

function weakLinks({ scores }: Report): Recommendation[] {
  return WEAK_LINKS.flatMap(({ score, subject, advice }) => {
    const { mean, of } = scores[score];
    if (mean === null || mean >= LOW_SCORE) return [];
    return {
      code: `low_${score}`,
      finding: `Reviewers gave ${subject} ${mean.toFixed(1)} of 10, over ${of} runs.`,
      advice,
      sample: of,
    };
  });
}

function dearStage({ costs }: Report): Recommendation | undefined {
  const dearest = costs?.byStage[0];
  // Of two stages one always takes half, and a share of an unknown total means nothing.
  if (!costs || !dearest || costs.byStage.length < 3 || costs.total.unpriced) return undefined;
  const [part, whole] = [dearest.spend.usage.cost_usd, costs.total.usage.cost_usd];
  if (part <= whole / 2) return undefined;
  return {
    code: 'dear_stage',
    finding: `The ${dearest.name} stage took ${percent(part, whole)} of the cost, over ${dearest.runs} runs.`,
    advice: 'Try a cheaper model_preference for it, and see whether first-pass approval holds.',
    sample: dearest.runs,
  };
}
