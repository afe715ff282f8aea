import { setTimeout as sleep } from 'node:timers/promises';
import { openChain } from '../../chain/open.ts';
import type { Run } from '../../chain/run.ts';
import { type ChainStore, chainFolder, listChainIds, matchChainId } from '../../chain/store.ts';
import { projectHidesUsage, runWithoutUsage } from '../../views/hidden-usage.ts';
import { PAGE_WIDTH, screenOf } from '../../views/layout/screen.ts';
import { terminalText } from '../../views/layout/terminal.ts';
import { outcomeText } from '../../views/outcome.ts';
import { emptyJson, runJson } from '../../views/run-json.ts';
import { statusDocument } from '../../views/status.ts';
import { print, printJson } from '../output.ts';
import { chooseChain, currentStore, emptyText } from '../project.ts';

const START_POLL_MS = 200;

export async function status(wanted: string | undefined, flags: { follow?: boolean; json?: boolean }): Promise<number> {
  const store = await currentStore();
  if (flags.follow) await untilBegun(store, wanted);
  const found = chooseChain(store, wanted);
  if (found.kind === 'empty') {
    if (flags.json) printJson(emptyJson(found));
    else print(emptyText(found));
    return 0;
  }
  const hidden = projectHidesUsage(store.root);
  const shown = hidden ? runWithoutUsage(found.run) : found.run;
  const screen = screenOf(process.stdout, PAGE_WIDTH);
  const follows = flags.follow && !shown.selfReported;
  const progress = flags.json ? process.stderr : process.stdout;
  const run = follows ? await follow(chainFolder(store, found.id), progress, hidden) : shown;
  if (flags.json) printJson(runJson(run, store));
  else print(follows ? outcomeText(run) : terminalText(statusDocument(run, Date.now()), screen));
  return 0;
}

async function untilBegun(store: ChainStore, wanted: string | undefined): Promise<void> {
  const ids = listChainIds(store);
  const id = wanted === undefined ? ids.at(-1) : matchChainId(ids, wanted);
  const isStarting = (): boolean => {
    const chain = id === undefined ? undefined : openChain(store, id);
    return chain?.kind === 'empty' && chain.starting;
  };
  while (isStarting()) await sleep(START_POLL_MS);
}

/** Ctrl-C ends the watching, and leaves the run going. */
async function follow(folder: string, stream: NodeJS.WriteStream, hidden: boolean): Promise<Run> {
  const [{ followRun }, { progressView }] = await Promise.all([
    import('../../chain/follow.ts'),
    import('../../views/progress.ts'),
  ]);
  const shown = (run: Run): Run => (hidden ? runWithoutUsage(run) : run);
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
