// Stryker on the lines that a commit's mutants were made of, with the project's own install of it.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { MutationReport } from '../../src/protocol/mutants.ts';
import { unique } from '../../src/support/collections.ts';

export interface StrykerRun {
  mutants: number;
  durationMs: number;
}

/** Undefined where it fails, as it does when any test is red. */
export function runStryker(root: string, config: string, ours: MutationReport): StrykerRun | undefined {
  const lines = unique(ours.mutants.map(({ path, line }) => `${path}:${line}-${line}`));
  const started = performance.now();
  const { status, stdout } = spawnSync(
    join(root, 'node_modules/.bin/stryker'),
    ['run', config, '--mutate', lines.join(','), '--reporters', 'clear-text'],
    { cwd: root, encoding: 'utf8', maxBuffer: 2 ** 28 },
  );
  const durationMs = Math.round(performance.now() - started);
  const mutants = Number(/ with (\d+) mutant/.exec(stdout ?? '')?.[1]);
  return status === 0 && mutants > 0 ? { mutants, durationMs } : undefined;
}
