import { readMeasurement, writeChainText } from '../../chain/files.ts';
import { measurementFile, snapshotsRef } from '../../chain/layout.ts';
import { changeOf } from '../../chain/queries.ts';
import type { Measured } from '../../chain/run.ts';
import { byproductsAmong } from '../../pipeline/attribution.ts';
import { changedFindings, refresh } from '../../pipeline/ledger/refresh.ts';
import { mendsTests, withMendingCriteria } from '../../pipeline/mending.ts';
import { baseFault } from '../../pipeline/reasons.ts';
import { testId } from '../../protocol/evidence.ts';
import { recordChecksCutShort, withCheckChanges } from '../authors/checks.ts';
import { Pause } from '../context.ts';
import type { Engine } from '../engine.ts';
import type { Taken } from '../run-measurer.ts';

export async function measureTree(engine: Engine, whole: boolean): Promise<void> {
  const { measurer, repository, folder } = engine;
  const taken = await measurer
    .watch(take(engine, whole), (detail) => engine.record({ type: 'phase_changed', phase: 'checking', detail }))
    .catch(async (error: unknown) => {
      const isStopped = engine.signal.aborted && !(engine.signal.reason instanceof Pause);
      if (isStopped && !engine.run.given) await recordChecksCutShort(engine);
      throw error;
    });
  // The checks' results would be of neither tree.
  await engine.checkTree();
  if (engine.signal.reason instanceof Pause) return;
  const { run } = engine;
  const { measurement, treeAfter } = taken;
  // The base is not recorded, so that a resume measures it again once the user has put the set-up right.
  const fault = run.baseline || run.given ? undefined : baseFault(measurement, { mendsTests: mendsTests(run) });
  if (fault) {
    await recordChecksCutShort(engine);
    return engine.record({ type: 'run_halted', status: 'failed', reason: fault });
  }

  const { tree, checks, coverage, testFiles, kinds, mutants, reusedFrom } = measurement;
  const file = measurementFile(run);
  const measured: Measured = {
    tree,
    whole: measurement.whole,
    checks,
    coverage,
    testFiles,
    kinds,
    mutants,
    reusedFrom,
    file,
    treeAfter,
  };
  writeChainText(folder, file, JSON.stringify(measurement));
  if (tree !== run.tree && !run.given) await repository.keep(snapshotsRef(run.id), tree, 'Snapshot before the checks');
  if (treeAfter !== tree) await repository.keep(snapshotsRef(run.id), treeAfter, 'Snapshot after the checks');

  const ledger = run.baseline ? run.claims : withMendingCriteria(run, run.claims, measurement);
  const { claims, findings } = refresh(run, ledger, measurement);
  await withCheckChanges(engine, tree, treeAfter, (written) =>
    engine.record({
      type: 'tree_measured',
      measured,
      byproducts: byproductsAmong(written.aside),
      claims,
      ...written,
      findings: changedFindings(run, [...findings, ...written.findings]),
    }),
  );
}

function take({ run, measurer, folder }: Engine, whole: boolean): Promise<Taken> {
  if (run.baseline === null) return run.given ? measurer.measureGiven(run.given, run.tree) : measurer.measureBase();
  const accepted = run.stages.flatMap((stage) =>
    stage.progress.is === 'done' ? (stage.result?.measurement ?? []) : [],
  );
  // The tests of a given change are guarded from the agents, as an earlier stage's are.
  const given = run.asGiven !== null && run.stages.length > 0 ? [run.asGiven] : [];
  const leftOut = new Set(run.trimming.leftOut.flatMap(({ tests }) => tests));
  const earlier = [...new Set([run.baseline.file, ...given, ...accepted])]
    .map((file) => readMeasurement(folder, file))
    .map((past) => ({ ...past, tests: past.tests.filter((test) => !leftOut.has(testId(test))) }));
  const request = { tree: run.tree, work: changeOf(run), earlier, whole };
  return run.given ? measurer.measureGiven(run.given, request) : measurer.measure(request);
}
