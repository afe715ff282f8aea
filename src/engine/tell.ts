import { keepAttachments } from '../chain/attachments.ts';
import { leaveNotes, waitingNotes } from '../chain/inbox.ts';
import type { Run } from '../chain/run.ts';
import { type ChainStore, chainFolder, inspectRun } from '../chain/store.ts';
import { requestFor } from '../pipeline/ledger/requests.ts';
import { whyNotTell } from '../pipeline/resumption.ts';
import { UserError } from '../support/errors.ts';
import type { Engine } from './engine.ts';

/** Leaves notes for a run, whether or not it is going, and spends nothing. Returns its state just after. */
export function tellRun(store: ChainStore, id: string, notes: readonly { text: string; attach?: string[] }[]): Run {
  const folder = chainFolder(store, id);
  const why = whyNotTell(inspectRun(folder).run);
  if (why !== undefined) throw new UserError(why);
  leaveNotes(
    folder,
    notes.map(({ text, attach }) => ({ text, attachments: keepAttachments(folder, attach) })),
  );
  return inspectRun(folder).run;
}

/** Journals the notes that wait. Not to be called while a step has a ledger in hand, which would then lack them. */
export function takeNotes(engine: Engine): void {
  for (const note of waitingNotes(engine.folder, engine.run))
    engine.record({ type: 'note_received', note, claim: requestFor(engine.run, note.text) });
}
