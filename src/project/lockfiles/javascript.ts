import { posix } from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { parse } from 'yaml';
import type { LockedManifest } from './locked.ts';

type Ranges = Record<string, string>;
type Lists<T> = Partial<Record<(typeof INSTALLED)[number] | 'peerDependencies', Record<string, T>>>;
type Entry = { version?: string; link?: boolean };

const INSTALLED = ['dependencies', 'devDependencies', 'optionalDependencies'] as const;

function installedBy<T>(lists: Lists<T> | undefined): Record<string, T> {
  return Object.fromEntries(
    INSTALLED.toReversed()
      .flatMap((group) => Object.entries(lists?.[group] ?? {}))
      .toReversed(),
  );
}

function rangesIn(manifest: string): [name: string, range: string][] {
  return Object.entries(installedBy(JSON.parse(manifest) as Lists<string>));
}

/** `npm ci` takes any lockfile whose versions are in range, and does not mind one that has too much. */
export function npmMismatches({ manifest, lock, folder, members }: LockedManifest): string[] {
  const { packages, dependencies } = JSON.parse(lock) as {
    packages?: Record<string, Entry & Lists<string>>;
    dependencies?: Record<string, Entry>;
  };
  const own = packages?.[folder];
  if (folder !== '' && own === undefined) return packages && members.has(folder) ? [`the package in ${folder}`] : [];
  const places = [folder, ...folder.split('/').map((_, at, steps) => steps.slice(0, -1 - at).join('/'))];
  return rangesIn(manifest).flatMap(([name, range]) => {
    if (installedBy(own)[name] === range) return [];
    const entries = places.map((place) => packages?.[posix.join(place, 'node_modules', name)]);
    const entry = entries.find(Boolean) ?? dependencies?.[name];
    const isOutOfRange =
      entry?.version && validRange(range) && validRange(entry.version) && !satisfies(entry.version, range);
    return entry === undefined || isOutOfRange ? `${name}@${range}` : [];
  });
}

export function pnpmMismatches({ manifest, lock, folder, members }: LockedManifest): string[] {
  type Importer = Lists<{ specifier: string }> & { specifiers?: Ranges };
  // The list of packages is long and not needed. An earlier document locks pnpm's own.
  const head = (lock.split(/^---\r?$/m).findLast((one) => one.trim()) ?? '').replace(/^packages:.*/ms, '');
  const data = parse(head) as Importer & {
    importers?: Record<string, Importer>;
    overrides?: Ranges;
    pnpmfileChecksum?: string;
  };
  const own = (data.importers ?? { '.': data })[folder || '.'];
  if (data.pnpmfileChecksum || (own === undefined && !members.has(folder))) return [];
  const locked =
    own?.specifiers ?? Object.fromEntries(Object.entries(installedBy(own)).map(([name, one]) => [name, one.specifier]));
  const lists = JSON.parse(manifest) as Lists<string>;
  const has = (name: string, range?: string): boolean =>
    Object.values(lists).some((list) => (range === undefined ? list?.[name] !== undefined : list?.[name] === range));
  const overridden = Object.keys(data.overrides ?? {}).map((key) => /(?:^|>)(@?[^@>]+)[^>]*$/.exec(key)?.[1]);
  const unlocked = rangesIn(manifest).filter(
    ([name]) => !overridden.includes(name) && !has(name, locked[name] ?? '\n'),
  );
  const removed = Object.keys(locked).filter((name) => !has(name));
  return [...unlocked.map(([name, range]) => `${name}@${range}`), ...removed.map((name) => `the removal of ${name}`)];
}

/** Each entry is headed by the ranges that it stands for. */
export function yarnMismatches({ manifest, lock, folder, members, rootManifest }: LockedManifest): string[] {
  if (folder !== '' && !members.has(folder)) return [];
  const headings = lock.match(/^[^\s#].*(?=:\r?$)/gm) ?? [];
  const locked = new Set(headings.flatMap((line) => line.replaceAll('"', '').replaceAll('@npm:', '@').split(', ')));
  const forced = Object.keys((JSON.parse(rootManifest) as { resolutions?: Ranges }).resolutions ?? {});
  const isExempt = (name: string): boolean =>
    [...members.values()].includes(name) || forced.some((key) => key.includes(name));
  const isLocked = (name: string): boolean =>
    Object.values(JSON.parse(manifest) as Lists<string>).some((list) => locked.has(`${name}@${list?.[name]}`));
  return rangesIn(manifest).flatMap(([name, range]) =>
    range !== '' && validRange(range) && !isExempt(name) && !isLocked(name) ? `${name}@${range}` : [],
  );
}
