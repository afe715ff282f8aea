import { readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/**
 * The client writes a file as `NAME.tmp.PID.RANDOM`, then renames it. One that it was cut off in the middle of, by a
 * kill or by its budget, would stay in the user's tree.
 */
export function removeHalfWritten(file: string): void {
  const folder = dirname(file);
  const prefix = `${basename(file)}.tmp.`;
  try {
    for (const name of readdirSync(folder)) {
      if (name.startsWith(prefix) && /^\d+\.[\da-f]{8,}$/.test(name.slice(prefix.length))) rmSync(join(folder, name));
    }
  } catch {
    // The folder may never have been made. Anything that is left is reported as an unexplained change.
  }
}
