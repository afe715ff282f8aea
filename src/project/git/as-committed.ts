// A commit as a snapshot. The commit's own tree will not do: a snapshot has the bytes that are on disk, after line
// endings and filters such as LFS, and has the files of submodules.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { TreeId } from '../../protocol/tree.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { dirtyFiles } from './checkout.ts';
import { gitIn, printedId, unlessGitFails } from './command.ts';
import { isCovered, joinRecords, splitRecords } from './paths.ts';
import { type SnapshotStore, withScratch } from './store.ts';

const SUBMODULE = '160000';
const WHOLE_INDEX = ['core.splitIndex=false', 'core.sparseCheckout=false'];

/** `snapshot` of the working tree, with each file that git says differs from `commit` as that has it. Null has none. */
export function asCommitted(store: SnapshotStore, snapshot: TreeId, commit: string | null): Promise<TreeId> {
  return withScratch(store, async (scratch) => {
    const files = join(scratch, 'files');
    mkdirSync(files);
    const git = store.gitWith({ GIT_INDEX_FILE: join(scratch, 'index'), GIT_WORK_TREE: files });
    const onDisk = new Set(splitRecords(await git(['ls-tree', '-r', '-z', '--name-only', snapshot])));
    const [differing, written] = [new Set<string>(), [] as string[]];

    /** `folder` is "", or a submodule's with its "/". */
    async function visit(folder: string, wanted: string | null): Promise<void> {
      const cwd = join(store.treeRoot, folder);
      const [then, now, dirty] = await Promise.all([
        wanted === null ? new Map<string, string>() : entriesOf(cwd, wanted),
        entriesOf(cwd, 'HEAD').catch(() => null),
        dirtyFiles({ ...store, treeRoot: cwd, prefix: '' }),
      ]);
      const toWrite: string[] = [];
      for (const path of new Set([...then.keys(), ...(now?.keys() ?? []), ...dirty])) {
        const [entry, current] = [then.get(path), now?.get(path)];
        if (entry === current && !dirty.has(path)) continue;
        if (entry?.startsWith(SUBMODULE)) {
          if (existsSync(join(cwd, path, '.git'))) await visit(`${folder}${path}/`, entry.slice(-snapshot.length));
          continue;
        }
        const isSparse = current !== undefined && !onDisk.has(folder + path) && !dirty.has(path);
        if (isSparse && !current.startsWith(SUBMODULE)) continue;
        // A nested repository that git does not track is no part of any commit's change.
        if (!path.endsWith('/')) differing.add(folder + path).add(`${folder}${path}/`);
        if (entry !== undefined) toWrite.push(path);
      }
      if (wanted === null || toWrite.length === 0) return;
      const indexed = gitIn({ cwd, config: WHOLE_INDEX, env: { GIT_INDEX_FILE: join(scratch, 'theirs') } });
      await indexed(['read-tree', '--no-recurse-submodules', wanted]);
      const prefix = `--prefix=${files}/${folder}`;
      await indexed(['checkout-index', '--force', prefix, '-z', '--stdin'], joinRecords(toWrite));
      written.push(...toWrite.map((path) => folder + path));
    }

    await visit('', commit);
    const removed = [...onDisk].filter((path) => isCovered(path, differing));
    if (removed.length + written.length === 0) return snapshot;
    await git(['read-tree', snapshot]);
    await git(['update-index', '--force-remove', '-z', '--stdin'], joinRecords(removed));
    await git(['update-index', '--add', '--replace', '-z', '--stdin'], joinRecords(written));
    return printedId(git(['write-tree']));
  });
}

/** By path: "MODE TYPE ID". */
async function entriesOf(cwd: string, commit: string): Promise<Map<string, string>> {
  const listing = await unlessGitFails(gitIn({ cwd })(['ls-tree', '-r', '-z', commit]));
  if (listing === null)
    throw new UserError(`${oneLine(cwd)} lacks the commit ${commit.slice(0, 12)}. Run \`git fetch\` there.`);
  const entry = (record: string, tab = record.indexOf('\t')): [string, string] => [
    record.slice(tab + 1),
    record.slice(0, tab),
  ];
  return new Map(splitRecords(listing).map((record) => entry(record)));
}
