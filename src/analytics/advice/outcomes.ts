// Advice from how runs end, and from what testers and reviewers say of them.

import { sum } from '../../support/collections.ts';
import type { Mean } from '../figures.ts';
import { agentFile, percent } from '../format.ts';
import type { Recommendation } from '../recommendations.ts';
import type { ReportFigures } from '../report.ts';

type Change = Pick<Recommendation, 'advice' | 'config'>;

const HIGH_REWORK = 0.3;
const HIGH_FAILURE = 0.25;
const LOW_SCORE = 6;
/** Reviewers seldom go below 6, so beside much rework even a middling score points at the requirements. */
const UNCLEAR_REQUIREMENTS = 7;
const FEWEST_REPORTS = 20;

const CORRECT_THE_CRITERIA: Change = {
  advice: 'Say more in the task, or pause the requirements stage and correct its criteria before any code is written.',
  config: 'approval: required',
};

const WEAK_LINKS = [
  { score: 'requirements_clarity', subject: 'the requirements', ...CORRECT_THE_CRITERIA },
  {
    score: 'dev_handoff_completeness',
    subject: "the developer's handoffs",
    advice: `Its gaps are probably vague. Read a few chains, and say what you expect in ${agentFile('dev-agent')}.`,
    config: null,
  },
  {
    score: 'test_coverage_adequacy',
    subject: 'the tests',
    advice: 'Give the testing stage more effort, or else a stronger model or more turns.',
    config: 'effort: high',
  },
] as const;

const FOR_FAILURE = new Map<string, string>([
  ['stalled', 'If agents run slow commands, raise stall_timeout under settings.'],
  ['stage_timeout', 'Raise stage_timeout under settings, or give smaller tasks.'],
  ['turn_limit', 'Raise max_turns on the stage that fails, or give smaller tasks.'],
  ['context_full', 'Give smaller tasks.'],
  ['invalid_submission', "Give the stage that fails a stronger model. The chain's returned/ folder has what it sent."],
]);

const AUDIT = '- { name: security-review, agent: security-agent }';
const FOR_CATEGORY = new Map<string, Change>([
  ['correctness', { advice: 'Have the tests written before the code, as the tdd-strict template does.', config: null }],
  ['testing', { advice: 'Give the testing stage more effort, or a stronger model.', config: 'effort: high' }],
  ['security', { advice: 'Add an audit to the pipeline, after the developer.', config: AUDIT }],
  ['style', { advice: 'Add your linter and formatter under checks, so that they catch it first.', config: null }],
]);

export function outcomeAdvice(figures: ReportFigures): (Recommendation | undefined)[] {
  const rework = frequentRework(figures);
  const blamesRequirements = rework?.code === 'rework_from_unclear_requirements';
  return [
    frequentFailure(figures),
    rework,
    ...weakLinks(figures).filter(({ code }) => !(blamesRequirements && code === 'low_requirements_clarity')),
    fallingQuality(figures),
    dominantIssues(figures),
    graveBugs(figures),
  ];
}

function frequentFailure({ by_status: { failed = 0 }, failures, runs }: ReportFigures): Recommendation | undefined {
  if (failed <= runs * HIGH_FAILURE) return undefined;
  const [cause, times] = Object.entries(failures)[0] ?? ['unknown', failed];
  const fix = FOR_FAILURE.get(cause) ?? 'The status of each run says what to put right.';
  return {
    code: 'frequent_failure',
    finding: `${percent(failed, runs)} of runs failed and were left so (${failed} of ${runs}), ${times} of them as ${cause}.`,
    advice: `${fix} Resuming a run does not pay again for its finished stages.`,
    config: null,
    sample: runs,
  };
}

function frequentRework({ rework, scores }: ReportFigures): Recommendation | undefined {
  if (rework.count <= rework.of * HIGH_REWORK) return undefined;
  const figure = `${percent(rework.count, rework.of)} of finished runs needed rework (${rework.count} of ${rework.of})`;
  const clarity = scores.requirements_clarity;
  // A score from a few of those runs says little of the rest.
  if (isBelow(clarity, UNCLEAR_REQUIREMENTS) && clarity.of >= rework.of / 2) {
    const finding = `${figure}, and reviewers gave the requirements ${scoreText(clarity)}.`;
    return { code: 'rework_from_unclear_requirements', finding, ...CORRECT_THE_CRITERIA, sample: rework.of };
  }
  const advice = 'Try smaller tasks, a stronger model for the developer, or the tdd-strict template.';
  return { code: 'frequent_rework', finding: `${figure}.`, advice, config: null, sample: rework.of };
}

function weakLinks({ scores }: ReportFigures): Recommendation[] {
  return WEAK_LINKS.filter(({ score }) => isBelow(scores[score], LOW_SCORE)).map(({ score, subject, ...change }) => ({
    code: `low_${score}`,
    finding: `Reviewers gave ${subject} ${scoreText(scores[score])}.`,
    ...change,
    sample: scores[score].of,
  }));
}

function fallingQuality({ trend }: ReportFigures): Recommendation | undefined {
  const { direction, earlier, later } = trend.directions.quality;
  if (direction !== 'falling') return undefined;
  return {
    code: 'falling_quality',
    finding: `Quality fell from ${scoreText(earlier)} to ${scoreText(later)}.`,
    advice: 'Find what changed in the config, the agent files or the models, and try it both ways with `compare`.',
    config: null,
    sample: earlier.of + later.of,
  };
}

function dominantIssues({ issue_categories: categories }: ReportFigures): Recommendation | undefined {
  const [commonest] = categories;
  const all = sum(categories.map(({ count }) => count));
  if (commonest === undefined || all < FEWEST_REPORTS || commonest.count <= all / 2) return undefined;
  const { name, count, runs } = commonest;
  const advice = `Write your rules on ${name} in ${agentFile('dev-agent')}, so that the developer has them first.`;
  return {
    code: 'dominant_issue_category',
    finding: `${percent(count, all)} of reviewers' issues were about ${name} (${count} of ${all}, in ${runs} runs).`,
    ...(FOR_CATEGORY.get(name) ?? { advice, config: null }),
    sample: runs,
  };
}

function graveBugs({ bug_severities: severities }: ReportFigures): Recommendation | undefined {
  const grave = severities.filter(({ name }) => name === 'critical' || name === 'high');
  const [part, all] = [sum(grave.map(({ count }) => count)), sum(severities.map(({ count }) => count))];
  if (all < FEWEST_REPORTS || part <= all / 2) return undefined;
  // A run may have bugs of both severities.
  const runs = Math.max(...grave.map((row) => row.runs));
  const inRuns = grave.length > 1 ? `at least ${runs}` : runs;
  return {
    code: 'grave_bugs',
    finding: `${percent(part, all)} of testers' bugs were high or critical (${part} of ${all}, in ${inRuns} runs).`,
    advice: 'Give the developer more effort or a stronger model, or try the tdd-strict template.',
    config: 'effort: high',
    sample: runs,
  };
}

/** As it is shown, so that "6.0" is never called low for being under 6. */
function isBelow({ mean }: Mean, limit: number): boolean {
  return mean !== null && Number(mean.toFixed(1)) < limit;
}

function scoreText({ mean, of }: Mean): string {
  return `${mean?.toFixed(1)} of 10 over ${of} runs`;
}
