import { basename, join } from 'node:path';
import { type ReportEntry, type ReportedTest, readEntryFiles } from './report.ts';

/** All that the runners of one check reported, with paths and names as they gave them. */
export interface Itemised {
  /** The runner's name, for each time that one was started. */
  runs: string[];
  tests: ReportedTest[];
  unloaded: { file: string; message: string }[];
  /** Why the list may not be whole. */
  gaps: string[];
  narrowed: boolean;
  coverage: { file: string; base: string }[];
}

export function nothingItemised(): Itemised {
  return { runs: [], tests: [], unloaded: [], gaps: [], narrowed: false, coverage: [] };
}

export function readReports(folder: string): Itemised {
  const itemised = nothingItemised();
  const runs = new Map<string, string>();
  for (const entries of readEntryFiles<ReportEntry>(join(folder, 'reports'))) {
    const [start] = entries;
    const runner = start?.type === 'start' ? start.runner : 'A test runner';
    if (start?.type === 'start') runs.set(`${runner} ${start.run}`, runner);

    for (const entry of entries.filter((one) => one !== undefined)) {
      if (entry.type === 'test') itemised.tests.push(entry);
      else if (entry.type === 'fault')
        itemised.tests.push({ titles: [basename(entry.file)], ...entry, status: 'failed', isFault: true });
      else if (entry.type === 'unloaded') itemised.unloaded.push(entry);
      else if (entry.type === 'incomplete') itemised.gaps.push(entry.reason);
      else if (entry.type === 'narrowed') itemised.narrowed = true;
      else if (entry.type === 'coverage') itemised.coverage.push(entry);
    }
    if (entries.includes(undefined) || !entries.some((entry) => entry?.type === 'end')) {
      itemised.gaps.push(`${runner} ended before it had reported on all of its tests.`);
    }
  }
  itemised.tests.sort((a, b) => (a.variant ?? '').localeCompare(b.variant ?? ''));
  return { ...itemised, runs: [...runs.values()] };
}
