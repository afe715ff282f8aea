// Judges one real commit with `neuralrelay verify`, against its parent and with no configuration.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT_CODES, EXIT_USAGE } from '../../src/cli/exit-codes.ts';
import { isDeclarable } from '../../src/pipeline/ledger/declarations.ts';
import { namesIn } from '../../src/project/paths.ts';
import type { Measurement, Observation } from '../../src/protocol/evidence.ts';
import type { MutationReport } from '../../src/protocol/mutants.ts';
import { suitesOf } from '../../src/protocol/proof.ts';
import { sum } from '../../src/support/collections.ts';
import { packageFile } from '../../src/support/package-files.ts';
import { git } from '../../test/support/project.ts';
import type { StrykerRun } from './stryker.ts';

export interface Replayed {
  commit: string;
  subject: string;
  /** `refused`: no test passes here, with the commit or without it. `needs a reason`: a trailer would let it pass. */
  verdict: 'refused' | 'crashed' | 'clean' | 'needs a reason' | 'blocked';
  reason?: string;
  itemised: boolean;
  suiteMs: number;
  wallMs: number;
  observations: Observation[];
  mutation?: MutationReport;
  stryker?: StrykerRun;
}

/** `root` has the commit checked out. */
export function replay(root: string, commit: string, flags: readonly string[]): Replayed {
  const started = performance.now();
  const command = [packageFile('dist/cli.js'), 'verify', '--base', 'HEAD^', '--json', ...flags];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  const wallMs = Math.round(performance.now() - started);
  const run = JSON.parse(stdout || '{}') as { id?: string; reason?: { message: string } };
  const { observations = [], checks = [], mutation } = lastMeasurement(root, run.id) ?? {};
  const suites = suitesOf(checks, true);
  return {
    commit,
    subject: git(root, 'log', '-1', '--format=%s', commit).trim(),
    verdict: verdictOf(status, observations),
    reason: run.id === undefined ? stderr : run.reason?.message,
    itemised: suites.length > 0 && suites.every(({ counts }) => counts !== null),
    suiteMs: sum(suites.map(({ durationMs }) => durationMs)),
    wallMs,
    observations,
    mutation,
  };
}

function lastMeasurement(root: string, id = ''): Measurement | undefined {
  const folder = join(root, '.neuralrelay/handoffs', id, 'evidence');
  const last = namesIn(folder).toSorted().at(-1);
  return last === undefined ? undefined : (JSON.parse(readFileSync(join(folder, last), 'utf8')) as Measurement);
}

function verdictOf(exitCode: number | null, observations: readonly Observation[]): Replayed['verdict'] {
  if (exitCode === EXIT_CODES.passed) return 'clean';
  if (exitCode === EXIT_USAGE) return 'refused';
  if (exitCode !== EXIT_CODES.needs_attention) return 'crashed';
  const blocking = observations.filter((one) => one.blocking);
  return blocking.length > 0 && blocking.every(isDeclarable) ? 'needs a reason' : 'blocked';
}
