// A copy to try things in. It can be filled again and again, and each time only what differs is written.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import type { FileVersion, TreeId } from '../../protocol/tree.ts';
import { discard } from '../../support/folders.ts';
import { isBehindLink } from '../git/left-out.ts';
import { diskPath, entryAt, foldersAbove } from '../git/paths.ts';
import type { Repository } from '../git/repository.ts';
import { carry } from './carry.ts';
import { isDisposable } from './ignored-files.ts';
import { relocatedText } from './mirror.ts';
import { isHomeFor, newScratchFolder } from './places.ts';
import { readRecord } from './record.ts';
import { isDistinctive, type Move, pathSpellings } from './relocation.ts';
import { keepSpare } from './spares.ts';
import { claimStanding, isStanding } from './standing-places.ts';

/** Paths are from the project's root. */
export interface Filling {
  tree: TreeId;
  /** What differs from the tree: a text, a stored version, or null for no file. */
  replace?: readonly { path: string; content: string | FileVersion | null }[];
  /** Those of the original's ignored files that it is to have. */
  ignored: readonly string[];
  /** Set where it was filled a moment ago, and nothing has run in it since. */
  hasPackages?: boolean;
  signal?: AbortSignal;
}

export interface ScratchCopy {
  /** These stand for git's root and the project's. */
  top: string;
  root: string;
  /** Makes it hold this and no more, whatever has run in it. Returns the ignored files that it was given. */
  fill(filling: Filling): Promise<string[]>;
  /** Rewrites one file of a filled copy, and no more. */
  put: (path: string, text: string) => void;
  remove(): Promise<void>;
}

/** One that `stays` is left for the project's next run, and so may hold an earlier one's files until it is filled. */
export async function openScratchCopy(origin: Repository, stays = isStanding(origin.treeRoot)): Promise<ScratchCopy> {
  const standing = stays && isHomeFor(origin.treeRoot) ? claimStanding(origin.treeRoot) : undefined;
  const folder = standing?.folder ?? (await newScratchFolder(origin.treeRoot));
  const top = join(folder, basename(origin.treeRoot) || 'project');
  const root = resolve(top, origin.prefix);
  const inTop = (path: string): string => posix.join(origin.prefix, path).replace(/\/$/, '');

  async function fill({ tree, replace = [], signal, hasPackages, ...filling }: Filling): Promise<string[]> {
    const ignored = filling.ignored.filter((path) => !isDisposable(path));
    const stored = replace.flatMap(({ path, content }) =>
      typeof content === 'string' ? [] : { path, version: content },
    );
    const wanted = await origin.withFiles(tree, stored);
    const strays = await origin.checkout(wanted, top, join(folder, 'neuralrelay-index'));
    const kept = new Set([...ignored.map(inTop), ...(readRecord(top)?.packages ?? [])]);
    // Git lists no `.git` as a stray.
    const folders = new Set([...(await origin.list(wanted)).keys()].flatMap((path) => foldersAbove(inTop(path))));
    removeStrays(top, [...strays, '.git', ...[...folders].map((path) => `${path}/.git`)], kept);
    mkdirSync(root, { recursive: true });
    const carried = await carry(origin, top, { tree: wanted, ignored, signal, hasPackages });

    for (const { path, content } of replace) if (typeof content === 'string') write(inTop(path), content);
    const moves = readRecord(top)?.moves ?? [];
    const names = moves
      .map(({ from }) => from)
      .filter(isDistinctive)
      .flatMap(pathSpellings);
    const namingTheOriginal = await origin.mentioning(tree, names, [''], '');
    for (const path of [...namingTheOriginal, ...replace.map((file) => file.path)]) leadHere(inTop(path), moves);
    return carried;
  }

  function write(path: string, text: string, mode?: number): void {
    if (isBehindLink(top, path)) return;
    // Removed first, in case it is a link that leads out of the copy.
    rmSync(join(top, path), { force: true });
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), text, { mode });
  }

  /** A script or a test that has the user's full path in it would read their tree, and write it. */
  function leadHere(path: string, moves: readonly Move[]): void {
    const stats = entryAt(top, path);
    const text = stats?.isFile() ? relocatedText(path, readFileSync(diskPath(top, path)), moves) : undefined;
    if (text !== undefined) write(path, text, stats?.mode);
  }

  function put(path: string, text: string): void {
    const before = entryAt(top, inTop(path));
    if (!before?.isFile() || isBehindLink(top, inTop(path))) return;
    write(inTop(path), text, before.mode);
    leadHere(inTop(path), readRecord(top)?.moves ?? []);
    // Python's bytecode, among other caches, is trusted for a file of the same size that is from the same second.
    const time = Math.max(Date.now(), before.mtimeMs + 1001) / 1000;
    utimesSync(diskPath(top, inTop(path)), time, time);
  }

  return { top, root, fill, put, remove: standing?.release ?? (() => removeCopy(top)) };
}

/** Removes any copy, with the folder that it is in. */
export async function removeCopy(top: string): Promise<void> {
  await keepSpare(top);
  await discard(dirname(top));
}

/** What Cargo built stays, since it rebuilds exactly what has changed, and would take minutes to start again. */
function removeStrays(top: string, strays: readonly string[], kept: ReadonlySet<string>): void {
  const holdsKept = new Set([...kept].flatMap(foldersAbove));
  const visit = (path: string): void => {
    if (kept.has(path) || existsSync(join(top, path, '.rustc_info.json'))) return;
    if (holdsKept.has(path) && entryAt(top, path)?.isDirectory())
      for (const name of readdirSync(join(top, path))) visit(`${path}/${name}`);
    else rmSync(diskPath(top, path), { recursive: true, force: true });
  };
  for (const stray of strays) visit(stray.replace(/\/$/, ''));
}
