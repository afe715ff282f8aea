import { resolve } from 'node:path';
import { openRepository, type Repository } from '../../project/git/repository.ts';
import type { Plan } from '../../protocol/plan.ts';
import { type Session, withSession } from '../session.ts';

/** A run's worktree, and what it belongs to. */
export interface Site {
  /** The user's project. */
  origin: Repository;
  /** Git's root in the worktree. */
  path: string;
  /** The run's chain. */
  folder: string;
  plan: Plan;
}

export function rootIn({ origin, path }: Site): string {
  return resolve(path, origin.prefix);
}

export function repositoryIn(site: Site): Promise<Repository> {
  return openRepository(rootIn(site), { exclude: [site.plan.settings.handoffDir] });
}

/** As `withSession`, in the worktree. */
export async function inWorktree<T>(
  site: Site,
  signal: AbortSignal,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { folder, plan } = site;
  return withSession({ folder, repository: await repositoryIn(site), plan, signal }, work);
}
