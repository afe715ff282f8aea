// Turns a chain into what is sent of it.
import { join } from 'node:path';
import { titleOf } from '../../analytics/summarise.ts';
import { readJournal } from '../../chain/journal.ts';
import { JOURNAL_FILE } from '../../chain/layout.ts';
import { openChain } from '../../chain/open.ts';
import { folderHider } from '../../chain/redaction.ts';
import { type ChainStore, chainFolder, hasEvents } from '../../chain/store.ts';
import { summaryOf } from '../../history/summaries.ts';
import type { Secrets } from '../../project/secrets/detector.ts';
import { digest } from '../../support/digest.ts';
import { errorMessage } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import type { PushedRun } from './wire.ts';

export interface UnsentRun {
  id: string;
  reason: 'running' | 'never_began' | 'unreadable';
  message: string;
}

type Identity = Omit<PushedRun, 'summary'> & { task: string };

export function outgoingRun(store: ChainStore, id: string, secrets: Secrets): PushedRun | UnsentRun {
  let identity: Identity | undefined;
  try {
    // Before the summary is read. Should the run move on between the two, no old state gets a new revision.
    identity = identityOf(store, id);
  } catch (error) {
    return { id, reason: 'unreadable', message: oneLine(errorMessage(error)) };
  }
  const found = summaryOf(store, id);
  if (found?.kind === 'unreadable') return { id, reason: 'unreadable', message: found.problem };
  if (!found || !identity) return { id, reason: 'never_began', message: 'It has not begun.' };
  // The server could never learn that its process had died, and would show it as running for ever.
  if (found.summary.status === 'running') return { id, reason: 'running', message: 'It is still running.' };
  // The only free text of a summary. It is made anew, since a secret that was cut short would not be found.
  const title = titleOf(folderHider([store.root])(secrets.mask(identity.task)));
  return { key: identity.key, revision: identity.revision, summary: { ...found.summary, title } };
}

/** What goes into a key is frozen: a change would double every run that a server already has. */
function identityOf(store: ChainStore, id: string): Identity | undefined {
  const folder = chainFolder(store, id);
  if (hasEvents(folder)) {
    const { events } = readJournal(join(folder, JOURNAL_FILE));
    const [start] = events;
    if (start?.type !== 'run_started') return undefined;
    const key = digest([start.id, start.at, start.base, start.process.pid]);
    return { key, revision: events.length, task: start.task };
  }
  const chain = openChain(store, id);
  if (chain.kind !== 'run' || !chain.run.selfReported) return undefined;
  const { task, stages, selfReported } = chain.run;
  // It has no record of its start. Its task is the part that rework leaves alone, where it has one.
  const mark = task || JSON.stringify(stages[0]?.result?.handoff ?? {});
  return { key: digest([id, mark]), revision: stages.length + selfReported.reworks.length, task };
}
