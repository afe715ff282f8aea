import { type Observation, testId } from '../../protocol/evidence.ts';
import type { TreeId } from '../../protocol/tree.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import type { Past } from '../compare/history.ts';
import type { Judgement } from '../compare/judge.ts';
import type { Result } from '../runs/in-place.ts';
import type { Scratch } from '../runs/scratch.ts';
import type { ReadText } from '../sources/edits.ts';
import { unrunFiles, weakenedText } from './edited-text.ts';
import { narrowedCheck, type Versions } from './narrowing/narrowed-checks.ts';
import { tryOldTests } from './old-tests.ts';

export interface Inquiry {
  tree: TreeId;
  results: readonly Result[];
  judgement: Judgement;
  repository: Repository;
  read: ReadText;
  scratch: Scratch;
}

/** The ways in which tests and checks ask less than at the base or an earlier stage, beyond what their results show. */
export async function findWeakened(inquiry: Inquiry): Promise<Observation[]> {
  const { results, judgement, scratch } = inquiry;
  const { tests, pasts } = judgement;
  const observations: Observation[] = [];
  const brokenAtBase = pasts[0]?.measurement.unloaded ?? [];
  for (const past of pasts) {
    const versions = await versionsOf(past, inquiry);
    for (const result of results) {
      const own = tests.filter(({ check }) => check === result.run.check.name);
      observations.push(...(await narrowing(result, past, versions, judgement)));
      observations.push(...(await tryOldTests({ result, tests: own, past, brokenAtBase, scratch })));
    }
    observations.push(...weakenedText(past, tests, past === pasts[0]));
  }
  // Only where every test that ran is listed does a file's absence from the list mean anything.
  const allListed =
    tests.length > 0 &&
    results.every(({ run }) => run.incomplete === undefined) &&
    !judgement.observations.some(({ code, blocking }) => blocking && code !== 'test_gone');
  const unloaded = results.flatMap(({ run }) => run.unloaded.map(({ file }) => file));
  return [...observations, ...(allListed && pasts[0] ? unrunFiles(pasts[0].edits, pasts, { tests, unloaded }) : [])];
}

async function versionsOf({ edits }: Past, { tree, repository, read }: Inquiry): Promise<Versions> {
  const now = await repository.list(tree);
  const changes = new Map(
    [...edits.config, ...edits.source, ...edits.tests].map((change) => [change.path, change.before]),
  );
  const after: Versions['after'] = (path) => read(now.get(path) ?? null);
  return {
    // A file that only the user changed reads the same on both sides.
    before: (path) => (changes.has(path) ? read(changes.get(path) ?? null) : after(path)),
    after,
    changed: [...changes.keys()],
    files: [...now.keys()],
  };
}

async function narrowing(
  { run }: Result,
  { measurement, edits }: Past,
  versions: Versions,
  { observations }: Judgement,
): Promise<Observation[]> {
  const before = measurement.checks.find(({ check }) => check.name === run.check.name);
  if (before === undefined || before.outcome === 'no_tests' || versions.changed.length === 0) return [];
  const stopped = new Set(
    observations
      .filter(({ code, blocking }) => blocking && (code === 'test_gone' || code === 'test_skipped'))
      .map(({ subject }) => subject),
  );
  const edited = new Set(edits.tests.map(({ path }) => path));
  const stoppedTests = measurement.tests.filter(
    (test) => test.check === run.check.name && stopped.has(testId(test)) && !edited.has(test.file),
  ).length;
  return narrowedCheck(
    { before: before.check, after: run.check, itemised: before.counts !== null, stoppedTests },
    versions,
  );
}
