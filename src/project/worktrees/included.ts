// `.worktreeinclude` names, in the syntax of `.gitignore`, the files that git does not have and a worktree needs.
import { join } from 'node:path';
import { readText } from '../../support/read-text.ts';
import { gitIn } from '../git/command.ts';
import { OWN_FOLDER } from '../git/left-out.ts';
import type { GitLocation } from '../git/location.ts';
import { splitRecords } from '../git/paths.ts';
import { Repository } from '../git/repository.ts';
import { isPresent } from '../paths.ts';

export const INCLUDE_FILE = '.worktreeinclude';
const LARGEST_BYTES = 16 * 1024;

/** The files that it matches, tracked or not, from git's root. There may be one there and one in the project's root. */
export async function includedFiles(location: GitLocation | Repository): Promise<string[]> {
  const found = new Set<string>();
  for (const prefix of new Set(['', location.prefix])) {
    const folder = join(location.treeRoot, prefix);
    const rules = rulesIn(join(folder, INCLUDE_FILE));
    if (rules.length === 0) continue;
    // With this folder as git's root and no index, a rule is anchored here and every file is a candidate.
    const noIndex = join(location.commonFolder, 'neuralrelay', 'no-index');
    const env = { GIT_DIR: location.commonFolder, GIT_WORK_TREE: folder, GIT_INDEX_FILE: noIndex };
    const listing = ['ls-files', '-z', '--others', '--ignored', ...rules.map((rule) => `--exclude=${rule}`)];
    for (const path of splitRecords(await gitIn({ cwd: folder, env })(listing))) found.add(prefix + path);
  }
  // An entry that ends in "/" is another checkout.
  return [...found].filter((path) => !path.endsWith('/') && !path.split('/').includes(OWN_FOLDER));
}

function rulesIn(file: string): string[] {
  if (!isPresent(file)) return [];
  return readText(file, { what: 'list of files to carry over', limitBytes: LARGEST_BYTES })
    .split('\n')
    .map((line) => line.replace(/(?<!\\)[ \t]+$/, ''))
    .filter((line) => line !== '' && !line.startsWith('#'));
}
