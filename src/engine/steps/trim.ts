// Takes some of a tester's tests out of the change, and keeps them with the run.
import { isUtf8 } from 'node:buffer';
import { readMeasurement, writeChainText } from '../../chain/files.ts';
import { leftOutFile, snapshotsRef } from '../../chain/layout.ts';
import { roleOf, workOf } from '../../chain/queries.ts';
import { mayBeIn } from '../../evidence/sources/declarations.ts';
import { withoutTests } from '../../evidence/sources/without-tests.ts';
import type { SeenCall } from '../../pipeline/attribution.ts';
import { changedFindings, refresh } from '../../pipeline/ledger/refresh.ts';
import { claimsWithout, testsToLeaveOut } from '../../pipeline/trimming.ts';
import { toTreePath } from '../../project/git/paths.ts';
import type { Repository } from '../../project/git/repository.ts';
import { isSameVersion } from '../../project/git/revert-file.ts';
import { findObstacles, writeChanges } from '../../project/git/working-files.ts';
import { type MeasuredTest, testId } from '../../protocol/evidence.ts';
import { type FileChange, type FileVersion, netChanges, reversed } from '../../protocol/tree.ts';
import type { LeftOut } from '../../protocol/trimming.ts';
import type { Engine } from '../engine.ts';

/** Only decides. The edits are made by `writeTrim`, so that after a crash they are still known to be the run's. */
export async function trimTests(engine: Engine): Promise<void> {
  const { run, folder, repository } = engine;
  const measurement = readMeasurement(folder, run.measured?.file ?? '');
  const unwanted = testsToLeaveOut(run, measurement);
  const files = new Map<string, FileVersion | null>(await repository.list(run.tree));
  const written = workOf(run, (stage) => roleOf(run, stage) === 'tester');
  const edits: FileChange[] = [];
  const leftOut: LeftOut[] = [];
  const isGone = (test: MeasuredTest): boolean => leftOut.some(({ tests }) => tests.includes(testId(test)));

  // Reproductions go last, so that their patch fits the change as it is delivered.
  for (const as of ['surplus', 'reproductions'] as const) {
    const present = measurement.tests.filter((test) => !isGone(test));
    const cuts: Cut[] = [];
    for (const { path, before } of written) {
      const now = files.get(path);
      const made = now && (await cut(repository, { path, now, earlier: before }, unwanted[as], present));
      if (made) cuts.push(made);
    }
    if (cuts.length === 0) continue;
    for (const { path, after } of cuts) files.set(path, after);
    edits.push(...cuts);
    const file = leftOutFile(run, as);
    writeChainText(folder, file, await patchText(repository, cuts.map(reversed)));
    leftOut.push({ as, file, tests: cuts.flatMap(({ removed }) => removed) });
  }

  const changes = netChanges(edits);
  const versions = changes.map(({ path, after }) => ({ path, version: after }));
  if (changes.length > 0)
    await repository.keep(snapshotsRef(run.id), await repository.withFiles(run.tree, versions), 'Less some tests');
  const staying = unwanted.reproductions.filter((test) => !isGone(test)).map(testId);
  const trimming = { ...run.trimming, staying: [...run.trimming.staying, ...staying] };
  engine.record({
    type: 'tests_left_out',
    stage: run.stages.findLastIndex((stage) => roleOf(run, stage) === 'tester'),
    changes,
    leftOut,
    staying,
    claims: claimsWithout(run, leftOut),
    findings: changedFindings(run, refresh({ ...run, trimming }, run.claims, measurement).findings),
  });
}

type Cut = FileChange & { removed: string[] };

async function cut(
  repository: Repository,
  { path, now, earlier }: { path: string; now: FileVersion; earlier: FileVersion | null },
  tests: readonly MeasuredTest[],
  present: readonly MeasuredTest[],
): Promise<Cut | undefined> {
  const unwanted = tests.filter(({ file }) => mayBeIn(file, path));
  if (unwanted.length === 0) return undefined;
  const bytes = await repository.readBlob(now.blob);
  if (!isUtf8(bytes)) return undefined;
  const file = { path, text: String(bytes), earlier: earlier && String(await repository.readBlob(earlier.blob)) };
  const kept = present.filter((test) => mayBeIn(test.file, path) && !unwanted.includes(test));
  const { text, removed } = await withoutTests(file, { unwanted, kept });
  const after = text === null ? null : { mode: now.mode, blob: await repository.addBlob(Buffer.from(text)) };
  const change = { path, before: now, after };
  return removed.length > 0 && findObstacles(repository, [change]).length === 0 ? { ...change, removed } : undefined;
}

/** As `git apply` takes it. */
async function patchText(repository: Repository, changes: readonly FileChange[]): Promise<string> {
  const patches = await repository.patch(changes);
  const pieces = patches.map(({ path, text }, at) => {
    const name = toTreePath(repository.prefix, path);
    return `--- ${changes[at]?.before ? `a/${name}` : '/dev/null'}\t\n+++ b/${name}\t\n${text}`;
  });
  return pieces.join('');
}

/** Makes the edits that are decided, but in no file that somebody has saved since. Returns them as calls. */
export async function writeTrim({ run, repository }: Engine): Promise<SeenCall[]> {
  const { changes = [] } = run.trimming.unwritten ?? {};
  if (changes.length === 0) return [];
  const files = await repository.list(await repository.snapshot());
  const holds = (path: string, version: FileVersion | null): boolean => isSameVersion(files.get(path) ?? null, version);
  const due = changes.filter(({ path, before }) => holds(path, before));
  await writeChanges(repository, due);
  const call = {
    id: '',
    tool: '',
    summary: '',
    effect: 'edit',
    startedAt: run.lookedAt,
    ran: true,
    watched: true,
  } as const;
  return [...due, ...changes.filter(({ path, after }) => holds(path, after))].map(({ path }) => ({ ...call, path }));
}
