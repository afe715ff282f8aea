// Copies objects between the user's repository and the store. Packed ones go as they are, without being compressed again.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TreeId } from '../../protocol/tree.ts';
import { unique } from '../../support/collections.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { GitError, gitIn, linesOf, objectId, unlessGitFails } from './command.ts';
import { isInUsersGit } from './location.ts';
import { eachRecord } from './paths.ts';
import { refsGit } from './refs.ts';
import { CUTS_FILE, type SnapshotStore } from './store.ts';

/** Fewer files are written sooner than they are looked up. */
const MANY_FILES = 200;

/** History that a rebase or a reset is not likely to take: what has been pushed, and what lies far back. */
const SETTLED = ['--exclude=*/neuralrelay/*', '--remotes', 'HEAD~100'];

/** A partial clone lacks objects, and none is to be fetched. */
export const LIST_OBJECTS = ['rev-list', '--objects', '--no-object-names', '--missing=allow-any', '--stdin'];

/** Spares a first snapshot from writing each of these files, where the user's git has the same bytes. Only saves time. */
export async function copyTracked(store: SnapshotStore, paths: readonly string[]): Promise<void> {
  if (paths.length < MANY_FILES || !isInUsersGit(store)) return;
  const wanted = new Set(paths);
  const [staged, own] = await Promise.all([
    gitIn({ cwd: store.treeRoot })(['ls-files', '-z', '--stage']),
    ownObjects(store),
  ]);
  const blobs: string[] = [];
  for (const record of eachRecord(staged)) {
    const blob = record.split(' ', 2)[1] ?? '';
    if (wanted.has(record.slice(record.indexOf('\t') + 1)) && !own.has(blob)) blobs.push(blob);
  }
  await unlessGitFails(writePack(store, blobs));
}

/** Gives the store these trees and commits of the user's repository, and each commit's history until that is settled. */
export async function copyIn(
  store: SnapshotStore,
  { commits = [], trees = [] }: { commits?: readonly string[]; trees?: readonly TreeId[] },
): Promise<void> {
  const own = await ownObjects(store);
  const tips = without(commits.map(objectId), own);
  const walk = ['rev-list', '--ignore-missing', '--parents', '--stdin', '--not', ...SETTLED];
  const history = tips.length === 0 ? [] : await linesOf(refsGit(store)(walk, asLines(tips)));
  const families = history.map((line) => line.split(' '));
  const copied = without([...tips, ...families.flat()], own);
  const roots = [...copied, ...trees.map(objectId)];
  if (roots.length === 0) return;
  const objects = await linesOf(store.refs(store.borrowing)([...LIST_OBJECTS, '--no-walk'], asLines(roots)));
  // A shallow clone's first commits show no parents, and have some.
  const withParents = new Set(families.flatMap(([commit = '', parent]) => (parent ? commit : [])));
  appendFileSync(join(store.storeFolder, CUTS_FILE), asLines(without(copied, withParents)));
  await writePack(store, without(objects, own));
}

/** Does nothing for a commit that the store lacks. */
export async function copyOut(store: SnapshotStore, commit: string): Promise<void> {
  if ((await unlessGitFails(store.refs()(['cat-file', '-e', objectId(commit)]))) === null) return;
  const { commonFolder, storeFolder } = store;
  const config = ['protocol.version=2', 'protocol.file.allow=always'];
  const nothingElse = ['--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
  try {
    await gitIn({ cwd: commonFolder, config, env: { GIT_DIR: commonFolder } })([
      'fetch',
      ...nothingElse,
      storeFolder,
      commit,
    ]);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UserError(
      `The commit ${commit.slice(0, 12)} cannot be put back, since this repository no longer has the history behind it. Its files are in the git folder ${oneLine(storeFolder)}. (${error.message})`,
    );
  }
}

export async function ownObjects(store: SnapshotStore): Promise<Set<string>> {
  const listing = ['cat-file', '--batch-all-objects', '--unordered', '--buffer', '--batch-check=%(objectname)'];
  return new Set(await linesOf(store.refs()(listing)));
}

/** Whole or not at all. Returns the names of the packs, without their endings. `window` is how hard git looks for deltas. */
export async function writePack(store: SnapshotStore, objects: readonly string[], window = 0): Promise<string[]> {
  if (objects.length === 0) return [];
  const command = ['pack-objects', '--quiet', '--delta-base-offset', `--window=${window}`];
  const made = store.refs(store.borrowing)([...command, join(store.objectFolder, 'pack', 'pack')], asLines(objects));
  return (await linesOf(made)).map((hash) => `pack-${hash}`);
}

export function asLines(ids: readonly string[]): string {
  return [...ids, ''].join('\n');
}

function without(ids: readonly string[], known: ReadonlySet<string>): string[] {
  return unique(ids).filter((id) => !known.has(id));
}
