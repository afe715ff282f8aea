// The copy in which a given change and its base are measured. It has a git folder of its own, so that checks behave
// as in a clone, and it stays at one path from run to run, so that what compilers have cached still holds.
import { mkdirSync, realpathSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { takeLock } from '../../processes/lock.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { digest } from '../../support/digest.ts';
import { discard } from '../../support/folders.ts';
import { textIfAny } from '../../support/read-text.ts';
import { gitIn } from '../git/command.ts';
import type { Repository } from '../git/repository.ts';
import { namesIn } from '../paths.ts';
import { homeOf, isHomeFor, newScratchFolder } from './places.ts';
import { copyAt } from './scratch-copy.ts';

const PREFIX = 'standing-';
const MOST_KEPT = 4;
const KEPT_FOR_MS = 7 * 24 * 60 * 60_000;

export interface StandingCopy {
  /** Of the copy. It shares the original's snapshots. */
  repository: Repository;
  /** Makes it hold this tree and the original's ignored files, with HEAD at the commit. */
  fill(tree: TreeId, commit: string | null, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

export async function openStandingCopy(origin: Repository): Promise<StandingCopy> {
  const { folder, close } = isHomeFor(origin.treeRoot) ? claim(origin.treeRoot) : await temporary(origin.treeRoot);
  const copy = copyAt(origin, folder);
  return {
    repository: origin.at(copy.top, join(folder, 'neuralrelay-state')),
    async fill(tree, commit, signal) {
      await copy.fill({ tree, ignored: await origin.ignored(), signal });
      if (origin.hasGit) await lendGit(origin, copy.top, tree, commit);
    },
    close,
  };
}

interface Place {
  folder: string;
  close: () => Promise<void>;
}

async function temporary(original: string): Promise<Place> {
  const folder = await newScratchFolder(original);
  return { folder, close: () => discard(folder) };
}

/** The first of the project's that no other run has. */
function claim(original: string, serial = 1): Place {
  const folder = join(realpathSync(homeOf('copies')), `${PREFIX}${digest(original).slice(0, 12)}-${serial}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = takeLock(folder, '');
  if ('heldBy' in lock) return claim(original, serial + 1);
  const close = async (): Promise<void> => {
    lock.release();
    utimesSync(folder, new Date(), new Date());
    const ageOf = (one: string): number => Date.now() - (statSync(one, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    const all = standing('').toSorted((a, b) => ageOf(a) - ageOf(b));
    await removeIdle(all.filter((one, rank) => rank >= MOST_KEPT || ageOf(one) > KEPT_FOR_MS));
  };
  return { folder, close };
}

function standing(start: string): string[] {
  const names = namesIn(homeOf('copies')).filter((name) => name.startsWith(PREFIX + start));
  return names.map((name) => join(homeOf('copies'), name));
}

async function removeIdle(folders: readonly string[]): Promise<void> {
  for (const folder of folders) {
    const lock = takeLock(folder, '');
    if ('heldBy' in lock) continue;
    // The lock goes last, so that nobody fills what is being emptied.
    for (const name of namesIn(folder)) if (name !== 'lock') await discard(join(folder, name));
    lock.release();
    await rmdir(folder).catch(() => {});
  }
}

export function removeStandingCopies(original: string): Promise<void> {
  return removeIdle(standing(digest(original).slice(0, 12)));
}

/** It reads the user's objects and has its own refs, index and config. So nothing that a check does with git is theirs. */
async function lendGit(origin: Repository, top: string, tree: TreeId, commit: string | null): Promise<void> {
  const { commonFolder, storeFolder, treeRoot } = origin;
  const refs = ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags'];
  const others = ['ls-files', '-z', '--others', '--exclude-standard', '--exclude=node_modules', '--exclude=.venv'];
  const theirs = gitIn({ cwd: treeRoot });
  const [packed, untracked] = await Promise.all([theirs(refs), theirs(others)]);
  for (const folder of ['objects/info', 'refs', 'info']) mkdirSync(join(top, '.git', folder), { recursive: true });
  const files = {
    HEAD: `${commit ?? 'ref: refs/heads/unborn'}\n`,
    config: textIfAny(join(storeFolder, 'config')),
    'packed-refs': packed,
    'objects/info/alternates': `${join(storeFolder, 'objects')}\n`,
    'info/exclude': textIfAny(join(commonFolder, 'info', 'exclude')),
    shallow: textIfAny(join(commonFolder, 'shallow')),
  };
  for (const [name, content] of Object.entries(files))
    if (content.length > 0) writeFileSync(join(top, '.git', name), content);
  const git = gitIn({ cwd: top });
  await git(['read-tree', tree]);
  if (untracked.length > 0) await git(['update-index', '--force-remove', '-z', '--stdin'], untracked);
}
