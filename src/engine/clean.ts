import { lstatSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOG_FOLDER } from '../chain/layout.ts';
import { type Chain, CLEANED_FILE, openChain } from '../chain/open.ts';
import { isFinished } from '../chain/queries.ts';
import { chainFolder, listChainIds, type Store } from '../chain/store.ts';
import { onlyCopies, safeBlobs } from './only-copies.ts';
import { withWorkingTree } from './working-tree.ts';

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
}

const RECORDS = ['briefs', LOG_FOLDER];
/** `resume --rework` needs the measurements as it needs the snapshots, so they stay or go together. */
const EVIDENCE = 'evidence';

/** Prunes the finished runs whose last event came before `before`. */
export async function cleanRuns(
  store: Store,
  { before, dryRun }: { before: number; dryRun: boolean },
): Promise<Cleaning> {
  const left: Left[] = [];
  const due: string[] = [];
  for (const id of listChainIds(store)) {
    const chain = openChain(store, id);
    const why = whyLeft(chain, before);
    if (why) left.push({ id, ...why });
    else if (chain.kind === 'run' && !chain.run.cleaned) due.push(id);
  }
  if (due.length === 0) return { pruned: [], left };

  return withWorkingTree(store, 'clean', async (repository) => {
    const safe = await safeBlobs(repository);
    const pruned: Pruned[] = [];
    for (const id of due) {
      // Read again under the lock, since it may have been given another cycle a moment ago.
      const chain = openChain(store, id);
      if (chain.kind !== 'run' || whyLeft(chain, before)) continue;
      const kept = await onlyCopies(repository, id, chain.run, safe);
      const folder = chainFolder(store, id);
      const doomed = [...RECORDS, ...(kept.length > 0 ? [] : [EVIDENCE])].map((name) => join(folder, name));
      pruned.push({ id, bytes: doomed.reduce((total, path) => total + sizeOf(path), 0), onlyCopies: kept });
      if (dryRun) continue;
      if (kept.length === 0) {
        await repository.forget(id);
        writeFileSync(join(folder, CLEANED_FILE), '', { flag: 'wx' });
      }
      for (const path of doomed) rmSync(path, { recursive: true, force: true });
    }
    return { pruned, left };
  });
}

function whyLeft(chain: Chain, before: number): Omit<Left, 'id'> | undefined {
  if (chain.kind === 'legacy') return { reason: 'legacy', message: 'a chain of NeuralRelay 1.2' };
  if (chain.kind === 'unreadable') return { reason: 'unreadable', message: chain.problem };
  if (chain.kind === 'empty') return undefined;
  const { status, undone, updatedAt } = chain.run;
  if (status === 'running') return { reason: 'unfinished', message: 'running' };
  if (!isFinished(status) && !undone) return { reason: 'unfinished', message: `${status}, and can be resumed` };
  return Date.parse(updatedAt) > before ? { reason: 'recent', message: 'not old enough' } : undefined;
}

function sizeOf(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return readdirSync(path).reduce((total, name) => total + sizeOf(join(path, name)), 0);
}
