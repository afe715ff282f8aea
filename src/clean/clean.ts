import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { existingBackup } from '../chain/backup.ts';
import { LOG_FOLDER } from '../chain/layout.ts';
import { type Chain, CLEANED_FILE, openChain } from '../chain/open.ts';
import { isFinished, onlyMeasures } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { backupStore, type ChainStore, chainFolder, listChainIds, listKnownIds } from '../chain/store.ts';
import { repositoryOf, withLock, withWorkingTree } from '../engine/locks.ts';
import { removeSpares } from '../project/copy/spares.ts';
import { removeStandingCopies } from '../project/copy/standing-places.ts';
import { locateRepository } from '../project/git/location.ts';
import type { Repository } from '../project/git/repository.ts';
import { sum, unique } from '../support/collections.ts';
import { sizeOf } from '../support/folders.ts';
import { cleanKept, type KeptCleaning } from './kept-files.ts';
import { type Pruning, type Swept, sweepWorktrees } from './old-worktrees.ts';
import { onlyCopies, safeBlobs } from './only-copies.ts';

export interface Pruned {
  id: string;
  /** Of the files removed. */
  bytes: number;
  /** The paths for whose sake its snapshots were kept. */
  onlyCopies: string[];
}

interface Left {
  id: string;
  reason: 'recent' | 'unfinished' | 'legacy' | 'unreadable';
  message: string;
}

export interface Cleaning {
  pruned: Pruned[];
  left: Left[];
  worktrees: Swept[];
  /** The git folder that has the snapshots. */
  storeFolder: string;
  /** The bytes by which that shrank. Null where it could not, because a run is at work. */
  freed: number | null;
  ignored: KeptCleaning;
}

const RECORDS = ['briefs', LOG_FOLDER];
/** `resume --rework` needs the measurements as it needs the snapshots, so they stay or go together. */
const EVIDENCE = 'evidence';

/** Prunes the finished runs whose last event came before `before`, and removes the worktrees of all runs that old. */
export async function cleanRuns(store: ChainStore, pruning: Pruning): Promise<Cleaning> {
  const present = new Set(listChainIds(store));
  // A chain that was deleted is pruned in its backup, and so for good.
  const storeOf = (id: string): ChainStore => (present.has(id) ? store : (backupStore(store) ?? store));
  const chains = listKnownIds(store).map((id) => openChain(storeOf(id), id));
  const left = chains.flatMap((chain) => whyLeft(chain, pruning.before) ?? []);
  const due = chains.flatMap((chain) =>
    chain.kind === 'run' && !chain.run.cleaned && !whyLeft(chain, pruning.before) ? [chain.run] : [],
  );
  const inPlace = chains.filter(({ id }) => present.has(id));
  const worktrees = await sweepWorktrees(store, inPlace, pruning);
  const { treeRoot, storeFolder } = await locateRepository(store.root);
  if (!pruning.dryRun) await Promise.all([removeSpares(treeRoot), removeStandingCopies(treeRoot)]);

  const pruneAll = async (repository: Repository): Promise<Pruned[]> => {
    if (due.length === 0) return [];
    const safe = await safeBlobs(repository);
    const pruned: Pruned[] = [];
    for (const run of due) {
      const swept = worktrees.find(({ id }) => id === run.id);
      if (swept?.obstacle) continue;
      const unsaved = pruning.dryRun ? (swept?.saved ?? []) : [];
      const found = storeOf(run.id);
      const work = (): Promise<Pruned[]> =>
        prune(run, { store, found, repository, safe, unsaved, dryRun: pruning.dryRun });
      pruned.push(...(await (run.worktree ? withLock(chainFolder(found, run.id), 'clean', work) : work())));
    }
    return pruned;
  };
  if (due.length === 0 && !existsSync(storeFolder))
    return { pruned: [], left, worktrees, storeFolder, freed: 0, ignored: { freed: 0, onlyCopies: [] } };
  const repository = await repositoryOf(store);
  const needsTree = due.some(({ worktree }) => worktree === null);
  const pruned = await (needsTree ? withWorkingTree(store, 'clean', pruneAll) : pruneAll(repository));
  const ignored = await cleanKept(repository, { chains, spared: left.map(({ id }) => id) }, pruning);
  return { pruned, left, worktrees, storeFolder, ignored, freed: pruning.dryRun ? 0 : await repository.compact() };
}

interface PruneContext {
  store: ChainStore;
  /** Where the chain is: `store`, or its backups. */
  found: ChainStore;
  repository: Repository;
  safe: ReadonlySet<string>;
  /** What a real clean would have saved from the run's worktree by now. */
  unsaved: string[];
  dryRun: boolean;
}

async function prune(run: Run, { store, found, repository, safe, unsaved, dryRun }: PruneContext): Promise<Pruned[]> {
  const { id, status, stages } = run;
  // Read again under the lock, since it may have been given another cycle a moment ago.
  const chain = openChain(found, id);
  if (chain.kind !== 'run' || chain.run.stages.length !== stages.length || chain.run.status !== status) return [];
  const kept = unique([...(await onlyCopies(repository, chain.run, safe)), ...unsaved]);
  const folder = chainFolder(store, id);
  const backup = existingBackup(folder);
  const within = (place: string): string[] =>
    [...RECORDS, ...(kept.length > 0 ? [] : [EVIDENCE])].map((name) => join(place, name));
  // With the snapshots goes all that a backup is for.
  const ofBackup = backup === undefined ? [] : kept.length > 0 ? within(backup) : [backup];
  const doomed = [...within(folder), ...ofBackup];
  const pruned = [{ id, bytes: sum(doomed.map(sizeOf)), onlyCopies: kept }];
  if (dryRun) return pruned;
  if (kept.length === 0) {
    await repository.forget(id);
    writeFileSync(join(chainFolder(found, id), CLEANED_FILE), '', { flag: 'wx' });
  }
  for (const path of doomed) rmSync(path, { recursive: true, force: true });
  return pruned;
}

function whyLeft(chain: Chain, before: number): Left | undefined {
  const { id } = chain;
  if (chain.kind === 'unreadable') return { id, reason: 'unreadable', message: chain.problem };
  if (chain.kind === 'empty') return undefined;
  const { status, undone, updatedAt, selfReported } = chain.run;
  if (selfReported) return { id, reason: 'legacy', message: 'a chain of NeuralRelay 1.2' };
  if (status === 'running') return { id, reason: 'unfinished', message: 'running' };
  if (!isFinished(status) && !undone && !onlyMeasures(chain.run))
    return { id, reason: 'unfinished', message: `${status}, and can be resumed` };
  return Date.parse(updatedAt) > before ? { id, reason: 'recent', message: 'not old enough' } : undefined;
}
