import { resolve } from 'node:path';
import type { Plan } from '../../protocol/plan.ts';
import { openRepository, type Repository } from '../../workspace/git/repository.ts';
import { withRelocatedVariables } from '../../workspace/worktrees/relocation.ts';
import { type Session, withSession } from '../session.ts';
import { sharedInstalls } from './python.ts';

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

/** As `withSession`, in the worktree. What `work` starts has variables that lead there and not to the user's tree. */
export async function inWorktree<T>(
  site: Site,
  signal: AbortSignal,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { origin, path, folder, plan } = site;
  const [repository, installs] = await Promise.all([repositoryIn(site), sharedInstalls(origin, plan)]);
  const pythonPath = [...new Set(installs.flatMap(({ sources }) => sources.map((source) => resolve(path, source))))];
  return withRelocatedVariables({ from: origin.treeRoot, to: path, pythonPath }, () =>
    withSession({ folder, repository, plan, signal }, work),
  );
}
