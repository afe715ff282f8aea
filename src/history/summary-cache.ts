// What was made of each journal, so that it need not be folded again. It can only save time: an entry that is stale,
// damaged or cannot be written is a miss.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunSummary } from '../analytics/summary.ts';
import { JOURNAL_FILE } from '../chain/layout.ts';
import { type ChainStore, chainFolder, isChainId } from '../chain/store.ts';
import type { TrackRecord } from '../protocol/history.ts';
import { packageVersion } from '../support/package-files.ts';

/** Raised when the same journal would give another entry. A new release starts afresh in any case. */
const ENTRY_VERSION = 1;

export interface Entry {
  summary: RunSummary;
  records: TrackRecord[];
}

/** The place for one run's entry, as its journal is now. Take it before the journal is read. */
export interface Slot {
  read(): Entry | undefined;
  write(entry: Entry): void;
}

export interface SummaryCache {
  slotOf(id: string): Slot;
  keepOnly(ids: readonly string[]): void;
}

/** The entries that a long-lived process has read, by id, so that it need only look at each journal's times. */
export type Remembered = Map<string, { key: string; entry: Entry }>;

const NO_SLOT: Slot = { read: () => undefined, write: () => {} };

export function openSummaryCache(store: ChainStore, remembered?: Remembered): SummaryCache {
  const folder = join(store.root, '.neuralrelay', 'cache', 'summaries');
  const version = packageVersion();
  return {
    slotOf(id) {
      const journal = attempt(() => statSync(join(chainFolder(store, id), JOURNAL_FILE)));
      if (journal === undefined) return NO_SLOT;
      const { size, mtimeMs, ctimeMs } = journal;
      const key = JSON.stringify([ENTRY_VERSION, version, store.handoffDir, id, size, mtimeMs, ctimeMs]);
      const known = remembered?.get(id);
      if (known?.key === key) return { ...NO_SLOT, read: () => known.entry };
      return noting(slotIn(folder, id, key), (entry) => remembered?.set(id, { key, entry }));
    },
    keepOnly(ids) {
      const kept = new Set(ids);
      for (const id of remembered?.keys() ?? []) if (!kept.has(id)) remembered?.delete(id);
      const gone = attempt(() => readdirSync(folder))?.filter((name) => isChainId(name) && !kept.has(name)) ?? [];
      for (const name of gone) attempt(() => rmSync(join(folder, name)));
    },
  };
}

function noting(slot: Slot, note: (entry: Entry) => void): Slot {
  return {
    read() {
      const entry = slot.read();
      if (entry) note(entry);
      return entry;
    },
    write(entry) {
      note(entry);
      slot.write(entry);
    },
  };
}

/** A file's first line is a digest of the key and the rest, which tells a stale entry and a torn one alike. */
function slotIn(folder: string, id: string, key: string): Slot {
  const file = join(folder, id);
  const digestOf = (body: string): string => createHash('sha256').update(key).update(body).digest('hex');
  return {
    read() {
      const [digest, body = ''] = attempt(() => readFileSync(file, 'utf8'))?.split('\n', 2) ?? [];
      return digest === digestOf(body) ? (JSON.parse(body) as Entry) : undefined;
    },
    write(entry) {
      const body = JSON.stringify(entry);
      attempt(() => {
        createIgnored(folder);
        // A new file, so that a link in its place is not followed.
        rmSync(file, { force: true });
        writeFileSync(file, `${digestOf(body)}\n${body}`, { flag: 'wx' });
      });
    },
  };
}

/** Where chains are committed, a fresh clone has them without the .gitignore that a first run writes. */
function createIgnored(folder: string): void {
  if (existsSync(join(folder, '.gitignore'))) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, '.gitignore'), '*\n', { flag: 'wx' });
}

function attempt<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
