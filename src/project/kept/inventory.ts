// The latest copy of all that a survey finds. Every run in a working tree shares it, and copies only what has changed.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDirectory, type KeptVersion } from '../../protocol/kept.ts';
import { pauses } from '../../support/pauses.ts';
import { storeContent } from './contents.ts';
import { refuseTooMuch } from './limits.ts';
import { type KeptPlace, readKeptRecord, writeKeptRecord } from './places.ts';
import { type Survey, type Surveyed } from './survey.ts';

/** On some file systems, two changes this close together leave the same time. */
const COARSEST_TIME_MS = 2000;

export type KeptEntry = Surveyed & KeptVersion;

export interface Inventory {
  /** When its survey began, in epoch milliseconds. */
  takenAt: number;
  entries: KeptEntry[];
}

export function contentsFolder(store: string): string {
  return join(store, 'contents');
}

function inventoryFile(store: string): string {
  return join(store, 'inventory.json');
}

/** Whether the file's times prove that it is as it was kept. */
export function isAsKept(kept: KeptEntry, now: Omit<Surveyed, 'path'>, takenAt: number): boolean {
  if (isDirectory(kept)) return kept.mode === now.mode;
  return hasSameTimes(kept, now) && kept.ctimeMs < takenAt - COARSEST_TIME_MS;
}

function hasSameTimes(a: Surveyed, b: Omit<Surveyed, 'path'>): boolean {
  return (
    a.ctimeMs === b.ctimeMs && a.mtimeMs === b.mtimeMs && a.size === b.size && a.ino === b.ino && a.mode === b.mode
  );
}

function latestIn(store: string): { takenAt: number; byPath: Map<string, KeptEntry> } {
  const { takenAt = 0, entries = [] } = readKeptRecord<Inventory>(inventoryFile(store)) ?? {};
  return { takenAt, byPath: new Map(entries.map((entry) => [entry.path, entry])) };
}

function unkeptAmong(found: readonly Surveyed[], { byPath }: ReturnType<typeof latestIn>): Surveyed[] {
  return found.filter((entry) => {
    const kept = byPath.get(entry.path);
    return !(kept && hasSameTimes(kept, entry));
  });
}

/** Throws `TooMuchToKeep`, and copies nothing. */
export function checkRoom({ repository, store }: KeptPlace, found: readonly Surveyed[]): void {
  refuseTooMuch(repository, found, () => unkeptAmong(found, latestIn(store)));
}

/** `inUse` gives the other inventories whose contents must stay. The caller holds the lock. */
export async function takeInventory(
  { repository, store }: KeptPlace,
  { found, takenAt }: Survey,
  { inUse, signal }: { inUse: Inventory[]; signal?: AbortSignal },
): Promise<Inventory> {
  const latest = latestIn(store);
  if (found.length + latest.byPath.size === 0) return { takenAt, entries: [] };
  refuseTooMuch(repository, found, () => unkeptAmong(found, latest));
  const folder = contentsFolder(store);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // What no inventory names may be half a file, from a process that was killed.
  const named = hashesOf([[...latest.byPath.values()], ...inUse.map(({ entries }) => entries)]);
  const held = new Set(readdirSync(folder).filter((hash) => named.has(hash)));

  const entries: KeptEntry[] = [];
  const pause = pauses(signal);
  let read = 0;
  for (const entry of found) {
    const kept = latest.byPath.get(entry.path);
    const isCurrent = kept && isAsKept(kept, entry, latest.takenAt) && (!kept.hash || held.has(kept.hash));
    const hash = isCurrent ? kept.hash : await storeContent(repository.treeRoot, entry, { folder, held });
    entries.push({ ...entry, hash });
    if (!isCurrent) read++;
    if (pause.isDue()) await pause.take();
  }
  const inventory = { takenAt, entries };
  if (read > 0 || entries.length !== latest.byPath.size) {
    writeKeptRecord(inventoryFile(store), inventory);
    dropContents(store, [inventory, ...inUse]);
  }
  return inventory;
}

/** Leaves only the contents that are `inUse`. The caller holds the lock. */
export function dropInventory(store: string, inUse: Inventory[]): void {
  rmSync(inventoryFile(store), { force: true });
  if (existsSync(contentsFolder(store))) dropContents(store, inUse);
}

function dropContents(store: string, inUse: Inventory[]): void {
  const wanted = hashesOf(inUse.map(({ entries }) => entries));
  const folder = contentsFolder(store);
  for (const hash of readdirSync(folder)) if (!wanted.has(hash)) rmSync(join(folder, hash));
}

function hashesOf(lists: KeptEntry[][]): Set<string | null> {
  return new Set(lists.flat().map(({ hash }) => hash));
}
