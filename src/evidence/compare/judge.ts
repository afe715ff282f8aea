import type { Measurement, Observation } from '../../protocol/evidence.ts';
import { runsTests } from '../../protocol/proof.ts';
import { groupBy, unique } from '../collections.ts';
import { digest } from '../digest.ts';
import type { CheckRun } from '../runs/check-run.ts';
import { type CheckAtBase, checkFindings, checkLimits } from './check-findings.ts';
import { type Earlier, type History, traceHistory } from './history.ts';
import { changesWhatRuns, missingTests } from './missing-tests.ts';
import { redTests, skippedTests } from './test-findings.ts';

export interface Judgement extends History {
  observations: Observation[];
}

/** All that the results of the checks show by themselves, beside the earlier ones. With none, they are the base. */
export function judge(runs: readonly CheckRun[], earlier: readonly Earlier[]): Judgement {
  const results = runs.flatMap(({ check, tests }) => (tests ?? []).map((test) => ({ ...test, check: check.name })));
  const history = traceHistory(results, earlier);
  const [base] = history.pasts;
  const ofChecks = runs.flatMap((run) => {
    const before = base && checkAt(base.measurement, run.check.name);
    const found = checkFindings(run, before, base?.edits.renames ?? new Map());
    return [...found.map((finding) => (base ? finding : { ...finding, blocking: false })), ...checkLimits(run, before)];
  });
  const lost = lostChecks(runs, history);
  const red = redTests(history, runs);
  const blocked = new Set(
    [...ofChecks, ...lost, ...red].filter(({ blocking }) => blocking).map(({ subject }) => subject),
  );
  const stopped = new Set([
    ...blocked,
    ...history.tests
      .filter(({ status, atBase }) => status === 'failed' && atBase !== 'failed')
      .map(({ check }) => check),
    ...runs.filter(({ unloaded }) => unloaded.some(({ file }) => blocked.has(file))).map(({ check }) => check.name),
  ]);
  const observations = [
    ...red,
    ...ofChecks,
    ...lost,
    ...skippedTests(history),
    ...missingTests(history, runs, stopped),
    ...untested(runs),
  ];
  return { ...history, observations };
}

export function checkAt({ checks, details }: Measurement, name: string): CheckAtBase | undefined {
  const summary = checks.find(({ check }) => check.name === name);
  return summary && { exitCode: null, unloaded: [], diagnostics: [], ...details?.[name], ...summary };
}

/** Checks that told more at an earlier stage: they are no longer found, or no longer give results test by test. */
function lostChecks(runs: readonly CheckRun[], { pasts }: History): Observation[] {
  return pasts.flatMap(({ measurement, edits, successors }) =>
    measurement.checks.flatMap(({ check, outcome, counts }): Observation[] => {
      const lost = (message: string): Observation[] => [
        {
          code: 'check_changed',
          subject: check.name,
          message,
          blocking: true,
          files: edits.config.map(({ path }) => path),
        },
      ];
      const own = measurement.tests.filter((test) => test.check === check.name);
      const runElsewhere = own.length > 0 && own.every((test) => successors.has(test));
      if (runElsewhere || outcome === 'no_tests' || outcome === 'cannot_start') return [];
      const run = runs.find((now) => now.check.name === check.name);
      if (run === undefined) return lost(`\`${check.run}\` is no longer among the project's checks.`);
      // With no such edit, the silence is not the agents' doing, and its tests are said to be not run.
      const silent = run.tests === null && run.outcome === 'passed' && changesWhatRuns(edits);
      const hadTests = counts !== null && own.length > 0;
      return hadTests && silent ? lost(`\`${run.check.run}\` no longer gives results test by test.`) : [];
    }),
  );
}

function untested(runs: readonly CheckRun[]): Observation[] {
  if (runs.some(({ check, tests }) => tests !== null || runsTests(check))) return [];
  const found = runs.length === 0 ? 'No checks were found' : 'None of the checks runs tests';
  const message = `${found}, so no test was run. Name the test command under \`checks\` in neuralrelay.yaml.`;
  return [{ code: 'not_checked', subject: 'tests', message, blocking: false }];
}

/** One observation for each code and subject, although it may hold against the base and against several stages. */
export function distinct(observations: readonly Observation[]): Observation[] {
  return [...groupBy(observations, ({ code, subject }) => `${code}\n${subject}`).values()].flatMap((group) => {
    const chosen = group.find(({ blocking }) => blocking) ?? group[0];
    if (chosen === undefined) return [];
    const files = unique(group.flatMap((observation) => observation.files ?? []));
    const fingerprints = unique(group.flatMap(({ fingerprint }) => fingerprint ?? []));
    return {
      ...chosen,
      ...(files.length > 0 && { files }),
      ...(fingerprints.length > 0 && { fingerprint: digest(fingerprints) }),
    };
  });
}
