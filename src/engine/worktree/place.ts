import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { openRepository, type Repository } from '../../project/git/repository.ts';
import { reconnect } from '../../project/worktrees/linked.ts';
import { readLabel } from '../../project/worktrees/places.ts';
import type { Plan } from '../../protocol/plan.ts';
import { withRunContext } from '../context.ts';
import type { RunContext } from '../engine.ts';

/** A run's worktree, and what it belongs to. */
export interface WorktreePlace {
  /** The user's project. */
  origin: Repository;
  /** Git's root in the worktree. */
  path: string;
  /** The run's chain. */
  folder: string;
  plan: Plan;
}

export type WorktreeContext = RunContext & WorktreePlace;

export function rootIn({ origin, path }: WorktreePlace): string {
  return resolve(path, origin.prefix);
}

/** Whether the worktree is there and was made whole. One whose repository has moved is pointed at it again. */
export async function isIntact({ origin, path }: Pick<WorktreePlace, 'origin' | 'path'>): Promise<boolean> {
  if (!readLabel(path)?.furnishings || !existsSync(join(path, '.git'))) return false;
  await reconnect(origin, path);
  return true;
}

/** As `withRunContext`, in the worktree. */
export async function inWorktree<T>(
  place: WorktreePlace,
  signal: AbortSignal,
  work: (context: WorktreeContext) => Promise<T>,
): Promise<T> {
  const { folder, plan, origin } = place;
  const repository = await openRepository(rootIn(place), { exclude: [plan.settings.handoffDir] });
  return withRunContext({ folder, repository, plan, origin, signal }, (context) => work({ ...context, ...place }));
}
