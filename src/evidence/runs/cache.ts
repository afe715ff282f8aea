import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { digest } from '../../support/digest.ts';
import { packageVersion } from '../../support/package-files.ts';

const LIMITS = { bytes: 64 * 1024 * 1024, entries: 1000 };

/** JSON values on disk. It can only save time: an entry that is lost, torn or cannot be written is a miss. */
export interface Cache {
  read<T>(key: unknown): Promise<T | null>;
  write(key: unknown, value: unknown): Promise<void>;
}

export function openCache(folder: string, limits = LIMITS): Cache {
  const version = packageVersion();
  const fileOf = (key: unknown): string => join(folder, `${digest([version, key])}.json`);
  return {
    read: <T>(key: unknown) =>
      readFile(fileOf(key), 'utf8')
        .then((text) => JSON.parse(text) as T)
        .catch(() => null),
    async write(key, value) {
      try {
        await mkdir(folder, { recursive: true });
        await writeFileAtomic(fileOf(key), JSON.stringify(value), { fsync: false });
        await dropOldest(folder, limits);
      } catch {
        // The check will be run again when it is next asked for.
      }
    },
  };
}

async function dropOldest(folder: string, limits: typeof LIMITS): Promise<void> {
  const names = (await readdir(folder)).filter((name) => /^[0-9a-f]{32}\.json$/.test(name));
  const entries = await Promise.all(names.map(async (name) => ({ name, stats: await stat(join(folder, name)) })));
  let bytes = 0;
  for (const [position, { name, stats }] of entries.toSorted((a, b) => b.stats.mtimeMs - a.stats.mtimeMs).entries()) {
    bytes += stats.size;
    if (bytes > limits.bytes || position >= limits.entries) await rm(join(folder, name), { force: true });
  }
}
