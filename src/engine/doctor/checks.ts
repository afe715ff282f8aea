import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { quote } from 'shell-quote';
import { createInspector } from '../../evidence/inspector.ts';
import type { CheckOutcome, CheckSummary } from '../../protocol/evidence.ts';
import type { Check } from '../../protocol/plan.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { takeLock } from '../../workspace/lock.ts';
import { type Diagnosis, problemFrom } from './diagnosis.ts';

export interface Trial {
  cwd: string;
  signal: AbortSignal;
  onCheck: (name: string, doing: string) => void;
}

const MEANINGS: Record<CheckOutcome, Pick<Diagnosis, 'state' | 'message'>> = {
  passed: { state: 'ok', message: '' },
  no_tests: { state: 'ok', message: '' },
  failed: { state: 'warning', message: 'A run can start: only new failures will block it.' },
  timed_out: { state: 'warning', message: 'Raise its timeout in neuralrelay.yaml.' },
  cannot_start: { state: 'problem', message: 'Install what it needs, or correct "checks:" in neuralrelay.yaml.' },
};

/** Runs each check as a run would on its base, but with no cache, so that it really starts. */
export async function examineChecks(
  repository: Repository,
  checks: Check[] | null,
  trial: Trial,
): Promise<Diagnosis[]> {
  const lock = takeLock(repository.stateFolder, 'doctor');
  if ('heldBy' in lock) {
    const message = `Not tried, because run ${lock.heldBy.run} is working in this tree. Another cannot start until it halts.`;
    return [
      { topic: 'checks', state: 'warning', message, remedy: { own: 'status --follow', why: 'wait for the run' } },
    ];
  }
  const scratch = mkdtempSync(join(tmpdir(), 'neuralrelay-doctor-'));
  try {
    const { signal, onCheck } = trial;
    const inspector = createInspector({
      repository,
      checks,
      logFolder: scratch,
      cacheFolder: join(scratch, 'cache'),
      signal,
      onCheck,
    });
    const results = (await inspector.measureBase(await repository.baseSnapshot())).checks;
    if (results.length > 0)
      return results.map((result) => diagnose(result, relative(trial.cwd, join(repository.root, result.check.cwd))));
    const message =
      'There are none, so no claim can be verified by a test. Name one under "checks:" in neuralrelay.yaml.';
    return [{ topic: 'checks', state: 'warning', message }];
  } catch (error) {
    return trial.signal.aborted ? [] : [problemFrom('checks', error)];
  } finally {
    lock.release();
    rmSync(scratch, { recursive: true, force: true });
  }
}

function diagnose(result: CheckSummary, folder: string): Diagnosis {
  const { name, run } = result.check;
  const meaning = MEANINGS[result.outcome];
  const remedy = { shell: folder === '' ? run : `cd ${quote([folder])} && ${run}`, why: "see the check's own output" };
  return { topic: `check ${name}`, ...meaning, result, remedy: meaning.state === 'ok' ? undefined : remedy };
}
