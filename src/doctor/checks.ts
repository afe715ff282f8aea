import { join, relative } from 'node:path';
import { quote } from 'shell-quote';
import { tryBase } from '../evidence/measurer.ts';
import { adviceFor, NAME_A_CHECK, unrunTests, whatHappened } from '../pipeline/no-evidence.ts';
import { takeLock } from '../processes/lock.ts';
import type { Repository } from '../project/git/repository.ts';
import type { CheckOutcome, CheckSummary, Measurement } from '../protocol/evidence.ts';
import type { Check } from '../protocol/plan.ts';
import { proofOf } from '../protocol/proof.ts';
import { oneLine } from '../support/text.ts';
import { checkResult } from '../views/evidence.ts';
import { suggest } from '../views/layout/compose.ts';
import { type Diagnosis, warning } from './diagnosis.ts';

export interface CheckOptions {
  cwd: string;
  signal: AbortSignal;
  onCheck: (name: string, doing: string) => void;
}

const MEANINGS: Record<CheckOutcome, Pick<Diagnosis, 'state' | 'message'>> = {
  passed: { state: 'ok', message: '' },
  no_tests: { state: 'ok', message: '' },
  failed: { state: 'warning', message: 'A run can start: only new failures will block it.' },
  timed_out: { state: 'warning', message: 'A run can start, but will wait as long for it on every tree.' },
  cannot_start: { state: 'problem', message: 'Install what it needs, or correct "checks:" in neuralrelay.yaml.' },
};

const ONLY_TO_MEND = 'Until then, only a task to mend it can start (--fix-tests).';

/** Tries each check, and judges the results as `start` would. */
export async function examineChecks(
  repository: Repository,
  checks: Check[] | null,
  options: CheckOptions,
): Promise<Diagnosis[]> {
  const lock = takeLock(repository.stateFolder, 'doctor');
  if ('heldBy' in lock) {
    const message = `Not tried, because run ${lock.heldBy.run} is working in this tree. Another cannot start until it halts.`;
    return [warning('checks', message, suggest('status --follow', 'wait for the run'))];
  }
  try {
    const { signal, onCheck } = options;
    const base = await tryBase({ repository, checks, signal, onCheck });
    const folderOf = ({ check }: CheckSummary): string => relative(options.cwd, join(repository.root, check.cwd));
    return [...base.checks.map((result) => diagnose(result, base, folderOf(result))), ...withoutSuites(base)];
  } finally {
    lock.release();
  }
}

function diagnose(result: CheckSummary, base: Measurement, folder: string): Diagnosis {
  const { name, run } = result.check;
  const meaning = meaningOf(result, base);
  const remedy = {
    command: folder === '' ? run : `cd ${quote([folder])} && ${run}`,
    why: "see the check's own output",
  };
  return { topic: `check ${name}`, ...meaning, remedy: meaning.state === 'ok' ? undefined : remedy };
}

function meaningOf(result: CheckSummary, base: Measurement): Pick<Diagnosis, 'state' | 'message' | 'output'> {
  const command = oneLine(result.check.run, 60);
  const proof = proofOf(base);
  const isAtFault = proof.is === 'lacking' && proof.suites.includes(result) && result.outcome !== 'cannot_start';
  if (isAtFault) {
    const message = `It ${whatHappened(result)} (${command}). ${adviceFor(result)} ${ONLY_TO_MEND}`;
    return { state: 'problem', message, output: result.lastLines };
  }
  const { state, message } = MEANINGS[result.outcome];
  return { state, message: `${checkResult(result)} (${command})${message && `. ${message}`}` };
}

function withoutSuites(base: Measurement): Diagnosis[] {
  const proof = proofOf(base);
  if (proof.is === 'held' || (proof.is === 'lacking' && proof.suites.length > 0)) return [];
  if (proof.is === 'lacking')
    return [{ topic: 'checks', state: 'problem', message: `${unrunTests(base)} ${NAME_A_CHECK}` }];
  const found = base.checks.length === 0 ? 'There are none' : 'They run no test';
  const message = `${found}, so no claim can be verified by a test. Name one under "checks:" in neuralrelay.yaml.`;
  return [warning('checks', message)];
}
