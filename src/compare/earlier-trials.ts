// What a comparison has done so far, kept so that one which ended early can go on without paying twice.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeChainJson } from '../chain/files.ts';
import { quote } from '../config/problems.ts';
import type { TreeId } from '../protocol/tree.ts';
import { orUndefined, UserError } from '../support/errors.ts';
import { type Trial, trialJson } from './analysis/trial.ts';
import type { Comparison } from './compare-file.ts';

export const COMPARISONS_DIR = '.neuralrelay/comparisons';
const FILE = 'progress.json';

export interface Course {
  /** From the project's root. */
  folder: string;
  /** Stands for all that must be the same for trials to be comparable. */
  setting: string;
  trials: Trial[];
}

export function settingOf({ tasks, arms, repeats }: Comparison, tree: TreeId): string {
  return createHash('sha256').update(JSON.stringify({ tasks, arms, repeats, tree })).digest('hex');
}

/** `changed` are written to their own folders too. */
export function saveTrials(root: string, { folder, setting, trials }: Course, changed: readonly Trial[]): void {
  for (const trial of changed) writeChainJson(join(root, trial.folder), 'trial.json', trialJson(trial));
  writeChainJson(join(root, folder), FILE, { setting, trials });
}

export function earlierTrials(root: string, id: string, setting: string): Trial[] {
  const file = join(root, COMPARISONS_DIR, id, FILE);
  const found = /^[\d-]+$/.test(id) && orUndefined(() => JSON.parse(readFileSync(file, 'utf8')) as Course | null);
  if (!found) throw new UserError(`--resume: ${COMPARISONS_DIR} has no comparison ${quote(id)} to go on with.`);
  if (found.setting === setting) return found.trials;
  throw new UserError(
    `Your files, the tasks or the pipelines have changed since comparison ${id} began, so new trials could not be compared with its own. Put them back, or leave out --resume.`,
  );
}
