import { existsSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';

/** While a command runs, Codex's sandbox guards each of these that is missing by making it as an empty folder. */
const PLACEHOLDERS = ['.agents', '.aws', '.codex', '.git'];

/** Call it before Codex starts. Returns a function that removes what a command that was cut off left behind. */
export function watchPlaceholders(root: string): () => void {
  const missing = PLACEHOLDERS.map((name) => join(root, name)).filter((folder) => !existsSync(folder));
  return () => {
    for (const folder of missing) {
      try {
        rmdirSync(folder);
      } catch {
        // It was never made, or someone has put something in it.
      }
    }
  };
}
