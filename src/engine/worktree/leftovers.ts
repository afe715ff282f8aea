// What a worktree holds that is in no commit and would not come back if it were made again.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { RunEvent } from '../../chain/events.ts';
import { loadRun } from '../../chain/store.ts';
import { isDisposable, isInstalled } from '../../project/copy/ignored-files.ts';
import { isLog } from '../../project/files.ts';
import { entryAt, isCovered } from '../../project/git/paths.ts';
import type { Repository } from '../../project/git/repository.ts';
import { isPrivate } from '../../project/secrets/paths.ts';
import { labelledAt, readLabel } from '../../project/worktrees/places.ts';
import { uncommittedEntries } from '../../project/worktrees/uncommitted.ts';

/** More than this is not put into the user's repository. */
const MOST_BYTES = 100 * 1024 * 1024;
/** A scratch copy can do without these, but people keep things in them. */
const MAY_HOLD_WORK = /^(tmp|\.claude|\.git)$/;

export interface Leftovers {
  /** From the project's root. Some may be deletions. */
  paths: string[];
  /** Those that git would commit, and that somebody changed while no check was running. */
  byHand: string[];
  /** Why a ref cannot hold them all. */
  obstacle: string | null;
}

/** `folder` is the run's chain, if it still has one. */
export async function findLeftovers(repository: Repository, folder: string | null): Promise<Leftovers> {
  const { root, treeRoot } = repository;
  const { run, events } = folder === null ? { run: undefined, events: [] } : loadRun(folder);
  const { restored = [], carried = [], generated = [] } = readLabel(treeRoot)?.furnishings ?? {};
  const byMachines = new Set([
    ...generated,
    ...carried.filter((path) => path.endsWith('/')),
    ...(run?.worktree?.generated ?? []),
  ]);
  const authored = (run?.authored ?? []).filter((path) => isInside(repository, path));
  const submitted = events.flatMap((event) =>
    event.type === 'run_resumed' ? (event.input.submission?.file ?? []) : [],
  );
  const [readyAt, checking] = [labelledAt(treeRoot), checkingTimes(events)];

  const changedAt = (path: string): number | undefined => entryAt(root, path)?.ctimeMs;
  const byChecks = (path: string): boolean => {
    const time = changedAt(path) ?? 0;
    return checking.some(([from, to]) => time >= from && time <= to);
  };
  const isWork = (path: string): boolean => {
    if (submitted.includes(path)) return false;
    if (restored.includes(path)) return true;
    const time = changedAt(path);
    if (time === undefined) return !byMachines.has(path);
    const isOutput = isCovered(path, byMachines) && (byChecks(path) || run?.byproducts.includes(path));
    return time >= readyAt && (!isOutput || authored.includes(path));
  };

  const { tracked, untracked, ignored, submodules, repositories } = await uncommittedEntries(repository);
  const unlisted = [...ignored, ...submodules].flatMap((entry) => filesIn(root, entry.replace(/\/$/, '')));
  const inPackages = authored.filter((path) => isCovered(path, new Set(ignored)) && entryAt(root, path));
  const paths = [...new Set([...tracked, ...untracked, ...unlisted, ...inPackages])].filter(isWork).toSorted();
  const isNested = (path: string): boolean => basename(path) === '.git';
  const nested = [...repositories.filter((path) => !byMachines.has(path)), ...paths.filter(isNested)];
  const isForGit = (path: string): boolean =>
    !carried.includes(path) && !byMachines.has(path) && !isPrivate(path) && !isLog(path);
  return {
    paths: paths.filter((path) => !isNested(path)),
    byHand: [...tracked, ...untracked.filter(isForGit)].filter((path) => isWork(path) && !byChecks(path)),
    obstacle: nested[0] === undefined ? tooLarge(root, paths) : `it has a git repository of its own, ${nested[0]}`,
  };
}

function isInside({ prefix }: Repository, path: string): boolean {
  return !/^(\/|\.\.\/|[a-z]:)/i.test(join(prefix, path)) && !/(^|\/)\.(git|neuralrelay)\//.test(path);
}

function tooLarge(root: string, paths: string[]): string | null {
  const bytes = paths.reduce((total, path) => total + (entryAt(root, path)?.size ?? 0), 0);
  return bytes > MOST_BYTES ? `it has over ${MOST_BYTES / 1024 / 1024} MB of new files that are in no commit` : null;
}

/** Less packages and caches. A nested repository's own folder counts as one file. */
function filesIn(root: string, path: string): string[] {
  const name = basename(path);
  if (isInstalled(root, path) || name === '.coverage' || name === '.DS_Store') return [];
  if (isDisposable(path) && !MAY_HOLD_WORK.test(name)) return [];
  const entry = entryAt(root, path);
  if (entry === undefined) return [];
  if (!entry.isDirectory() || name === '.git') return [path];
  return readdirSync(join(root, path)).flatMap((inner) => filesIn(root, `${path}/${inner}`));
}

/** From when to when the engine ran checks, in epoch milliseconds. */
function checkingTimes(events: readonly RunEvent[]): [number, number][] {
  const steps = events.filter(({ type }) => type !== 'phase_changed');
  return steps.flatMap(({ type, at }, index): [number, number][] =>
    type === 'tree_measured' ? [[Date.parse(steps[index - 1]?.at ?? at), Date.parse(at)]] : [],
  );
}
