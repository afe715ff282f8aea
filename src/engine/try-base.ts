import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createMeasurer, type MeasurerOptions } from '../evidence/measurer.ts';
import type { Measurement } from '../protocol/evidence.ts';

/** Measures a tree as a run would its base, but with no cache, so that each check really starts. Keeps nothing. */
export async function tryBase(options: Omit<MeasurerOptions, 'logFolder' | 'cacheFolder'>): Promise<Measurement> {
  const scratch = mkdtempSync(join(tmpdir(), 'neuralrelay-doctor-'));
  try {
    const measurer = createMeasurer({ ...options, logFolder: scratch, cacheFolder: join(scratch, 'cache') });
    return await measurer.measureBase(await options.repository.baseSnapshot());
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
