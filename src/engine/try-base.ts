import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInspector, type InspectorOptions } from '../evidence/inspector.ts';
import type { Measurement } from '../protocol/evidence.ts';
import { withTestFiles } from './checker.ts';

/** Measures a tree as a run would its base, but with no cache, so that each check really starts. Keeps nothing. */
export async function tryBase(options: Omit<InspectorOptions, 'logFolder' | 'cacheFolder'>): Promise<Measurement> {
  const { repository, checks } = options;
  const scratch = mkdtempSync(join(tmpdir(), 'neuralrelay-doctor-'));
  try {
    const inspector = createInspector({ ...options, logFolder: scratch, cacheFolder: join(scratch, 'cache') });
    return await withTestFiles(await inspector.measureBase(await repository.baseSnapshot()), repository, checks);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
