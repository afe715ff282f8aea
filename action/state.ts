// What one step leaves for the next, in a folder that the runner empties after the job.
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type ChainStore, chainFolder, hasEvents, listChainIds } from '../src/chain/store.ts';
import { readHandoffDir } from '../src/config/handoff-dir.ts';
import { findProjectRoot } from '../src/config/project-root.ts';
import { UserError } from '../src/support/errors.ts';
import { oneLine } from '../src/support/text.ts';
import { input, type Order } from './inputs.ts';
import { runnerVariable } from './runner.ts';

interface Project {
  cwd: string;
  store: ChainStore;
  /** Its chains from before this run. */
  earlierIds: string[];
}

export interface State extends Project {
  folder: string;
  order: Order;
}

export async function findProject(): Promise<Project> {
  const cwd = resolve(runnerVariable('GITHUB_WORKSPACE'), input('working-directory'));
  if (!existsSync(cwd))
    throw new UserError(`working-directory: there is no ${oneLine(cwd)}. Check the project out first.`);
  const root = findProjectRoot(cwd);
  const store = { root, handoffDir: await readHandoffDir(root) };
  return { cwd, store, earlierIds: listChainIds(store) };
}

export function runBegunSince({ store, earlierIds }: Project): string | undefined {
  return listChainIds(store).find((id) => !earlierIds.includes(id) && hasEvents(chainFolder(store, id)));
}

export function newStateFolder(): string {
  return mkdtempSync(join(runnerVariable('RUNNER_TEMP'), 'neuralrelay-'));
}

export function saveState(state: State): void {
  writeFileSync(join(state.folder, 'state.json'), JSON.stringify(state));
}

export function loadState(): State {
  return JSON.parse(readFileSync(join(runnerVariable('NEURALRELAY_ACTION_STATE'), 'state.json'), 'utf8')) as State;
}

export function issueCache(folder: string): NodeJS.ProcessEnv {
  return { NEURALRELAY_ISSUE_CACHE: join(folder, 'issues') };
}
