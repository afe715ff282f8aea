import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Measurer, type MeasurerOptions } from '../evidence/measurer.ts';
import type { Measurement } from '../protocol/evidence.ts';
import { withTemporaryFolder } from '../support/folders.ts';

/** Measures a tree as a run would its base, but with no cache, so that each check really starts. Keeps nothing. */
export function tryBase(options: Omit<MeasurerOptions, 'logFolder' | 'cacheFolder'>): Promise<Measurement> {
  return withTemporaryFolder(join(tmpdir(), 'neuralrelay-doctor-'), async (scratch) => {
    const measurer = new Measurer({ ...options, logFolder: scratch, cacheFolder: join(scratch, 'cache') });
    return measurer.measureBase(await options.repository.baseSnapshot());
  });
}
