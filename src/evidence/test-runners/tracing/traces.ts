// What the observers write of the points that ran, and how it is read back.
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import type { Stretch } from '../../coverage/reach.ts';
import { type ObserverSettings, openEntryFile, readEntryFiles } from '../observing/report.ts';

/** A test or a suite; with no titles a whole test file, and with no file the loading of modules. */
export interface Place {
  file: string | null;
  titles: string[];
}

export type TraceEntry = (Place & Pick<Stretch, 'ran' | 'isPartial' | 'isPooled'>) | { takesCoverage: true };

export const LOADING: Place = { file: null, titles: [] };

export function openTrace({ folder }: ObserverSettings): (entry: TraceEntry) => void {
  return openEntryFile(join(folder, 'traces', `${process.pid}-${threadId}.jsonl`));
}

export function readTraces(folder: string): TraceEntry[] {
  return readEntryFiles<TraceEntry>(join(folder, 'traces')).flatMap((entries) =>
    entries.flatMap((entry) => entry ?? []),
  );
}
