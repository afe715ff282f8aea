import type { Run } from '../../chain/run.ts';
import { chainFolder } from '../../chain/store.ts';
import { projectHidesUsage, runWithoutUsage } from '../../views/hidden-usage.ts';
import { PAGE_WIDTH } from '../../views/layout/screen.ts';
import { outcomeText } from '../../views/outcome.ts';
import { emptyJson, runJson } from '../../views/run-json.ts';
import { statusDocument } from '../../views/status.ts';
import { type JsonFlag, show } from '../output.ts';
import { chooseChain, currentStore, emptyText, untilBegun } from '../project.ts';
import { toShow } from '../to-show.ts';

export async function status(wanted: string | undefined, flags: JsonFlag & { follow?: boolean }): Promise<void> {
  const store = await currentStore();
  if (flags.follow) await untilBegun(store, wanted);
  const found = chooseChain(store, wanted);
  if (found.kind === 'empty') return show(flags, emptyJson(found), emptyText(found));
  const shown = projectHidesUsage(store.root) ? runWithoutUsage : (run: Run): Run => run;
  if (flags.follow && !found.run.selfReported) {
    const ended = await follow(chainFolder(store, found.id), flags.json ? process.stderr : process.stdout, shown);
    const run = await toShow(ended, store);
    return show(flags, runJson(run, store), outcomeText(run));
  }
  const run = await toShow(shown(found.run), store);
  show(flags, runJson(run, store), statusDocument(run, Date.now()), PAGE_WIDTH);
}

/** Ctrl-C ends the watching, and leaves the run going. */
async function follow(folder: string, stream: NodeJS.WriteStream, shown: (run: Run) => Run): Promise<Run> {
  const { followRun } = await import('../../chain/follow.ts');
  const { progressView } = await import('../../views/progress.ts');
  const view = progressView(stream);
  const leave = new AbortController();
  const abort = (): void => leave.abort();
  process.once('SIGINT', abort);
  // Nobody is left to watch once a reader such as `head` has gone.
  stream.once('error', abort);
  try {
    return shown(await followRun(folder, (event, run) => view.onEvent(event, shown(run)), leave.signal));
  } finally {
    process.off('SIGINT', abort);
    view.close();
  }
}
