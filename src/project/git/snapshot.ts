import { existsSync } from 'node:fs';
import { open, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { TreeId } from '../../protocol/tree.ts';
import { errorCode } from '../../support/errors.ts';
import { type Git, GitError, printedId } from './command.ts';
import { OWN_FOLDER, writeIgnoreRules } from './left-out.ts';
import { joinRecords, splitRecords } from './paths.ts';
import { type IndexUpdate, planRespelling, planUpdate, readStatus, type SnapshotScope } from './scan.ts';
import { type SnapshotStore, withScratch } from './store.ts';
import { copyTracked } from './transfer.ts';
import { recordUnseen } from './unseen.ts';

export interface Snapshot {
  tree: TreeId;
  unseen: string[];
}

export interface SnapshotRequest extends SnapshotScope {
  /** What becomes of an untracked file that an earlier snapshot held and that is ignored now. */
  newlyIgnored: 'keep' | 'drop';
  /** The name of the private index, which is what remembers those earlier snapshots. */
  index?: string;
}

// Git gives up when a file vanishes or shrinks just as it is read.
const ATTEMPTS = 8;
// Bounds the walks where repositories are nested in one another, or where git will not index a folder's name.
const MAX_WALKS = 8;

/** Where git is told to ignore case, its status says nothing of a file whose name has changed only in that. */
const UNTRACKED_BY_EXACT_NAME = ['-c', 'core.ignorecase=false', 'ls-files', '-z', '--others', '--exclude-standard'];

const DAMAGED_INDEX = /index file|bad signature|index uses|unknown index entry|invalid object|error building trees/i;

/**
 * Each call works on its own copy of the private index and then moves that into place. So there is no lock to wait
 * for or to be left behind, and calls may overlap.
 */
export function takeSnapshot(store: SnapshotStore, request: SnapshotRequest): Promise<Snapshot> {
  return withScratch(store, async (scratch) => {
    const sharedIndex = join(store.stateFolder, request.index ?? 'index');
    const index = join(scratch, 'index');
    const started = (await stat(scratch)).mtimeMs;
    writeIgnoreRules(store);
    await copyIndex(sharedIndex, index);
    const git = store.gitWith({ GIT_INDEX_FILE: index });
    let required = request.required;
    for (let attempt = 1; ; attempt++) {
      try {
        if (request.newlyIgnored === 'drop') await dropIgnored(git);
        const unseen = await updateIndex(store, git, { ...request, required });
        const tree = await printedId(git(['write-tree']));
        recordUnseen(store, tree, unseen);
        if (existsSync(index)) {
          await backdate(index, started);
          await rename(index, sharedIndex);
        }
        return { tree, unseen };
      } catch (error) {
        if (!(error instanceof GitError) || attempt === ATTEMPTS) throw error;
        await rm(`${index}.lock`, { force: true });
        if (!DAMAGED_INDEX.test(error.stderr)) continue;
        // The store may lack this index's blobs, as after an upgrade. Its list of files still holds.
        required = [...required, ...(await git(['ls-files', '-z']).then(splitRecords, () => []))];
        await rm(index, { force: true });
      }
    }
  });
}

/**
 * An edit of the same size in the same second shows in no file time, so git rereads the files that are as young as
 * its index. An index must therefore not look younger than the start of the walk that made it.
 */
async function backdate(index: string, timeMs: number): Promise<void> {
  const seconds = Math.floor(timeMs / 1000);
  await utimes(index, seconds, seconds);
}

async function copyIndex(from: string, to: string): Promise<void> {
  const original = await open(from).catch((error: unknown) => {
    if (errorCode(error) === 'ENOENT') return null;
    throw error;
  });
  if (original === null) return;
  try {
    await writeFile(to, await original.readFile());
    await backdate(to, (await original.stat()).mtimeMs);
  } finally {
    await original.close();
  }
}

async function dropIgnored(git: Git): Promise<void> {
  const ignored = await git(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']);
  await applyUpdate(git, { remove: splitRecords(ignored), add: [] });
}

/** Returns what is on disk and was left out. */
async function updateIndex(store: SnapshotStore, git: Git, scope: SnapshotScope): Promise<string[]> {
  const [tracked, firstStatus, exact] = await Promise.all([
    store.tracked(),
    readStatus(git),
    store.ignoresCase().then((is) => (is ? git(UNTRACKED_BY_EXACT_NAME).then(splitRecords) : [])),
  ]);
  const wholeScope = { ...scope, required: tracked.concat(scope.required) };
  let update = planUpdate(store, firstStatus, wholeScope);
  await copyTracked(store, update.add);
  for (let walk = 1; !update.isComplete && walk < MAX_WALKS; walk++) {
    await applyUpdate(git, update);
    await enterFolders(git, update.enter);
    update = planUpdate(store, await readStatus(git), wholeScope);
  }
  await applyUpdate(git, update);
  await applyUpdate(git, planRespelling(store.treeRoot, firstStatus, exact));
  return update.unseen;
}

async function applyUpdate(git: Git, { remove, add }: Pick<IndexUpdate, 'remove' | 'add'>): Promise<void> {
  if (remove.length > 0) await git(['update-index', '--force-remove', '-z', '--stdin'], joinRecords(remove));
  if (add.length > 0) await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], joinRecords(add));
}

/**
 * Git walks a nested repository like any other folder once the index has a file in it. The one given here has an
 * excluded name, so the next update takes it out again.
 */
async function enterFolders(git: Git, folders: readonly string[]): Promise<void> {
  if (folders.length === 0) return;
  const empty = await printedId(git(['hash-object', '--stdin'], ''));
  const entries = folders.map((folder) => `100644 ${empty}\t${posix.join(folder, OWN_FOLDER)}`);
  await git(['update-index', '-z', '--index-info'], joinRecords(entries));
}
