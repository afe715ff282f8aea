import type { Destination } from './destination.ts';
import { PushFailure, postBatch, type RunResult } from './request.ts';
import { MOST_BODY_BYTES, MOST_RUNS, type PushBody, type PushedRun } from './wire.ts';

export interface Delivery {
  /** For each run that the server answered for. */
  results: RunResult[];
  /** What ended the push early. */
  failure: PushFailure | null;
}

/** The bodies of the requests, made as they are needed. */
export function* bodiesOf(project: string, runs: Iterable<PushedRun>): Generator<PushBody> {
  const emptyBytes = bytesOf({ project, runs: [] });
  let batch: PushedRun[] = [];
  let bytes = emptyBytes;
  for (const run of runs) {
    const size = bytesOf(run) + ','.length;
    if (batch.length === MOST_RUNS || (batch.length > 0 && bytes + size > MOST_BODY_BYTES)) {
      yield { project, runs: batch };
      batch = [];
      bytes = emptyBytes;
    }
    batch.push(run);
    bytes += size;
  }
  if (batch.length > 0) yield { project, runs: batch };
}

function bytesOf(value: object): number {
  return Buffer.byteLength(JSON.stringify(value));
}

export async function postBodies(destination: Destination, bodies: Iterable<PushBody>): Promise<Delivery> {
  const results: RunResult[] = [];
  try {
    for (const body of bodies) results.push(...(await postBatch(destination, body)));
    return { results, failure: null };
  } catch (error) {
    if (error instanceof PushFailure) return { results, failure: error };
    throw error;
  }
}
