// The copy in which a given change and its base are measured. It has a git folder of its own, so that checks behave
// as in a clone.
import { lutimesSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TreeId } from '../../protocol/tree.ts';
import { textIfAny } from '../../support/read-text.ts';
import { gitIn } from '../git/command.ts';
import { diskPath } from '../git/paths.ts';
import type { OnDisk, Repository } from '../git/repository.ts';
import { type Filling, openScratchCopy } from './scratch-copy.ts';

export interface StandingCopy {
  /** Of the copy. It shares the original's snapshots. */
  repository: Repository;
  /** Makes it hold this tree and the original's ignored files, with HEAD at the commit. */
  fill(filling: Omit<Filling, 'ignored'>, commit: string | null, original: OnDisk): Promise<void>;
  close(): Promise<void>;
}

export async function openStandingCopy(origin: Repository): Promise<StandingCopy> {
  const copy = await openScratchCopy(origin, true);
  return {
    repository: origin.at(copy.top, join(copy.top, '..', 'neuralrelay-state')),
    async fill(filling, commit, { tree: onDisk, ignored }) {
      await copy.fill({ ...filling, ignored });
      // The original's build output came along. A tool that goes by times must not take it for this tree's.
      for (const { path, after } of await origin.changes(onDisk, filling.tree))
        if (after) lutimesSync(diskPath(copy.root, path), new Date(), new Date());
      if (origin.hasGit) await lendGit(origin, copy.top, filling.tree, commit);
    },
    close: () => copy.remove(),
  };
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
