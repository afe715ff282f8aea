// What one step leaves for the next, in a folder that the runner empties after the job.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ChainStore } from '../src/chain/store.ts';
import type { Order } from './inputs.ts';
import { runnerVariable } from './runner.ts';

export interface State {
  folder: string;
  cwd: string;
  store: ChainStore;
  order: Order;
  /** The project's chains from before this run. */
  earlierIds: string[];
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
