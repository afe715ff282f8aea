import { readMeasurement, writeChainText } from '../../chain/files.ts';
import { measurementFile, snapshotsRef } from '../../chain/layout.ts';
import { workOf } from '../../chain/queries.ts';
import type { Measured } from '../../chain/run.ts';
import { attributeToChecks } from '../../pipeline/attribution.ts';
import { changedFindings, refresh } from '../../pipeline/ledger/refresh.ts';
import { mendsTests } from '../../pipeline/mending.ts';
import { baseFault } from '../../pipeline/reasons.ts';
import type { Taken } from '../checker.ts';
import type { Engine } from '../engine.ts';

export async function measureTree(engine: Engine, whole: boolean): Promise<void> {
  const { checker, repository, folder } = engine;
  const { measurement, treeAfter } = await checker.watch(take(engine, whole), (detail) =>
    engine.record({ type: 'phase_changed', phase: 'checking', detail }),
  );
  const { run } = engine;
  // The base is not recorded, so that a resume measures it again once the user has put the set-up right.
  const fault = run.baseline ? undefined : baseFault(measurement, { mendsTests: mendsTests(run) });
  if (fault) return engine.record({ type: 'run_halted', status: 'failed', reason: fault });

  const { tree, checks, coverage, testFiles } = measurement;
  const file = measurementFile(run);
  const measured: Measured = { tree, whole: measurement.whole, checks, coverage, testFiles, file, treeAfter };
  writeChainText(folder, file, JSON.stringify(measurement));
  if (tree !== run.tree) await repository.keep(snapshotsRef(run.id), tree, 'Snapshot before the checks');
  if (treeAfter !== tree) await repository.keep(snapshotsRef(run.id), treeAfter, 'Snapshot after the checks');

  const changes = treeAfter === tree ? [] : await repository.changes(tree, treeAfter);
  const written = attributeToChecks(changes, run.stages.at(-1)?.name ?? '');
  const { claims, findings } = refresh(run, run.claims, measurement);
  engine.record({
    type: 'tree_measured',
    measured,
    byproducts: written.byproducts,
    claims,
    findings: changedFindings(run, [...findings, ...written.findings]),
  });
}

function take({ run, checker, folder }: Engine, whole: boolean): Promise<Taken> {
  if (run.baseline === null) return checker.measureBase();
  const accepted = run.stages.flatMap((stage) =>
    stage.progress.is === 'done' ? (stage.result?.measurement ?? []) : [],
  );
  const earlier = [...new Set([run.baseline.file, ...accepted])].map((file) => readMeasurement(folder, file));
  return checker.measure({ tree: run.tree, work: workOf(run), earlier, whole });
}
