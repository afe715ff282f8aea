import { resolve } from 'node:path';
import { openRepository, type Repository } from '../../project/git/repository.ts';
import type { Plan } from '../../protocol/plan.ts';
import { type RunContext, withRunContext } from '../context.ts';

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

export function rootIn({ origin, path }: WorktreePlace): string {
  return resolve(path, origin.prefix);
}

export function repositoryIn(site: WorktreePlace): Promise<Repository> {
  return openRepository(rootIn(site), { exclude: [site.plan.settings.handoffDir] });
}

/** As `withRunContext`, in the worktree. */
export async function inWorktree<T>(
  site: WorktreePlace,
  signal: AbortSignal,
  work: (session: RunContext) => Promise<T>,
): Promise<T> {
  const { folder, plan } = site;
  return withRunContext({ folder, repository: await repositoryIn(site), plan, signal }, work);
}
