import { relative, resolve, sep } from 'node:path';
import type { FileChange, FileVersion, TreeId } from '../../protocol/tree.ts';
import { excluder } from './left-out.ts';
import { locateRepository } from './location.ts';
import { type FilePatch, patchesFor } from './patch.ts';
import { toProjectPath, toTreePath } from './paths.ts';
import { forgetRefs, keepTree } from './refs.ts';
import { type SnapshotRequest, takeSnapshot } from './snapshot.ts';
import { openStore, sweepScratch } from './store.ts';
import {
  changesBetween,
  checkoutTree,
  filesMentioning,
  hasTree,
  listTree,
  type Merge,
  mergeBlobs,
  readBlob,
  treeWithFiles,
} from './trees.ts';
import { pruneUnseen } from './unseen.ts';

export type { FilePatch };

const DEFAULT_CONTEXT_LINES = 3;

/**
 * Snapshots of a working tree. Nothing here touches the user's files, index, branches or config. Paths are relative to
 * the project's root, and a file of the same repository outside it is "../x".
 */
export interface Repository {
  /** The project's root, which may be a subfolder of git's. */
  root: string;
  /** The real path of the folder that a snapshot holds, and the project's place in it: "" or "a/b/". */
  treeRoot: string;
  prefix: string;
  /** Ours, one for each working tree. */
  stateFolder: string;
  /** The git folder that has the kept refs: the user's, or a private one in a project that began without git. */
  storeFolder: string;
  /**
   * The bytes of every file that is tracked, not ignored, in the last snapshot or named in `include`. Files in
   * submodules and nested repositories count like any others.
   */
  snapshot(include?: readonly string[]): Promise<TreeId>;
  /** For the start of a run: a snapshot that lets go of the untracked files that have come to be ignored. */
  baseSnapshot(): Promise<TreeId>;
  /** Commits the tree on top of refs/neuralrelay/NAME, unless that already has it. Returns the ref. */
  keep(name: string, tree: TreeId, message: string): Promise<string>;
  /** Deletes the refs under refs/neuralrelay/PREFIX/. */
  forget(prefix: string): Promise<void>;
  has(tree: TreeId): Promise<boolean>;
  /** Finds no renames. A file that was on disk but ignored at `from` is not reported as created. */
  changes(from: TreeId, to: TreeId): Promise<FileChange[]>;
  withFiles(tree: TreeId, files: readonly { path: string; version: FileVersion | null }[]): Promise<TreeId>;
  /** One patch for each change, in the same order. */
  patch(changes: readonly FileChange[], options?: { context?: number }): Promise<FilePatch[]>;
  list(tree: TreeId): Promise<ReadonlyMap<string, FileVersion>>;
  readBlob(blob: string): Promise<Buffer>;
  /** The project's files with one of these endings that have one of these words. */
  mentioning(tree: TreeId, words: readonly string[], extensions: readonly string[]): Promise<string[]>;
  /** A three-way merge of texts. */
  mergeBlobs(base: string, ours: string, theirs: string): Promise<Merge>;
  /**
   * Writes the tree into a folder. `index` is a file by which a later call writes only what differs. Returns what else
   * the folder holds, from its top.
   */
  checkout(tree: TreeId, folder: string, index: string): Promise<string[]>;
  /** What is in the working tree now and left out of a snapshot, less the excluded folders. Folders end in "/". */
  ignored(): Promise<string[]>;
}

/** No snapshot holds the folders in `exclude`, given from the project's root, nor any `.neuralrelay`. */
export async function openRepository(projectRoot: string, options: { exclude: string[] }): Promise<Repository> {
  const root = resolve(projectRoot);
  const store = openStore(await locateRepository(root));
  await sweepScratch(store);
  const { treeRoot, prefix, stateFolder, storeFolder } = store;
  const excluded = options.exclude.map((folder) => relative(root, resolve(root, folder)).replaceAll(sep, '/'));
  const usual: SnapshotRequest = { isExcluded: excluder(prefix, excluded), required: [], newlyIgnored: 'keep' };
  return {
    root,
    treeRoot,
    prefix,
    stateFolder,
    storeFolder,
    async snapshot(include = []) {
      const required = include.map((path) => toTreePath(prefix, path));
      return (await takeSnapshot(store, { ...usual, required })).tree;
    },
    async baseSnapshot() {
      return (await takeSnapshot(store, { ...usual, newlyIgnored: 'drop' })).tree;
    },
    async ignored() {
      const { unseen } = await takeSnapshot(store, usual);
      return unseen.map((path) => toProjectPath(prefix, path)).toSorted();
    },
    async forget(refPrefix) {
      await forgetRefs(store, refPrefix);
      await pruneUnseen(store);
    },
    keep: (name, tree, message) => keepTree(store, name, tree, message),
    has: (tree) => hasTree(store, tree),
    changes: (from, to) => changesBetween(store, from, to),
    withFiles: (tree, files) => treeWithFiles(store, tree, files),
    patch: (changes, { context = DEFAULT_CONTEXT_LINES } = {}) => patchesFor(store, changes, context),
    list: (tree) => listTree(store, tree),
    mentioning: (tree, words, extensions) => filesMentioning(store, tree, words, extensions),
    readBlob: (blob) => readBlob(store, blob),
    mergeBlobs: (base, ours, theirs) => mergeBlobs(store, base, ours, theirs),
    checkout: (tree, folder, index) => checkoutTree(store, tree, folder, index),
  };
}
