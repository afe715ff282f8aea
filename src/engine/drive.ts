import { openChainJournal } from '../chain/backup.ts';
import type { EventBody } from '../chain/events.ts';
import { fold, foldJournal } from '../chain/fold.ts';
import type { Reason, Run } from '../chain/run.ts';
import { errorCode, errorMessage } from '../support/errors.ts';
import type { Engine, EngineOptions, RunContext } from './engine.ts';
import { drive } from './loop.ts';
import { TreeWatch } from './tree-watch.ts';

const HEARTBEAT_MS = 250;

/** To lose one of these in a power cut would mean paying again, or forgetting whose an edit is. */
const DURABLE: EventBody['type'][] = [
  'run_started',
  'note_received',
  'submission_seen',
  'reply_received',
  'tree_observed',
  'run_halted',
];

/**
 * Journals `opening`, which is `run_started` or `run_resumed`, and drives the run until it halts. `before` is what the
 * journal has so far.
 */
export async function driveRun(
  context: RunContext,
  opening: EventBody,
  options: EngineOptions,
  before?: { run: Run; wholeBytes: number },
): Promise<Run> {
  const journal = openChainJournal(context.folder, before?.wholeBytes ?? 0);
  const append = (state: Run | undefined, body: EventBody): Run => {
    const event = { ...body, at: new Date().toISOString() };
    journal.append(event, DURABLE.includes(event.type));
    const next = state ? fold(state, event) : foldJournal([event]);
    options.onEvent(event, next);
    return next;
  };
  const heartbeat = setInterval(() => journal.touch(), HEARTBEAT_MS);

  try {
    let run = append(before?.run, opening);
    const engine: Engine = {
      ...context,
      get run() {
        return run;
      },
      record(body) {
        run = append(run, body);
      },
      checkTree: () => watch.look(),
      runners: options.runners,
      ceilingUsd: options.ceilingUsd,
    };
    const watch: TreeWatch = new TreeWatch(engine, before !== undefined);
    return await drive(engine)
      .finally(() => watch.close())
      .then(
        () => run,
        (error: unknown) => haltOnError(engine, error),
      );
  } finally {
    clearInterval(heartbeat);
    journal.close();
  }
}

/** Git says so only in words. */
export function isDiskFull(error: unknown): boolean {
  return (
    ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(errorCode(error) ?? '') ||
    /no space left|quota exceeded/i.test(errorMessage(error))
  );
}

function haltOnError(engine: Engine, error: unknown): Run {
  const reason: Reason = isDiskFull(error)
    ? { code: 'disk_full', message: 'The disk is full. Nothing is lost: free some space, then resume.' }
    : { code: 'engine_error', message: errorMessage(error) };
  try {
    engine.record({ type: 'run_halted', status: 'failed', reason });
    return engine.run;
  } catch {
    // With no room for even this line, the journal shows an interrupted run, which resumes just the same.
    return { ...engine.run, status: 'failed', reason };
  }
}
