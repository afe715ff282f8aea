// What the observers write of the points that ran, and how it is read back.
import { openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { namesIn } from '../../../project/paths.ts';
import { orUndefined } from '../../../support/errors.ts';
import type { Stretch } from '../../coverage/reach.ts';
import type { ObserverSettings } from '../observing/report.ts';

/** A test or a suite; with no titles a whole test file, and with no file the loading of modules. */
export interface Place {
  file: string | null;
  titles: string[];
}

export type TraceEntry = (Place & Pick<Stretch, 'ran' | 'isPartial' | 'isPooled'>) | { takesCoverage: true };

export const LOADING: Place = { file: null, titles: [] };

/** Each line is written at once, since a runner ends its workers without warning. */
export function openTrace({ folder }: ObserverSettings): (entry: TraceEntry) => void {
  // Held from here on, because tests replace such things with mocks.
  const write = writeSync;
  const { stringify } = JSON;
  const descriptor = openSync(join(folder, 'traces', `${process.pid}-${threadId}.jsonl`), 'a');
  return (entry) => void write(descriptor, `${stringify(entry)}\n`);
}

export function readTraces(folder: string): TraceEntry[] {
  return namesIn(join(folder, 'traces'))
    .flatMap((name) => readFileSync(join(folder, 'traces', name), 'utf8').split('\n'))
    .flatMap((line) => orUndefined(() => JSON.parse(line) as TraceEntry) ?? []);
}
