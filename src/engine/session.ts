import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { EventBody } from '../chain/events.ts';
import { fold, foldJournal } from '../chain/fold.ts';
import { openJournal } from '../chain/journal.ts';
import { JOURNAL_FILE, STOP_FILE } from '../chain/layout.ts';
import type { Reason, Run } from '../chain/run.ts';
import { errorCode, errorMessage } from '../support/errors.ts';
import type { Engine, EngineOptions } from './engine.ts';
import { drive } from './loop.ts';

const POLL_MS = 250;

/** To lose one of these in a power cut would mean paying again, or forgetting whose an edit is. */
const DURABLE: EventBody['type'][] = [
  'run_started',
  'submission_seen',
  'reply_received',
  'tree_observed',
  'run_halted',
];

export interface Session extends Pick<Engine, 'folder' | 'repository' | 'checker'> {
  /** What the journal has so far; null for a new run. */
  before: { run: Run; wholeBytes: number } | null;
  /** `run_started` or `run_resumed`. */
  opening: EventBody;
  /** Aborted when another process asks the run to stop. */
  stop: AbortController;
}

/** One process's time with a run, from its start or resume until it halts. The caller holds the tree's lock. */
export async function runSession(session: Session, options: EngineOptions): Promise<Run> {
  const { folder, repository, checker, before, stop } = session;
  const stopFile = join(folder, STOP_FILE);
  rmSync(stopFile, { force: true });
  const journal = openJournal(join(folder, JOURNAL_FILE), before?.wholeBytes ?? 0);

  const append = (state: Run | undefined, body: EventBody): Run => {
    const event = { ...body, at: new Date().toISOString() };
    journal.append(event, DURABLE.includes(event.type));
    const next = state ? fold(state, event) : foldJournal([event]);
    options.onEvent(event, next);
    return next;
  };
  // A file, where a signal could reach a process that had taken over the id, and does not exist on Windows.
  const poll = setInterval(() => {
    journal.touch();
    if (existsSync(stopFile)) stop.abort();
  }, POLL_MS);

  try {
    let run = append(before?.run, session.opening);
    const engine: Engine = {
      get run() {
        return run;
      },
      record(body) {
        run = append(run, body);
      },
      folder,
      repository,
      checker,
      runners: options.runners,
      signal: AbortSignal.any([options.signal, stop.signal]),
    };
    return await drive(engine).then(
      () => run,
      (error: unknown) => haltOnError(engine, error),
    );
  } finally {
    clearInterval(poll);
    journal.close();
    rmSync(stopFile, { force: true });
  }
}

function haltOnError(engine: Engine, error: unknown): Run {
  const diskFull =
    ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(errorCode(error) ?? '') || /no space left/i.test(errorMessage(error));
  const reason: Reason = diskFull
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
