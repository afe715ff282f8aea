// Keeps a session up to date with the background runs, until they have ended.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from '../../../plugin/hooks/messages.ts';
import { followRun } from '../../chain/follow.ts';
import type { Run } from '../../chain/run.ts';
import { type ChainStore, chainFolder, inspectRun } from '../../chain/store.ts';
import { UserError } from '../../support/errors.ts';
import { statusLine } from '../../views/status-line.ts';
import { shownOutcome } from '../to-show.ts';
import { followedIds, isUnderWay, unfollow } from './followed.ts';
import { denialText, outcomeNote, shownText } from './wording.ts';

const TICK_MS = 1000;

type Send = (message: Message) => void;

export async function watchRuns(store: ChainStore, send: Send, signal: AbortSignal): Promise<void> {
  for (const id of followedIds(store)) {
    try {
      const run = await watchRun(chainFolder(store, id), send, signal);
      // The session has gone, so the ending is left for the next one.
      if (signal.aborted) return;
      send({ type: 'notice', text: shownText((await shownOutcome(run, store)).trimEnd()) });
      send({ type: 'note', text: outcomeNote(run) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      send({ type: 'notice', text: error.message });
    }
    unfollow(store, id);
  }
}

async function watchRun(folder: string, send: Send, signal: AbortSignal): Promise<Run> {
  let { run, events } = inspectRun(folder);
  // Those from before the latest resume have been shown already.
  const resumedAt = events.findLastIndex(({ type }) => type === 'run_resumed');
  let denialsShown = events.slice(0, resumedAt + 1).filter(({ type }) => type === 'tool_denied').length;
  const tick = (): void => {
    for (const denial of run.denials.slice(denialsShown))
      send({ type: 'notice', text: denialText(denial, denial.stage) });
    denialsShown = run.denials.length;
    send({ type: 'status', text: statusLine(run, Date.now()) });
  };
  const ticker = setInterval(tick, TICK_MS);
  try {
    while (isUnderWay(run) && !signal.aborted) {
      tick();
      if (run.status !== 'running') await sleep(TICK_MS);
      run = await followRun(folder, (_, latest) => (run = latest), signal);
    }
    tick();
    return run;
  } finally {
    clearInterval(ticker);
    send({ type: 'status' });
  }
}
