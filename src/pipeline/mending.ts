// A task to get the tests to pass: how one is known, and whether it has been done.
import type { Run } from '../chain/run.ts';
import type { CheckSummary, Measurement, Observation } from '../protocol/evidence.ts';
import { passesTests, proofOf, suitesOf } from '../protocol/proof.ts';
import { lackOf } from './no-evidence.ts';

const TESTS = String.raw`(?:tests?|specs|suites?|ci|pytest|jest|vitest|mocha)\b`;
const WHICH =
  '(?:(?:the|our|my|all|of|these|those|this|existing|remaining|whole|new|unit|integration|e2e|npm|pnpm|yarn|test) )*';
const BAD = '(?:failing|broken|red|hanging|crashing)';
const GOOD = String.raw`(?:pass(?:es|ing)?|green|(?:run|work)(?:n?ing)?(?! (?:faster|in|on|with|under)\b))\b`;

const ASKS_TO_MEND = [
  `(?:fix|mend|repair|unbreak|revive) ${WHICH}${TESTS}`,
  String.raw`(?<!\b(?:a|write|add|no) )${BAD} (?:\w+ )?${TESTS}`,
  String.raw`(?<!\b(?:no|if|when|unless|a|ensure|sure) ${WHICH})${TESTS} (?:(?:is|are|all|still|now|keeps?|ha(?:s|ve) been) )*(?:${BAD}|fails?|hangs?|crash(?:es)?|tim(?:es?|ing) out)\b`,
  String.raw`${TESTS} (?:do(?:es)? ?n[o'’]t|no longer|won['’]t|can ?n?[o'’]t) (?:even )?(?:pass|run|start|work|load|compile)e?s?\b`,
  String.raw`(?:make|get) ${WHICH}${TESTS}(?: in \S+)? (?:to |go )?${GOOD}`,
  String.raw`(?:so|until)(?: that)? ${WHICH}${TESTS}(?: in \S+)? (?:(?:is|are|all|go(?:es)?|can) )?(?:pass(?:es|ing)?|green|runs? again)\b`,
].map((form) => new RegExp(String.raw`\b${form}`, 'i'));

/** A guess. A wrong "no" is a refusal that names the flag, and a wrong "yes" cannot end in an approval. */
export function asksToMendTests(task: string): boolean {
  const words = task.replace(/[`*]/g, '').replace(/\s+/g, ' ');
  return ASKS_TO_MEND.some((form) => form.test(words));
}

export function isToMend({ task, fixTests }: { task: string; fixTests?: boolean }): boolean {
  return fixTests === true || asksToMendTests(task);
}

/** A journal may be from before that was decided at the start. */
export function mendsTests({ plan, task }: Pick<Run, 'plan' | 'task'>): boolean {
  return plan.mendsTests ?? asksToMendTests(task);
}

/** What such a task has yet to do. Unlike an old failure in any other run, it is the developer's to put right. */
export function unmended(run: Run, measurement: Measurement): Observation[] {
  if (!mendsTests(run)) return [];
  const base = run.baseline ?? measurement;
  const found = (subject: string, ...lines: (string | undefined)[]): Observation => ({
    code: 'tests_not_mended',
    subject,
    message: lines.filter(Boolean).join('\n'),
    blocking: run.baseline !== null,
  });
  const proof = proofOf(measurement, base);
  if (proof.is === 'lacking') {
    if (proof.suites.length === 0) return [found('tests', 'No check runs the tests. Give the project a test command.')];
    return proof.suites.map((suite) => found(suite.check.name, lackOf(suite), suite.lastLines));
  }
  // A new test that passes must not stand in for those that were to be mended.
  const red = suitesOf(base.checks, false).filter(({ outcome }) => outcome !== 'passed' && outcome !== 'no_tests');
  if (run.baseline === null || red.some((suite) => hasImproved(suite, measurement))) return [];
  return red.map(({ check }) =>
    found(check.name, `The task is to get the tests to pass, and all that failed in \`${check.run}\` still fails.`),
  );
}

function hasImproved(before: CheckSummary, { checks, tests, unloaded }: Measurement): boolean {
  const { name } = before.check;
  const now = checks.find(({ check }) => check.name === name);
  if (now === undefined || now.outcome === 'passed') return true;
  if (tests.some((test) => test.check === name && test.status === 'passed' && test.atBase === 'failed')) return true;
  const neverReachedItsTests = !before.counts?.failed && unloaded.length === 0;
  return neverReachedItsTests && passesTests(now);
}
