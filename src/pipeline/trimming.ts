// Which of a tester's tests the user is spared: the reproductions of bugs that stay, and those that prove nothing more.
import { roleOf } from '../chain/queries.ts';
import type { Run, StageRun } from '../chain/run.ts';
import { type Claim, findingBlocks, findingKey } from '../protocol/claims.ts';
import { idsOf, type MeasuredTest, type Measurement, testId } from '../protocol/evidence.ts';
import { rolesOf } from '../protocol/roles.ts';
import type { LeftOut } from '../protocol/trimming.ts';
import { UNCOVERED } from './ledger/settle.ts';

export function isTrimDue(run: Run): boolean {
  const isNew = (stage: StageRun): boolean => run.stages.indexOf(stage) >= run.trimming.stagesSeen;
  return reproductionsIn(run).length > 0 || prunedStages(run).some(isNew);
}

/** Whether to leave tests out has broken something, such as a linter's rule or a test that needed another. */
export function trimWentWrong({ trimming: { latest }, findings }: Run): boolean {
  return latest !== null && findings.some((one) => findingBlocks(one) && !latest.blockers.includes(findingKey(one)));
}

export function testsToLeaveOut(run: Run, measurement: Measurement): Record<LeftOut['as'], MeasuredTest[]> {
  const red = reproductionsIn(run);
  const pruned = new Set(prunedStages(run).flatMap(({ result }) => result?.ownTests ?? []));
  const isTheirs = (id: string): boolean => pruned.has(id) && !run.trimming.staying.includes(id);
  // One that was red has shown something. And to take out one that was weakened since would hide that.
  const disputed = run.findings
    .filter(({ code }) => code !== 'test_passes_without_change')
    .map(({ subject }) => subject);
  const isSpare = (test: MeasuredTest): boolean =>
    test.atBase === null && idsOf(test).some(isTheirs) && !idsOf(test).some((id) => disputed.includes(id));
  const spare = measurement.tests.filter((test) => test.status === 'passed' && isSpare(test));
  const needed = neededTests(run.claims, measurement, new Set(spare.map(testId)));
  return {
    surplus: spare.filter((test) => !needed.has(testId(test))),
    reproductions: measurement.tests.filter((test) => red.includes(testId(test))),
  };
}

function reproductionsIn({ findings, trimming }: Run): string[] {
  const gone = trimming.leftOut.flatMap(({ tests }) => tests);
  return findings
    .filter(({ code, blocking, resolved }) => code === 'test_newly_failing' && !blocking && !resolved)
    .map(({ subject }) => subject)
    .filter((id) => !gone.includes(id));
}

/**
 * Only our own tester is told that it keeps what it cites. With no developer the tests are the work itself, and a
 * tester that was told no claims has none to cite them for.
 */
function prunedStages(run: Run): StageRun[] {
  const { stages, settings } = run.plan;
  if (settings.briefs === 'task' || !rolesOf(stages).includes('developer')) return [];
  return run.stages.filter(
    (stage) => roleOf(run, stage) === 'tester' && stages[stage.position]?.builtIn && stage.result?.ownTests.length,
  );
}

/** Those that showed a bug, caught a mutant or ran a line that no other did; and for each other claim, its best. */
function neededTests(claims: readonly Claim[], { tests, mutation }: Measurement, spare: Set<string>): Set<string> {
  const needsAll = ({ kind, everFailed, text }: Claim): boolean =>
    kind === 'B' || everFailed === true || text.startsWith(UNCOVERED);
  const needed = new Set([
    ...claims.filter(needsAll).flatMap((claim) => claim.tests),
    ...(mutation?.mutants ?? []).flatMap(({ killedBy }) => killedBy ?? []),
  ]);
  const worth = (test: MeasuredTest): number =>
    4 * Number(test.bearing === 'runs_it') +
    2 * Number(test.passesWithoutChange === false) +
    Number(needed.has(testId(test)) || !spare.has(testId(test)));
  for (const claim of claims) {
    const [best] = tests.filter((test) => claim.tests.includes(testId(test))).toSorted((a, b) => worth(b) - worth(a));
    if (best) needed.add(testId(best));
  }
  return needed;
}

/** The ledger once these tests are gone. What a reproduction showed is still known. */
export function claimsWithout(run: Run, leftOut: readonly LeftOut[]): Claim[] {
  return run.claims.map((claim) => {
    const cited = leftOut.filter(({ tests }) => tests.some((id) => claim.tests.includes(id)));
    const file = cited.find(({ as }) => as === 'reproductions')?.file;
    const tests = claim.tests.filter((id) => !cited.some((group) => group.tests.includes(id)));
    return { ...claim, tests, ...(file && { reproduction: { file, cycle: run.reworks.length } }) };
  });
}
