import { withUnknownCosts } from '../../analytics/cost-json.ts';
import { buildReport } from '../../analytics/report.ts';
import { type RunSummary, withoutUsage } from '../../analytics/summary.ts';
import { tallyByDay } from '../../analytics/tally.ts';
import type { ChainStore } from '../../chain/store.ts';
import type { SkippedChain } from '../../dashboard/api.ts';
import { summariesOf } from '../../history/summaries.ts';
import { type Secrets, secretsOf } from '../../project/secrets/detector.ts';
import { projectHidesUsage } from '../../views/hidden-usage.ts';
import { PAGE_WIDTH } from '../../views/layout/screen.ts';
import type { CsvRows } from '../../views/report/csv.ts';
import { reportDocument } from '../../views/report/document.ts';
import { type JsonFlag, show } from '../output.ts';
import { currentStore, warnIfUnreadable } from '../project.ts';
import { parseSince } from '../when.ts';

export async function report(flags: JsonFlag & { since?: string; csv?: CsvRows }): Promise<void> {
  const since = flags.since === undefined ? null : parseSince(flags.since, Date.now());
  const skipped: SkippedChain[] = [];
  const store = await currentStore();
  const summaries = summariesSince(store, since, skipped);
  if (flags.csv) {
    const { csvChunks } = await import('../../views/report/csv.ts');
    const secrets = await secretsOf(store.root);
    for (const chunk of csvChunks(withMaskedTitles(summaries, secrets), flags.csv)) process.stdout.write(chunk);
  } else {
    const built = buildReport(tallyByDay(summaries));
    const json: unknown = JSON.parse(JSON.stringify({ since, ...built, skipped }, withUnknownCosts));
    show(flags, json, reportDocument(built, since), PAGE_WIDTH);
  }
}

/** One at a time, so that memory does not grow with the number of runs. */
function* summariesSince(store: ChainStore, since: string | null, skipped: SkippedChain[]): Generator<RunSummary> {
  const hidden = projectHidesUsage(store.root);
  for (const found of summariesOf(store)) {
    if (found.kind === 'unreadable') {
      warnIfUnreadable(found);
      skipped.push({ id: found.id, problem: found.problem });
    } else if (since === null || found.summary.started_at >= since) {
      yield hidden ? withoutUsage(found.summary) : found.summary;
    }
  }
}

/** A spreadsheet is made to be passed on. The title is a summary's only free text. */
function* withMaskedTitles(summaries: Iterable<RunSummary>, { mask }: Secrets): Generator<RunSummary> {
  for (const summary of summaries) yield { ...summary, title: mask(summary.title) };
}
