// Refs and branches are named for runs, and are shared by all the worktrees and projects of a repository. Each of
// those has its own folder of chains, so that cannot keep ids apart.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../../support/errors.ts';
import type { Repository } from './repository.ts';
import { removeOlderThan } from './store.ts';

/** An id is a local time. After this long, no change of time zone can bring it up again. */
const REMEMBERED_MS = 2 * 24 * 60 * 60 * 1000;

/** Returns a function that says yes to each id once, whichever process asks. */
export function idClaimer({ storeFolder }: Repository): (id: string) => boolean {
  const folder = join(storeFolder, 'neuralrelay', 'ids');
  mkdirSync(folder, { recursive: true });
  removeOlderThan(REMEMBERED_MS, folder);
  return (id) => {
    try {
      writeFileSync(join(folder, id), '', { flag: 'wx' });
      return true;
    } catch (error) {
      if (errorCode(error) === 'EEXIST') return false;
      throw error;
    }
  };
}
