import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { showsLife } from '../processes/heartbeat.ts';
import { isLockName } from '../processes/lock.ts';
import type { ProcessIdentity } from '../protocol/process.ts';
import { errorCode, errorMessage, orUndefined, UserError } from '../support/errors.ts';
import { listSome, oneLine } from '../support/text.ts';
import { backupOf, ignoreInGit, openChainJournal, restoreChain } from './backup.ts';
import type { EventBody } from './events.ts';
import { fold, foldJournal } from './fold.ts';
import { withWaitingNotes } from './inbox.ts';
import { type JournalContents, readJournal } from './journal.ts';
import { ATTACHMENTS_FOLDER, JOURNAL_FILE, LOG_FOLDER, STARTER_FILE, STOP_FILE } from './layout.ts';
import type { Run } from './run.ts';

/** Where a project keeps its chains. */
export interface ChainStore {
  root: string;
  /** Relative to the root. */
  handoffDir: string;
  /** Set for copies of the chains, which are in this folder. */
  copies?: string;
}

export function isChainId(name: string): boolean {
  return /^\d{8}-\d{6}(-\d+)?$/.test(name);
}

export function chainFolder({ root, handoffDir, copies }: ChainStore, id: string): string {
  return join(copies ?? join(root, handoffDir), id);
}

/** Oldest first. */
export function listChainIds(store: ChainStore): string[] {
  const folder = chainFolder(store, '');
  if (!existsSync(folder)) return [];
  return oldestFirst(readdirSync(folder).filter(isChainId));
}

function oldestFirst(ids: readonly string[]): string[] {
  // The same length for every suffix, so that "-10" sorts after "-9".
  const sortKey = (id: string): string => id.slice(0, 15) + id.slice(16).padStart(8, '0');
  return ids.toSorted((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
}

/** The backups of a project's chains, which read like any others. */
export function backupStore({ root, handoffDir }: ChainStore): ChainStore | undefined {
  const copies = backupOf(join(root, handoffDir));
  return copies === undefined ? undefined : { root, handoffDir, copies };
}

/** As `listChainIds`, with those of which only a backup is left. */
export function listKnownIds(store: ChainStore): string[] {
  const backups = backupStore(store);
  const backed = backups ? listChainIds(backups).filter((id) => hasEvents(chainFolder(backups, id))) : [];
  return oldestFirst([...new Set([...listChainIds(store), ...backed])]);
}

export function matchChainId(ids: readonly string[], wanted: string): string {
  if (ids.includes(wanted)) return wanted;
  const [match, ...others] = ids.filter((id) => id.startsWith(wanted)).toReversed();
  if (match === undefined) {
    const known = ids.length > 0 ? `The latest are ${listSome(ids.toReversed(), 5)}.` : 'This project has no runs.';
    throw new UserError(`No run's id starts with "${oneLine(wanted, 60)}". ${known}`);
  }
  if (others.length === 0) return match;
  throw new UserError(`"${wanted}" matches several runs: ${listSome([match, ...others], 5)}. Give more of the id.`);
}

/** Makes the folder of a new chain, named for the local time, and returns its id: the first that `claim` grants. */
export function createChainFolder(store: ChainStore, now: Date, claim: (id: string) => boolean = () => true): string {
  const parent = join(store.root, store.handoffDir);
  mkdirSync(parent, { recursive: true });
  ignoreInGit(store.root);
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const stamp = local.slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  for (let serial = 1; ; serial++) {
    const id = serial === 1 ? stamp : `${stamp}-${serial}`;
    if (!claim(id)) continue;
    try {
      mkdirSync(join(parent, id));
      return id;
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
  }
}

/** False for a chain of version 1.2, and for the folder of a run that never got as far as starting. */
export function hasEvents(folder: string): boolean {
  return (statSync(join(folder, JOURNAL_FILE), { throwIfNoEntry: false })?.size ?? 0) > 0;
}

/** True for the folder of a run that is still starting, or was killed before its first event was whole. */
export function hasNotBegun(folder: string): boolean {
  if (!existsSync(folder)) return true;
  const early = [JOURNAL_FILE, LOG_FOLDER, ATTACHMENTS_FOLDER, STARTER_FILE, STOP_FILE];
  if (!readdirSync(folder).every((name) => early.includes(name) || isLockName(name))) return false;
  return !hasEvents(folder) || !readFileSync(join(folder, JOURNAL_FILE)).includes('\n');
}

/** For a run that has not begun. Undefined where its folder does not say whose it is. */
export function starterIsAlive(folder: string): boolean | undefined {
  const file = join(folder, STARTER_FILE);
  return orUndefined(() => showsLife(JSON.parse(readFileSync(file, 'utf8')) as ProcessIdentity, file));
}

/** Whether the run's process is alive, here or elsewhere. */
export function isDriven(folder: string, run: Run): boolean {
  return showsLife(run.process, join(folder, JOURNAL_FILE));
}

interface LoadedRun extends JournalContents {
  run: Run;
}

/** Throws a UserError that names the file where the journal is damaged or too new. */
export function loadRun(folder: string): LoadedRun {
  const file = join(folder, JOURNAL_FILE);
  try {
    const { events, wholeBytes } = readJournal(file);
    return { run: foldJournal(events), events, wholeBytes };
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`${file} is damaged. ${errorMessage(error)}`);
  }
}

/** For a run that no process is driving. The caller holds the tree's lock. */
export function appendEvent(folder: string, body: EventBody, at = new Date().toISOString()): Run {
  restoreChain(folder);
  const { run, wholeBytes } = loadRun(folder);
  const event = { ...body, at };
  const journal = openChainJournal(folder, wholeBytes);
  try {
    journal.append(event, true);
  } finally {
    journal.close();
  }
  return fold(run, event);
}

/** As `loadRun`, for showing: a run whose process is gone is `interrupted`, and it has the notes that wait. */
export function inspectRun(folder: string): LoadedRun {
  const loaded = loadAsItIs(folder);
  return { ...loaded, run: withWaitingNotes(folder, loaded.run) };
}

function loadAsItIs(folder: string): LoadedRun {
  const first = loadRun(folder);
  if (first.run.status !== 'running' || isDriven(folder, first.run)) return first;
  // It may have ended properly, or been resumed, between the read and the look at its process.
  const again = loadRun(folder);
  if (again.run.status !== 'running' || isDriven(folder, again.run)) return again;
  const reason = { code: 'interrupted', message: 'Its process ended before the run did.' };
  return { ...again, run: { ...again.run, status: 'interrupted', reason } };
}
