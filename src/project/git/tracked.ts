import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gitIn } from './command.ts';
import type { GitLocation } from './location.ts';
import { splitRecords } from './paths.ts';

/** Returns a function that lists what the user's git tracks. It asks git again only once their index has changed. */
export function trackedFiles(location: GitLocation): () => Promise<readonly string[]> {
  let last: { stamp: string; files: string[] } | undefined;
  return async () => {
    if (location.userFolder === null) return [];
    const stamp = indexStamp(location);
    if (last !== undefined && last.stamp === stamp) return last.files;
    const files = splitRecords(await gitIn({ cwd: location.treeRoot })(['ls-files', '-z', '--recurse-submodules']));
    last = stamp === undefined || files.includes('.gitmodules') ? undefined : { stamp, files };
    return files;
  };
}

/** Git replaces its index as a whole at each change. Undefined where that one file may not tell all. */
function indexStamp({ treeRoot, stateFolder, storeFolder }: GitLocation): string | undefined {
  if (stateFolder === storeFolder || existsSync(join(treeRoot, '.gitmodules'))) return undefined;
  const stats = statSync(join(dirname(stateFolder), 'index'), { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}`;
}
