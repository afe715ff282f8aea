// The background runs whose endings are yet to be reported, each marked by an empty file. The marks outlive a session,
// and plugin/launch.mjs looks for them.

import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isOpeningPullRequest } from '../../chain/follow.ts';
import { JOURNAL_FILE } from '../../chain/layout.ts';
import type { Run } from '../../chain/run.ts';
import { type ChainStore, chainFolder, listChainIds } from '../../chain/store.ts';
import { isAlive } from '../../processes/identity.ts';
import { DEFAULT_CHECK_TIMEOUT_MS } from '../../protocol/plan.ts';

const FOLDER = join('.neuralrelay', 'followed');
/** Stands for a run whose id is not known yet. */
const STARTING = 'starting';
/** A start waits for the tests of the base. */
const LONGEST_START_MS = DEFAULT_CHECK_TIMEOUT_MS + 120_000;

export function follow({ root }: ChainStore, id: string): void {
  mkdirSync(join(root, FOLDER), { recursive: true });
  writeFileSync(join(root, FOLDER, id), '');
}

export function unfollow({ root }: ChainStore, id: string): void {
  rmSync(join(root, FOLDER, id), { force: true });
}

/** Esc kills this process. The run that it is starting may outlive it, and must not spend unseen. */
export async function whileStarting<Result>(store: ChainStore, start: () => Promise<Result>): Promise<Result> {
  follow(store, STARTING);
  return start().finally(() => unfollow(store, STARTING));
}

function adoptInterruptedStart(store: ChainStore): void {
  const modifiedAt = (...path: string[]): number => statSync(join(...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const since = modifiedAt(store.root, FOLDER, STARTING);
  if (since === 0) return;
  const begun = listChainIds(store).find((id) => modifiedAt(chainFolder(store, id), JOURNAL_FILE) > since);
  if (begun) follow(store, begun);
  if (begun || Date.now() - since > LONGEST_START_MS) unfollow(store, STARTING);
}

/** Oldest first. */
export function followedIds(store: ChainStore): string[] {
  adoptInterruptedStart(store);
  return listChainIds(store).filter((id) => existsSync(join(store.root, FOLDER, id)));
}

/** Running, opening its pull request, or sleeping through a spent quota with `--wait`. */
export function isUnderWay(run: Run): boolean {
  const sleeps = run.reason?.code === 'quota' && isAlive(run.process);
  return run.status === 'running' || isOpeningPullRequest(run) || sleeps;
}
