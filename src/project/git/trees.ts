import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { FileChange, FileVersion, TreeId } from '../../protocol/tree.ts';
import { GitError, orNone, printedId } from './command.ts';
import { isCovered, joinRecords, splitRecords, toProjectPath, toTreePath } from './paths.ts';
import { type SnapshotStore, withScratch } from './store.ts';
import { recordUnseen, unseenAt } from './unseen.ts';

const NO_FILE = '000000';
// `git merge-file` exits with the number of conflicts, up to this.
const MAX_CONFLICT_COUNT = 127;
const LARGEST_KEPT_BYTES = 100_000;

function isSmall(output: Buffer): boolean {
  return output.length <= LARGEST_KEPT_BYTES;
}

/** Ids come back from journals on disk, and go into git's arguments and into file names. */
function isObjectId(id: string): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(id);
}

export function objectId(id: string): string {
  if (!isObjectId(id)) throw new Error(`Expected the id of a git object, but got ${JSON.stringify(id)}.`);
  return id;
}

export async function hasTree(store: SnapshotStore, tree: TreeId): Promise<boolean> {
  if (!isObjectId(tree)) return false;
  const git = await store.git();
  return (await printedId(git(['cat-file', '--batch-check=%(objecttype)'], tree))) === 'tree';
}

export async function changesBetween(store: SnapshotStore, from: TreeId, to: TreeId): Promise<FileChange[]> {
  if (from === to) return [];
  const git = await store.git();
  const diff = (): Promise<Buffer> => git(['diff-tree', '-r', '-z', '--no-renames', objectId(from), objectId(to)]);
  const records = splitRecords(await store.recent.diffs.get(`${from} ${to}`, diff, isSmall));
  const unseen = unseenAt(store, from);
  const changes: FileChange[] = [];
  for (let at = 0; at < records.length; at += 2) {
    const [header = '', path = ''] = records.slice(at, at + 2);
    const [oldMode = '', newMode = '', oldBlob = '', newBlob = ''] = header.slice(1).split(' ');
    if (oldMode === NO_FILE && isCovered(path, unseen)) continue;
    changes.push({
      path: toProjectPath(store.prefix, path),
      before: oldMode === NO_FILE ? null : { mode: oldMode, blob: oldBlob },
      after: newMode === NO_FILE ? null : { mode: newMode, blob: newBlob },
    });
  }
  return changes;
}

export function listTree(store: SnapshotStore, tree: TreeId): Promise<ReadonlyMap<string, FileVersion>> {
  return store.recent.listings.get(tree, () => readListing(store, tree));
}

async function readListing(store: SnapshotStore, tree: TreeId): Promise<Map<string, FileVersion>> {
  const git = await store.git();
  const files = new Map<string, FileVersion>();
  for (const record of splitRecords(await git(['ls-tree', '-r', '-z', objectId(tree)]))) {
    const tab = record.indexOf('\t');
    const version = { mode: record.slice(0, NO_FILE.length), blob: record.slice(tab - tree.length, tab) };
    files.set(toProjectPath(store.prefix, record.slice(tab + 1)), version);
  }
  return files;
}

export async function treeWithFiles(
  store: SnapshotStore,
  tree: TreeId,
  files: readonly { path: string; version: FileVersion | null }[],
): Promise<TreeId> {
  if (files.length === 0) return tree;
  const removal = { mode: NO_FILE, blob: '0'.repeat(tree.length) };
  const entries = files.map(({ path, version }) => {
    const { mode, blob } = version ?? removal;
    return `${mode} ${objectId(blob)}\t${toTreePath(store.prefix, path)}`;
  });
  return withScratch(store, async (scratch) => {
    const git = await store.git({ GIT_INDEX_FILE: join(scratch, 'index') });
    await git(['read-tree', objectId(tree)]);
    await git(['update-index', '-z', '--index-info'], joinRecords(entries));
    const result = await printedId(git(['write-tree']));
    recordUnseen(store, result, unseenAt(store, tree));
    return result;
  });
}

export async function checkoutTree(
  store: SnapshotStore,
  tree: TreeId,
  folder: string,
  index: string,
): Promise<string[]> {
  await mkdir(folder, { recursive: true });
  const git = await store.git({ GIT_INDEX_FILE: index, GIT_WORK_TREE: resolve(folder) });
  await git(['read-tree', '--reset', '-u', objectId(tree)]);
  return splitRecords(await git(['ls-files', '-z', '--others', '--directory']));
}

export async function readBlob(store: SnapshotStore, blob: string): Promise<Buffer> {
  const git = await store.git();
  return store.recent.blobs.get(blob, () => git(['cat-file', 'blob', objectId(blob)]), isSmall);
}

export async function filesMentioning(
  store: SnapshotStore,
  tree: TreeId,
  words: readonly string[],
  extensions: readonly string[],
): Promise<string[]> {
  if (words.length === 0 || extensions.length === 0) return [];
  const git = await store.git();
  const subtree = `${objectId(tree)}:${store.prefix}`;
  const search = ['grep', '--files-with-matches', '-z', '-I', '--word-regexp', '--fixed-strings', '-f', '-', subtree];
  const found = await orNone(git([...search, '--', ...extensions.map((ending) => `*${ending}`)], words.join('\n')));
  return found === null ? [] : splitRecords(found).map((record) => record.slice(subtree.length).replace(/^:/, ''));
}

export type Merge = { blob: string } | { conflict: 'overlap' | 'binary' };

export function mergeBlobs(store: SnapshotStore, base: string, ours: string, theirs: string): Promise<Merge> {
  return withScratch(store, async (scratch) => {
    const git = await store.git();
    const write = async (blob: string, name: string): Promise<string> => {
      await writeFile(join(scratch, name), await readBlob(store, blob));
      return join(scratch, name);
    };
    const files = [await write(ours, 'ours'), await write(base, 'base'), await write(theirs, 'theirs')];
    try {
      const merged = await git(['merge-file', '--stdout', ...files]);
      return { blob: await printedId(git(['hash-object', '-w', '--stdin'], merged)) };
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      if (error.stderr.includes('Cannot merge binary')) return { conflict: 'binary' };
      if (error.exitCode !== null && error.exitCode <= MAX_CONFLICT_COUNT) return { conflict: 'overlap' };
      throw error;
    }
  });
}
