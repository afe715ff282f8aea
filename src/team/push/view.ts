import { count, oneLine } from '../../support/text.ts';
import type { UnsentRun } from './outgoing.ts';
import type { Pushed } from './push.ts';
import type { RunResult } from './request.ts';
import { OUTCOMES, PUSH_PATH, type PushBody } from './wire.ts';

const WORDS: Record<RunResult['outcome'], string> = {
  created: 'new',
  updated: 'updated',
  unchanged: 'already there',
  outdated: 'further on there than here',
  removed: 'removed there',
  rejected: 'rejected',
};

const NO_RUNS = 'There is no run to send.';

export function pushedLine(results: readonly RunResult[], project: string, server: string): string {
  if (results.length === 0) return NO_RUNS;
  const parts = OUTCOMES.flatMap((wanted) => {
    const amount = results.filter(({ outcome }) => outcome === wanted).length;
    return amount > 0 ? `${amount} ${WORDS[wanted]}` : [];
  });
  return `Sent ${count(results.length, 'run')} of ${project} to ${server}: ${parts.join(', ')}.`;
}

export function previewLine(bodies: readonly PushBody[], project: string, server: string | undefined): string {
  const runs = bodies.reduce((total, body) => total + body.runs.length, 0);
  if (runs === 0) return NO_RUNS;
  const where = server === undefined ? ', once a server is set' : ` to ${server}${PUSH_PATH}`;
  return `Would send ${count(runs, 'run')} of ${project} in ${count(bodies.length, 'request')}${where}. Nothing was sent.`;
}

export function skippedLines(skipped: readonly UnsentRun[]): string[] {
  return skipped.map(({ id, message }) => `Skipped ${id}: ${message}`);
}

export function rejectionLines(results: readonly RunResult[]): string[] {
  return results
    .filter(({ outcome }) => outcome === 'rejected')
    .map(({ id, problem = '' }) => `The server rejected ${id} (${oneLine(problem, 300)}). It may need an upgrade.`);
}

export function pushJson({ results, skipped, failure }: Pushed, project: string, server: string): object {
  return {
    dry_run: false,
    server,
    project,
    runs: results.map(({ id, key, outcome, problem }) => ({ id, key, outcome, problem: problem ?? null })),
    skipped,
    error: failure && { code: failure.code, message: failure.message },
  };
}
