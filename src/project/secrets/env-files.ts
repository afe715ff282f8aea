// The env files that git does not track, wherever in the project they are.
import { type Dirent, opendirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { orUndefined } from '../../support/errors.ts';
import { isInstalled } from '../copy/ignored-files.ts';
import { gitIn } from '../git/command.ts';
import { DEPENDENCIES_AND_CACHES, OWN_FOLDER } from '../git/left-out.ts';
import { locateRepository } from '../git/location.ts';
import { splitRecords } from '../git/paths.ts';
import { isEnvFile } from './paths.ts';

const NOT_ENTERED = new Set([...DEPENDENCIES_AND_CACHES.map((rule) => basename(rule)), '.git', OWN_FOLDER]);
/** A folder that git does not track may be huge. It is searched from the top, until this many names have been seen. */
const MOST_NAMES = 5000;

/** Their real paths. Some may not exist. */
export async function untrackedEnvFiles(root: string): Promise<string[]> {
  // A run can still be read when its worktree is gone, or git no longer knows it.
  const { treeRoot, userFolder } = await locateRepository(root).catch(() => ({ treeRoot: root, userFolder: null }));
  if (userFolder === null) return envFilesIn(treeRoot);
  const entries = splitRecords(await gitIn({ cwd: treeRoot })(['ls-files', '-z', '--others', '--directory']));
  return entries.flatMap((entry) => {
    const path = join(treeRoot, entry);
    if (entry.endsWith('/')) return isEntered(path) ? envFilesIn(path) : [];
    return isEnvFile(entry) ? [path] : [];
  });
}

function isEntered(folder: string): boolean {
  return !NOT_ENTERED.has(basename(folder)) && !isInstalled(folder, `../${basename(folder)}`);
}

function envFilesIn(top: string): string[] {
  const [folders, found]: [string[], string[]] = [[top], []];
  let seen = 0;
  for (const folder of folders) {
    if (folder !== top && !isEntered(folder)) continue;
    for (const entry of entriesOf(folder)) {
      if (++seen > MOST_NAMES) return [...found, join(folder, '.env')];
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
      else if (isEnvFile(entry.name)) found.push(join(folder, entry.name));
    }
  }
  return found;
}

/** One at a time, since to list a huge folder whole would slow every run's start. */
function* entriesOf(folder: string): Generator<Dirent> {
  const opened = orUndefined(() => opendirSync(folder));
  try {
    for (let entry = opened?.readSync(); entry; entry = opened?.readSync()) yield entry;
  } finally {
    opened?.closeSync();
  }
}
