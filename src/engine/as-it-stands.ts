// What no journal tells of a run, for showing it. Nothing here takes a lock or writes an event.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { endCalls } from '../chain/fold-resume.ts';
import { JOURNAL_FILE } from '../chain/layout.ts';
import type { OpenedRun } from '../chain/open.ts';
import { type ChainStore, chainFolder } from '../chain/store.ts';
import { attribute } from '../pipeline/attribution.ts';
import { changedAt } from '../project/git/paths.ts';
import { type Landing, landingOf } from './landing.ts';
import { repositoryOf } from './locks.ts';

/** `page` is its address on a dashboard. */
export type ShownRun = OpenedRun & { landing?: Landing; page?: string };

/** A chain that was copied here, or whose snapshots are gone, is shown as its journal has it. */
export async function asItStands(run: OpenedRun, store: ChainStore): Promise<ShownRun> {
  return { ...(await withLiveEdits(run, store)), landing: await landingOf(run, store).catch(() => undefined) };
}

/** With the edits that its agent has made since the run last looked at the tree, judged as the run would judge them. */
export async function withLiveEdits(run: OpenedRun, store: ChainStore): Promise<OpenedRun> {
  if (run.undone || !run.unobserved?.some(({ effect }) => effect !== 'none')) return run;
  try {
    const repository = (await repositoryOf({ ...store, root: run.worktree?.root ?? store.root })).aside();
    const tree = await repository.snapshot();
    const changes = await repository.changes(run.tree, tree);
    const seen = changes.map((change) => ({ ...change, changedAt: changedAt(repository.root, change.path) }));
    const { mtime: lastAlive } = statSync(join(chainFolder(store, run.id), JOURNAL_FILE));
    const calls = run.status === 'running' ? run.unobserved : endCalls(run.unobserved, lastAlive.toISOString());
    const own = attribute(seen, calls, run.byproducts).filter(({ by }) => by === 'agent');
    if (own.length === 0) return run;
    const edits = [...run.edits, { stage: run.stages.length - 1, changes: own }];
    return { ...run, tree, edits, unobserved: null };
  } catch {
    return run;
  }
}
