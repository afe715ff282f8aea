// The files that may hold a secret, since a commit would not give it away.
import { posix } from 'node:path';
import { unique } from '../../support/collections.ts';
import { gitIn, unlessGitFails } from '../git/command.ts';
import { locateRepository } from '../git/location.ts';
import { isCovered, joinRecords, splitRecords } from '../git/paths.ts';
import { isEnvFile } from './paths.ts';

/** git-crypt, transcrypt, git-agecrypt and filters that call sops. */
const ENCRYPTS = /crypt|sops/i;

export async function encryptedAmong(root: string, paths: readonly string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const asking = gitIn({ cwd: root })(['check-attr', '-z', '--stdin', 'filter'], joinRecords(unique(paths)));
  const records = splitRecords((await unlessGitFails(asking)) ?? Buffer.of());
  return new Set(records.filter((_, at) => at % 3 === 0 && ENCRYPTS.test(records[at + 2] ?? '')));
}

/** Those that git does not track, and those of them that it is told to ignore. Without git, both are the env files. */
export async function untrackedAmong(
  root: string,
  paths: readonly string[],
): Promise<Record<'untracked' | 'ignored', Set<string>>> {
  const { treeRoot, prefix, userFolder } = await locateRepository(root);
  const list = async (...flags: string[]): Promise<Set<string>> => {
    if (userFolder === null) return new Set(paths.filter(isEnvFile));
    const listed = await gitIn({ cwd: treeRoot })(['ls-files', '-z', '--others', '--directory', ...flags]);
    const entries = new Set(splitRecords(listed));
    return new Set(paths.filter((path) => isCovered(posix.join(prefix, path), entries)));
  };
  return { untracked: await list(), ignored: await list('--ignored', '--exclude-standard') };
}
