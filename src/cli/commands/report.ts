import { buildReport } from '../../analytics/report.ts';
import { type LegacySummary, type RunSummary, summariseLegacy, summariseRun } from '../../analytics/summary.ts';
import { openChain } from '../../chain/open.ts';
import { listChainIds } from '../../chain/store.ts';
import { chainWithoutUsage, projectHidesUsage } from '../hidden-usage.ts';
import { print, printJson } from '../output.ts';
import { currentStore, warnIfUnreadable } from '../project.ts';
import { PAGE_WIDTH, screenOf } from '../views/layout/screen.ts';
import { terminalText } from '../views/layout/terminal.ts';
import { reportDocument, reportJson } from '../views/report.ts';
import { parseWhen } from '../when.ts';

export async function report(flags: { since?: string; json?: boolean }): Promise<number> {
  const since =
    flags.since === undefined ? null : new Date(parseWhen('--since', flags.since, Date.now())).toISOString();
  const inPeriod = (startedAt: string | null): boolean => since === null || (startedAt !== null && startedAt >= since);
  const store = await currentStore();
  const hidden = projectHidesUsage(store.root);

  // One chain at a time, so that only the summaries stay in memory.
  const runs: RunSummary[] = [];
  const legacy: LegacySummary[] = [];
  const skipped: { id: string; problem: string }[] = [];
  for (const id of listChainIds(store)) {
    const found = openChain(store, id);
    warnIfUnreadable(found);
    if (found.kind === 'unreadable') skipped.push({ id, problem: found.problem });
    if (found.kind !== 'run' && found.kind !== 'legacy') continue;
    const shown = hidden ? chainWithoutUsage(found) : found;
    if (shown.kind === 'run' && inPeriod(shown.run.startedAt)) runs.push(summariseRun(shown.run));
    if (shown.kind === 'legacy' && inPeriod(shown.chain.startedAt)) legacy.push(summariseLegacy(shown.chain));
  }

  const built = buildReport(runs, legacy);
  if (flags.json) printJson({ ...reportJson(built, since), skipped });
  else print(terminalText(reportDocument(built, since), screenOf(process.stdout, PAGE_WIDTH)));
  return 0;
}
