// A task to get the tests to pass: how one is known, and whether it has been done.
import type { Run } from '../chain/run.ts';
import type { Claim } from '../protocol/claims.ts';
import { type Measurement, type Observation, testId } from '../protocol/evidence.ts';
import { proofOf, suitesOf } from '../protocol/proof.ts';
import { groupBy, unique } from '../support/collections.ts';
import { count } from '../support/text.ts';
import { nextId, UNJUDGED } from './ledger/raise.ts';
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

/** A guess. A wrong "yes" asks too much of a run, and a wrong "no" too little. */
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

/** A test that is red on the base, or a file of tests that does not load there. */
interface Red {
  file: string;
  title?: string;
  /** How a claim cites it. */
  cited: string;
}

const ALL_OF_THEM = new RegExp(
  String.raw`\b(?:ci|suite)\b|\ball ${WHICH}(?:${BAD} )?tests\b|\b(?:make|get|fix) (?:the |our )?(?:${BAD} )?tests\b(?! (?:in|for|of|under)\b)`,
  'i',
);
const QUALIFIER =
  /([\w./-]+)(?= (?:tests?|specs?)(?![\w/]))|\b(?:tests?|specs?) (?:in|for|of|under) (?:the )?([\w./-]*\w)/gi;
const SAYS_NOTHING = new RegExp(`^(?:${WHICH}|(?:${BAD}|in|an?|and|two|three|both|some|fix|make|get) )$`, 'i');
const MOST_CRITERIA = 10;

/** Those that the task points at, by file, title or a word such as "the parser tests". Else all. */
export function redsMeant<One extends Red>(task: string, reds: readonly One[]): One[] {
  const text = task
    .replace(/[`*"']/g, '')
    .replace(/\s+/g, ' ')
    .toLowerCase();
  if (ALL_OF_THEM.test(text)) return [...reds];
  const words = [...text.matchAll(QUALIFIER)].map(([, before, after = '']) => before ?? after);
  const qualifiers = words.filter((word) => !SAYS_NOTHING.test(`${word} `));
  const named = reds.filter(({ file, title = '', cited }) => {
    const names = [file.replace(/.*\//, ''), /[ _]/.test(title) ? title.replace(/[`*"']/g, '') : ''];
    const isNamed = names.some((name) => name !== '' && text.includes(name.toLowerCase()));
    return isNamed || qualifiers.some((word) => cited.toLowerCase().includes(word));
  });
  return named.length > 0 ? named : [...reds];
}

/** The ledger with what is red on the base as criteria: one for each test, for each file, or for them all. */
export function withMendingCriteria(run: Run, ledger: readonly Claim[], base: Measurement): Claim[] {
  const claims = [...ledger];
  if (!mendsTests(run)) return claims;
  const failing = base.tests.filter(({ status }) => status === 'failed');
  const reds = redsMeant<Red>(run.task, [
    ...failing.map((test) => ({ file: test.file, title: test.title, cited: testId(test) })),
    ...base.unloaded.map((file) => ({ file, cited: file })),
  ]);
  const ways = [groupBy(reds, ({ cited }) => cited), groupBy(reds, ({ file }) => file)];
  for (const group of ways.find(({ size }) => size <= MOST_CRITERIA)?.values() ?? [reds]) {
    const tests = group.map(({ cited }) => cited);
    const stated = { kind: 'AC', text: criterionFor(group), stage: 'you', raisedIn: -1 } as const;
    claims.push({ id: nextId(claims, 'AC'), ...stated, ...UNJUDGED, tests, toMend: tests });
  }
  return claims;
}

function criterionFor(group: readonly Red[]): string {
  const { file = '', title } = group[0] ?? {};
  if (group.length === 1)
    return title === undefined ? `The tests of ${file} load and pass` : `The failing test "${title}" passes`;
  const where = group.every((one) => one.file === file) ? ` of ${file}` : '';
  return `The ${count(group.length, 'failing test')}${where} pass`;
}

/** A criterion about a file that did not load is about each test in it, once there are any. `verify` settles it. */
export function byItsFiles(claim: Claim, { tests, unloaded }: Measurement, verify: (claim: Claim) => Claim): Claim {
  const files = claim.toMend;
  if (files === undefined || claim.twin) return verify(claim);
  const inFiles = tests.filter(({ file }) => files.includes(file)).map(testId);
  const settled = verify({ ...claim, tests: unique([...claim.tests, ...inFiles]) });
  const broken = unloaded.filter((file) => files.includes(file));
  if (broken.length === 0) return settled;
  return { ...settled, status: 'fail', verified: true, tests: unique([...settled.tests, ...broken]), missingTests: [] };
}

/** An old failure only informs, but here it is the task, and so the developer's to put right. */
export function withUnmended(
  run: Run,
  observations: readonly Observation[],
  claims: readonly Claim[],
  measurement: Measurement,
): Observation[] {
  if (!mendsTests(run)) return [...observations];
  const base = run.baseline ?? measurement;
  const criteria = claims.filter(({ toMend }) => toMend !== undefined);
  const owed = criteria.flatMap(({ twin, toMend = [], tests }) => (twin ? [] : [...toMend, ...tests]));
  const suites = suitesOf(base.checks, false).map(({ check }) => check.name);
  const proof = proofOf(measurement, base);
  const isOwed = ({ code, subject, blocking }: Observation): boolean => {
    if (blocking) return false;
    // A linter that was red is part of "CI", and no part of "the tests".
    if (code === 'check_failed')
      return proof.is !== 'lacking' && (suites.includes(subject) || /\bci\b/i.test(run.task));
    const isRed = code === 'test_already_failing' || code === 'test_did_not_load';
    return isRed && (criteria.length === 0 || owed.includes(subject));
  };
  const unmended = { code: 'tests_not_mended', blocking: run.baseline !== null } as const;
  const seen = observations.map((one) => (isOwed(one) ? { ...one, ...unmended } : one));
  if (proof.is !== 'lacking') return seen;
  const lacks = proof.suites.map((suite) => ({
    subject: suite.check.name,
    message: [lackOf(suite), suite.lastLines].filter(Boolean).join('\n'),
  }));
  const none = { subject: 'tests', message: 'No check runs the tests. Give the project a test command.' };
  return [...seen, ...(lacks.length > 0 ? lacks : [none]).map((lack) => ({ ...lack, ...unmended }))];
}
