// Makes a path hold what another does. Every file is the copy's own, never a link to the original, so no tool can
// write through it. What is right already is left alone, which makes it cheap to use a copy again.
import { isUtf8 } from 'node:buffer';
import * as fs from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { platform } from '../../processes/platforms/current.ts';
import { isFolder, isPresent } from '../paths.ts';
import { isDistinctive, type Move, movedPath, pathSpellings, relocate } from './relocation.ts';

const LARGEST_READ_BYTES = 8 * 1024 * 1024;
/** Launchers, and what installers record of the project's place. In these, even a short path is no accident. */
const INSTALL_RECORD =
  /[\\/](\.?bin|Scripts)[\\/][^\\/]+$|\.(pth|egg-link)$|editable[^\\/]*\.py$|(pyvenv\.cfg|direct_url\.json|workspace-state[^\\/]*)$/;

export interface Mirroring {
  moves: readonly Move[];
  /** Asked of each entry of the original. What it turns down is not in the copy. */
  wants: (path: string, stats: fs.Stats) => boolean;
  /** Nearly all of it is wanted. */
  isWhole: boolean;
  /** When the copy was last made right from this same original, in epoch milliseconds; else 0. */
  mirroredAt: number;
  signal?: AbortSignal;
}

export async function mirror(route: Move, mirroring: Mirroring): Promise<void> {
  const job = { ...mirroring, moves: [route, ...mirroring.moves] };
  const visit = async (source: string, target: string): Promise<void> => {
    const [wanted, present] = [source, target].map((path) => fs.lstatSync(path, { throwIfNoEntry: false }));
    if (wanted === undefined || !job.wants(source, wanted)) return remove(target);
    if (wanted.isSymbolicLink()) return mirrorLink(source, target, present, job.moves);
    if (wanted.isFile()) return mirrorFile({ path: source, stats: wanted }, target, present, job);
    if (!wanted.isDirectory()) return remove(target);

    if (!present?.isDirectory()) {
      remove(target);
      fs.mkdirSync(target);
    } else if ((present.mode & 0o200) === 0) fs.chmodSync(target, present.mode | 0o200);
    for (const name of new Set([...fs.readdirSync(source), ...fs.readdirSync(target)]))
      await visit(join(source, name), join(target, name));
    // The calls above block, being much the faster kind. This lets a stop be heard.
    await nextTurn();
    job.signal?.throwIfAborted();
  };
  fs.mkdirSync(dirname(route.to), { recursive: true });
  // Only a head start: the walk puts right whatever this leaves wrong or undone.
  if (job.isWhole && isFolder(route.from) && !isPresent(route.to))
    await platform.cloneFolder?.(route.from, route.to, job.signal).catch(() => {});
  await visit(route.from, route.to);
}

function remove(path: string): void {
  fs.rmSync(path, { recursive: true, force: true });
}

/** A link into what is copied, as a workspace's is, leads into the copy. Others lead where they did. */
function mirrorLink(source: string, target: string, present: fs.Stats | undefined, moves: readonly Move[]): void {
  const written = fs.readlinkSync(source);
  const leadsTo = resolve(dirname(source), written);
  // It may get there by way of another link.
  const moved =
    movedPath(leadsTo, moves) ?? (fs.existsSync(source) ? movedPath(fs.realpathSync(source), moves) : undefined);
  const text =
    moved === undefined || isAbsolute(written) ? (moved ?? leadsTo) : relative(dirname(target), moved) || '.';
  if (present?.isSymbolicLink() && fs.readlinkSync(target) === text) return;
  remove(target);
  platform.link(text, target, source);
}

interface Original {
  path: string;
  stats: fs.Stats;
}

function mirrorFile({ path, stats }: Original, target: string, present: fs.Stats | undefined, job: Mirroring): void {
  // A package manager in the copy may have linked the file to its store.
  const isAlike = present?.nlink === 1 && present.mode === stats.mode && present.size === stats.size;
  if (isAlike && isUntouched(stats, present, job.mirroredAt)) return;

  const bytes = stats.size <= LARGEST_READ_BYTES ? fs.readFileSync(path) : undefined;
  const moved = bytes && relocatedText(path, bytes, job.moves);
  const isSame = isAlike && moved === undefined && bytes?.equals(fs.readFileSync(target));
  if (present && !isSame) remove(target);
  // This one gets a new time, so that it is written again when the copy has moved.
  if (moved !== undefined) return fs.writeFileSync(target, moved, { mode: stats.mode });
  if (!isSame) fs.copyFileSync(path, target, fs.constants.COPYFILE_FICLONE);
  // Python's bytecode and build tools go by the times of files.
  fs.utimesSync(target, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

/** Some installers give every file one fixed time. No program can set the time at which an inode changed. */
function isUntouched(original: fs.Stats, copy: fs.Stats, mirroredAt: number): boolean {
  const hasSameTime = Math.abs(original.mtimeMs - copy.mtimeMs) < 0.01;
  return hasSameTime && original.ctimeMs < copy.ctimeMs && copy.ctimeMs <= mirroredAt;
}

/** Undefined for a file that names none of the folders, or is not text. */
export function relocatedText(path: string, bytes: Buffer, moves: readonly Move[]): string | undefined {
  const usable = moves.filter(({ from }) => isDistinctive(from) || INSTALL_RECORD.test(path));
  const namesOne = usable.flatMap(({ from }) => pathSpellings(from)).some((name) => bytes.includes(name));
  if (!namesOne || bytes.includes(0) || !isUtf8(bytes)) return undefined;
  return relocate(bytes.toString(), usable);
}
