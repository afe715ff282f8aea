import type { OpenedRun } from '../chain/open.ts';
import type { ChainStore } from '../chain/store.ts';
import { pageLink } from '../dashboard/local/link.ts';
import { asItStands, type ShownRun } from '../engine/as-it-stands.ts';
import { outcomeText } from '../views/outcome.ts';

/** A run for its outcome or status: as it stands now, and with the link to its page. */
export async function toShow(run: OpenedRun, store: ChainStore): Promise<ShownRun> {
  return { ...(await asItStands(run, store)), page: pageLink(store, run.id) };
}

export async function shownOutcome(run: OpenedRun, store: ChainStore): Promise<string> {
  return outcomeText(await toShow(run, store));
}
