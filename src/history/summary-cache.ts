// What was made of each journal, so that it need not be folded again. It can only save time: an entry that is stale,
// damaged or cannot be written is a miss.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunSummary } from '../analytics/summary.ts';
import { JOURNAL_FILE } from '../chain/layout.ts';
import { type ChainStore, chainFolder, isChainId } from '../chain/store.ts';
import type { TrackRecord } from '../protocol/history.ts';
import { digest } from '../support/digest.ts';
import { orUndefined } from '../support/errors.ts';
import { packageVersion } from '../support/package-files.ts';

/** Raised when the same journal would give another entry. A new release starts afresh in any case. */
const ENTRY_VERSION = 2;
const PACKAGE_VERSION = packageVersion();

export interface CacheEntry {
  summary: RunSummary;
  /** Whole, for searching. */
  task: string;
  /** What the run adds to the router's history. */
  records: TrackRecord[];
}

/** Stands for a journal as it is now, so take it before the journal is read. Undefined where there is none. */
export function cacheKey(store: ChainStore, id: string): string | undefined {
  const journal = orUndefined(() => statSync(join(chainFolder(store, id), JOURNAL_FILE)));
  if (journal === undefined) return undefined;
  return digest([ENTRY_VERSION, PACKAGE_VERSION, store.handoffDir, id, journal.size, journal.mtimeMs, journal.ctimeMs]);
}

/** A file's first line is a digest of the key and the rest, which tells a stale entry and a torn one alike. */
export function readCached(store: ChainStore, id: string, key: string): CacheEntry | undefined {
  const [first, body = ''] = orUndefined(() => readFileSync(join(folderOf(store), id), 'utf8'))?.split('\n', 2) ?? [];
  return first === digest([key, body]) ? (JSON.parse(body) as CacheEntry) : undefined;
}

export function writeCached(store: ChainStore, id: string, key: string, entry: CacheEntry): void {
  const file = join(folderOf(store), id);
  const body = JSON.stringify(entry);
  orUndefined(() => {
    createIgnored(folderOf(store));
    // A new file, so that a link in its place is not followed.
    rmSync(file, { force: true });
    writeFileSync(file, `${digest([key, body])}\n${body}`, { flag: 'wx' });
  });
}

export function pruneCache(store: ChainStore, kept: ReadonlySet<string>): void {
  const gone =
    orUndefined(() => readdirSync(folderOf(store)))?.filter((name) => isChainId(name) && !kept.has(name)) ?? [];
  for (const name of gone) orUndefined(() => rmSync(join(folderOf(store), name)));
}

function folderOf({ root }: ChainStore): string {
  return join(root, '.neuralrelay', 'cache', 'summaries');
}

/** Where chains are committed, a fresh clone has them without the .gitignore that a first run writes. */
function createIgnored(folder: string): void {
  if (existsSync(join(folder, '.gitignore'))) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, '.gitignore'), '*\n', { flag: 'wx' });
}
