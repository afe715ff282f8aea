import { mkdir, writeFile } from 'node:fs/promises';
import { join, relative, resolve, sep } from 'node:path';
import type { FileChange, FileVersion, TreeId } from '../../protocol/tree.ts';
import { asCommitted } from './as-committed.ts';
import { GitError, isObjectId, objectId, orNone, printedId } from './command.ts';
import { announceWriter, compact, pin } from './compact.ts';
import { excluder } from './left-out.ts';
import { Listing } from './listing.ts';
import { isInUsersGit, locateRepository } from './location.ts';
import { type FilePatch, patchesFor } from './patch.ts';
import { isCovered, joinRecords, splitRecords, toProjectPath, toTreePath } from './paths.ts';
import { Recent } from './recent.ts';
import { forgetRefs, type Kept, keepCommit, keepTree, keptTrees, readHistoryOf, readKept } from './refs.ts';
import { moveReleasedRefs } from './released-refs.ts';
import { type Snapshot, type SnapshotRequest, takeSnapshot } from './snapshot.ts';
import { openStore, type SnapshotStore, withScratch } from './store.ts';
import { copyIn, copyOut } from './transfer.ts';
import { recordUnseen, unseenAt } from './unseen.ts';

type Merge = { blob: string } | { conflict: 'overlap' | 'binary' };

export interface OnDisk {
  tree: TreeId;
  ignored: string[];
}

const DEFAULT_CONTEXT_LINES = 3;
const NO_FILE = '000000';
// `git merge-file` exits with the number of conflicts, up to this.
const MAX_CONFLICT_COUNT = 127;
const LARGEST_KEPT_BYTES = 100_000;

/** No snapshot holds the folders in `exclude`, given from the project's root, nor any `.neuralrelay`. */
export async function openRepository(
  projectRoot: string,
  options: { exclude: string[]; toRead?: true },
): Promise<Repository> {
  const root = resolve(projectRoot);
  const store = openStore(await locateRepository(root));
  if (!options.toRead) await moveReleasedRefs(store);
  const excluded = options.exclude.map((folder) => relative(root, resolve(root, folder)).replaceAll(sep, '/'));
  const isExcluded = excluder(store.prefix, excluded);
  return new Repository(root, store, { isExcluded, required: [], newlyIgnored: 'keep' });
}

/**
 * Snapshots of a working tree. Nothing here touches the user's files, index, branches or config. Paths are relative to
 * the project's root, and a file of the same repository outside it is "../x".
 */
export class Repository {
  // As in `GitLocation`.
  readonly treeRoot: string;
  readonly prefix: string;
  readonly stateFolder: string;
  readonly commonFolder: string;
  readonly storeFolder: string;
  /** False where the snapshots are kept without the user's git. */
  readonly hasGit: boolean;
  private announced: Promise<void> | undefined;
  private latest: Snapshot | undefined;
  private readonly blobs = new Recent<Buffer>(100);
  private readonly diffs = new Recent<Buffer>(10);
  private readonly listings = new Recent<Listing>(1);
  private readonly searches = new Recent<Buffer>(20);

  /** `root` is the project's, which may be a subfolder of git's. */
  constructor(
    readonly root: string,
    private readonly store: SnapshotStore,
    private readonly usual: SnapshotRequest,
  ) {
    this.treeRoot = store.treeRoot;
    this.prefix = store.prefix;
    this.stateFolder = store.stateFolder;
    this.commonFolder = store.commonFolder;
    this.storeFolder = store.storeFolder;
    this.hasGit = isInUsersGit(store);
  }

  /** For looking at a tree in which a run may be at work: these snapshots make no difference to that run's. */
  aside(): Repository {
    return new Repository(this.root, this.store, { ...this.usual, newlyIgnored: 'drop', index: 'index-aside' });
  }

  /** A copy of the project at `top`, whose snapshots go to the same store. */
  at(top: string, stateFolder: string): Repository {
    const store = openStore({ ...this.store, treeRoot: top, stateFolder });
    return new Repository(resolve(top, this.prefix), store, { ...this.usual, newlyIgnored: 'drop' });
  }

  /** The store, for whatever writes objects that are to last. */
  private async writable(): Promise<SnapshotStore> {
    this.announced ??= announceWriter(this.store);
    await this.announced;
    return this.store;
  }

  /**
   * The bytes of every file that is tracked, not ignored, in the last snapshot or named in `include`. Files in
   * submodules and nested repositories count like any others.
   */
  async snapshot(include: readonly string[] = []): Promise<TreeId> {
    const required = include.map((path) => toTreePath(this.prefix, path));
    return (await this.take({ required })).tree;
  }

  /** For the start of a run: a snapshot that lets go of the untracked files that have come to be ignored. */
  async baseSnapshot(): Promise<TreeId> {
    return (await this.take({ newlyIgnored: 'drop' })).tree;
  }

  private async take(request: Partial<SnapshotRequest> = {}): Promise<Snapshot> {
    this.latest = await takeSnapshot(await this.writable(), { ...this.usual, ...request });
    return this.latest;
  }

  /** What a snapshot would be with this commit checked out, given one of the working tree as it is. */
  async asCommitted(snapshot: TreeId, commit: string | null): Promise<TreeId> {
    return asCommitted(await this.writable(), snapshot, commit);
  }

  /**
   * What is in the working tree now and left out of a snapshot, less the excluded folders. Folders end in "/".
   * Give `tree` where nothing has run since it was taken, to spare a second walk.
   */
  async ignored(tree?: TreeId): Promise<string[]> {
    return (await this.survey(tree)).ignored;
  }

  /** As `ignored`, with the snapshot. */
  async survey(known?: TreeId): Promise<OnDisk> {
    const { tree, unseen } = known && this.latest?.tree === known ? this.latest : await this.take();
    return { tree, ignored: unseen.map((path) => toProjectPath(this.prefix, path)).toSorted() };
  }

  /** Commits the tree on top of refs/neuralrelay/NAME in the store, unless that already has it. Returns the ref. */
  async keep(name: string, tree: TreeId, message: string): Promise<string> {
    return keepTree(await this.writable(), name, tree, message);
  }

  /** As `keep`, for a tree that the user's git made. */
  async keepTheirTree(name: string, tree: TreeId, message: string): Promise<string> {
    await copyIn(await this.writable(), { trees: [tree] });
    return this.keep(name, tree, message);
  }

  /** Points refs/neuralrelay/NAME at a copy of a commit in the user's repository. Returns the ref. */
  async keepCommit(name: string, commit: string): Promise<string> {
    await copyIn(await this.writable(), { commits: [commit] });
    return keepCommit(this.store, name, commit);
  }

  /** Gives a kept commit back to the user's repository, which may since have collected it. */
  restoreCommit(commit: string): Promise<void> {
    return copyOut(this.store, commit);
  }

  /** Keeps a snapshot, under no ref, for as long as this working tree lasts. */
  pin(tree: TreeId): void {
    pin(this.store, tree);
  }

  kept(name: string): Promise<Kept | undefined> {
    return readKept(this.store, name);
  }

  /** Oldest first. */
  history(name: string): Promise<Kept[]> {
    return readHistoryOf(this.store, name);
  }

  /** The trees under the refs whose NAME begins with `start`, less those of commits on the user's branches. */
  keptTrees(start: string): Promise<Set<TreeId>> {
    return keptTrees(this.store, start);
  }

  /** Deletes the refs under refs/neuralrelay/PREFIX/. */
  forget(prefix: string): Promise<void> {
    return forgetRefs(this.store, prefix);
  }

  /** Removes what nothing keeps. Returns the bytes freed, or null where another process is taking snapshots. */
  compact(): Promise<number | null> {
    return compact(this.store);
  }

  async has(tree: TreeId): Promise<boolean> {
    if (!isObjectId(tree)) return false;
    return (await printedId(this.store.git(['cat-file', '--batch-check=%(objecttype)'], tree))) === 'tree';
  }

  /** Of trees or commits. Finds no renames. A file that was on disk but ignored at `from` is not reported as created. */
  async changes(from: TreeId, to: TreeId): Promise<FileChange[]> {
    if (from === to) return [];
    const diff = ['diff-tree', '-r', '-z', '--no-renames', objectId(from), objectId(to)];
    const records = splitRecords(await this.diffs.get(`${from} ${to}`, () => this.store.reading(diff), isSmall));
    const unseen = unseenAt(this.store, from);
    const changes: FileChange[] = [];
    for (let at = 0; at < records.length; at += 2) {
      const [header = '', path = ''] = records.slice(at, at + 2);
      const [oldMode = '', newMode = '', oldBlob = '', newBlob = ''] = header.slice(1).split(' ');
      if (oldMode === NO_FILE && isCovered(path, unseen)) continue;
      changes.push({
        path: toProjectPath(this.prefix, path),
        before: oldMode === NO_FILE ? null : { mode: oldMode, blob: oldBlob },
        after: newMode === NO_FILE ? null : { mode: newMode, blob: newBlob },
      });
    }
    return changes;
  }

  /** One patch for each change, in the same order. */
  patch(changes: readonly FileChange[], { context = DEFAULT_CONTEXT_LINES } = {}): Promise<FilePatch[]> {
    return patchesFor(this.store.reading, changes, context);
  }

  /** From one tree to another, as `git apply` takes it. */
  binaryPatch(from: TreeId, to: TreeId): Promise<Buffer> {
    return this.store.git(['diff-tree', '--patch', '--binary', objectId(from), objectId(to)]);
  }

  /** The tree may also be a commit of the user's. */
  list(tree: TreeId): Promise<ReadonlyMap<string, FileVersion>> {
    return this.listings.get(
      tree,
      async () =>
        new Listing(await this.store.reading(['ls-tree', '-r', '-z', objectId(tree)]), this.prefix, tree.length),
    );
  }

  readBlob(blob: string): Promise<Buffer> {
    return this.blobs.get(blob, async () => this.store.reading(['cat-file', 'blob', objectId(blob)]), isSmall);
  }

  /** It lasts only once a kept tree has it. */
  async addBlob(bytes: Buffer): Promise<string> {
    return printedId((await this.writable()).git(['hash-object', '-w', '--stdin'], bytes));
  }

  async withFiles(tree: TreeId, files: readonly { path: string; version: FileVersion | null }[]): Promise<TreeId> {
    if (files.length === 0) return tree;
    const removal = { mode: NO_FILE, blob: '0'.repeat(tree.length) };
    const entries = files.map(({ path, version }) => {
      const { mode, blob } = version ?? removal;
      return `${mode} ${objectId(blob)}\t${toTreePath(this.prefix, path)}`;
    });
    return withScratch(await this.writable(), async (scratch) => {
      const git = this.store.gitWith({ GIT_INDEX_FILE: join(scratch, 'index') });
      await git(['read-tree', objectId(tree)]);
      await git(['update-index', '-z', '--index-info'], joinRecords(entries));
      const result = await printedId(git(['write-tree']));
      recordUnseen(this.store, result, unseenAt(this.store, tree));
      return result;
    });
  }

  /**
   * Writes the tree into a folder. `index` is a file by which a later call writes only what differs. Returns what else
   * the folder holds, from its top.
   */
  async checkout(tree: TreeId, folder: string, index: string): Promise<string[]> {
    await mkdir(folder, { recursive: true });
    const git = this.store.gitWith({ GIT_INDEX_FILE: index, GIT_WORK_TREE: resolve(folder) });
    await git(['read-tree', '--reset', '-u', objectId(tree)]);
    return splitRecords(await git(['ls-files', '-z', '--others', '--directory']));
  }

  /** The files with one of these endings that have one of these words. `under` is a folder from git's root. */
  async mentioning(
    tree: TreeId,
    words: readonly string[],
    extensions: readonly string[],
    under = this.prefix,
  ): Promise<string[]> {
    if (words.length === 0 || extensions.length === 0) return [];
    const subtree = `${objectId(tree)}:${under}`;
    const search = ['grep', '--files-with-matches', '-z', '-I', '--word-regexp', '--fixed-strings', '-f', '-', subtree];
    const patterns = extensions.map((ending) => `*${ending}`);
    const ask = async (): Promise<Buffer> =>
      (await orNone(this.store.git([...search, '--', ...patterns], words.join('\n')))) ?? Buffer.of();
    const found = await this.searches.get(JSON.stringify([subtree, words, extensions]), ask, isSmall);
    const paths = splitRecords(found).map((record) => record.slice(subtree.length).replace(/^:/, ''));
    return paths.map((path) => toProjectPath(this.prefix, under + path));
  }

  /** A three-way merge of texts. */
  mergeBlobs(base: string, ours: string, theirs: string): Promise<Merge> {
    return withScratch(this.store, async (scratch) => {
      const write = async (blob: string, name: string): Promise<string> => {
        await writeFile(join(scratch, name), await this.readBlob(blob));
        return join(scratch, name);
      };
      const files = [await write(ours, 'ours'), await write(base, 'base'), await write(theirs, 'theirs')];
      try {
        const merged = await this.store.git(['merge-file', '--stdout', ...files]);
        return { blob: await printedId(this.store.git(['hash-object', '-w', '--stdin'], merged)) };
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        if (error.stderr.includes('Cannot merge binary')) return { conflict: 'binary' };
        if (error.exitCode !== null && error.exitCode <= MAX_CONFLICT_COUNT) return { conflict: 'overlap' };
        throw error;
      }
    });
  }
}

function isSmall(output: Buffer): boolean {
  return output.length <= LARGEST_KEPT_BYTES;
}
