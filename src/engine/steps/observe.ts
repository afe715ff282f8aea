import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { snapshotsRef } from '../../chain/layout.ts';
import { isOfTestsIn } from '../../chain/queries.ts';
import { attribute } from '../../pipeline/attribution.ts';
import { isCode } from '../../project/files.ts';
import { sum } from '../../support/collections.ts';
import { orUndefined } from '../../support/errors.ts';
import type { Engine } from '../engine.ts';

export async function observeTree(engine: Engine): Promise<void> {
  const { run, repository } = engine;
  const tree = await repository.snapshot();
  const stage = run.stages.at(-1)?.name ?? '';
  if (tree === run.tree) return engine.record({ type: 'tree_observed', tree, edits: [], shared: [], findings: [] });

  const [changes] = await Promise.all([
    repository.changes(run.tree, tree),
    repository.keep(snapshotsRef(run.id), tree, `Snapshot at ${stage || 'the start'}`),
  ]);
  const seen = changes.map((change) => ({ ...change, changedAt: changedAt(join(repository.root, change.path)) }));
  const { edits, shared, findings } = attribute(seen, run.unobserved ?? [], { stage, byproducts: run.byproducts });
  const routed = run.plan.stages.some(({ routing }) => routing !== 'fixed');
  const source = edits.filter(({ path }) => routed && isCode(path) && !isOfTestsIn(run, path));
  const patches = await repository.patch(source, { context: 0 });
  const lines = sum(patches.map(({ added, removed }) => added + removed));
  engine.record({ type: 'tree_observed', tree, edits, shared, lines, findings });
}

/** The inode's time, which `mv` and `cp -p` cannot carry over. For a file that is gone, that of its nearest folder. */
function changedAt(path: string): number {
  const stats = orUndefined(() => lstatSync(path));
  if (stats) return stats.ctimeMs;
  return dirname(path) === path ? 0 : changedAt(dirname(path));
}
