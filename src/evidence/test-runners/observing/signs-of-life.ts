import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from './report.ts';

/**
 * Says that this process is about to take a step which our observing could upset, and which takes a moment. Call the
 * result when the runner has gone on. The promise is a file, so that it is seen from outside while the process spins.
 */
export function promiseSignOfLife({ folder }: Settings): () => void {
  const file = join(folder, 'starting', String(process.pid));
  writeFileSync(file, '');
  return () => rmSync(file, { force: true });
}
