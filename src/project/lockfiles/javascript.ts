import { posix } from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { parse } from 'yaml';
import { packagesListed, parseLooseJson, rangesAsked } from '../manifests.ts';
import type { LockedManifest } from './locked.ts';

type Ranges = Record<string, string>;
type Lists<T> = Partial<Record<'dependencies' | 'devDependencies' | 'optionalDependencies', Record<string, T>>>;
type Entry = { version?: string; link?: boolean };

function installedBy<T>(lists: Lists<T> | undefined): Record<string, T> {
  return { ...lists?.dependencies, ...lists?.devDependencies, ...lists?.optionalDependencies };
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
    return entry === undefined || isOutOfRange(entry.version, range) ? `${name}@${range}` : [];
  });
}

/** Bun takes versions as npm does, and minds what is no longer asked for. */
export function bunMismatches({ manifest, lock, folder }: LockedManifest): string[] {
  const { workspaces, packages, overrides } = parseLooseJson(lock) as {
    workspaces: Record<string, Lists<string>>;
    packages: Record<string, [id: string]>;
    overrides?: Ranges;
  };
  if (workspaces[folder] === undefined) return [];
  const locked = installedBy(workspaces[folder]);
  const unlocked = rangesIn(manifest).filter(([name, range]) => {
    const versions = Object.values(packages).flatMap(([id]) =>
      id.startsWith(`${name}@`) ? id.slice(name.length + 1) : [],
    );
    return !(locked[name] === range || overrides?.[name]) && versions.every((one) => isOutOfRange(one, range));
  });
  return [...unlocked.map(([name, range]) => `${name}@${range}`), ...removals(Object.keys(locked), manifest)];
}

function isOutOfRange(version: string | undefined, range: string): boolean {
  return Boolean(version && validRange(range) && validRange(version) && !satisfies(version, range));
}

function removals(locked: readonly string[], manifest: string): string[] {
  const listed = packagesListed(manifest);
  return locked.filter((name) => !listed.includes(name)).map((name) => `the removal of ${name}`);
}

export function pnpmMismatches({ manifest, lock, folder, members, workspace }: LockedManifest): string[] {
  type Importer = Lists<{ specifier: string }> & { specifiers?: Ranges };
  // The list of packages is long and not needed. An earlier document locks pnpm's own.
  const head = (lock.split(/^---\r?$/m).findLast((one) => one.trim()) ?? '').replace(/^packages:.*/ms, '');
  const data = parse(head) as Importer & {
    importers?: Record<string, Importer>;
    overrides?: Ranges;
    catalogs?: Record<string, Record<string, { specifier: string }>>;
    pnpmfileChecksum?: string;
  };
  const own = (data.importers ?? { '.': data })[folder || '.'];
  if (data.pnpmfileChecksum || (own === undefined && !members.has(folder))) return [];
  const locked =
    own?.specifiers ?? Object.fromEntries(Object.entries(installedBy(own)).map(([name, one]) => [name, one.specifier]));
  const asked = rangesAsked(manifest);
  const isAsLocked = (name: string): boolean => asked.some(([one, range]) => one === name && range === locked[name]);
  const overridden = Object.keys(data.overrides ?? {}).map((key) => /(?:^|>)(@?[^@>]+)[^>]*$/.exec(key)?.[1]);
  const { catalog, catalogs } = (parse(workspace) ?? {}) as { catalog?: Ranges; catalogs?: Record<string, Ranges> };
  const unlocked = rangesIn(manifest).flatMap(([name, range]) => {
    const group = range.startsWith('catalog:') ? range.slice(8) || 'default' : '';
    const [wanted, kept] = [
      { default: catalog, ...catalogs }[group]?.[name],
      data.catalogs?.[group]?.[name]?.specifier,
    ];
    if (overridden.includes(name)) return [];
    if (wanted && kept && wanted !== kept) return `${name}@${wanted}`;
    return isAsLocked(name) ? [] : `${name}@${range}`;
  });
  return [...unlocked, ...removals(Object.keys(locked), manifest)];
}

/** Each entry is headed by the ranges that it stands for. */
export function yarnMismatches({ manifest, lock, folder, members, rootManifest }: LockedManifest): string[] {
  if (folder !== '' && !members.has(folder)) return [];
  const headings = lock.match(/^[^\s#].*(?=:\r?$)/gm) ?? [];
  const locked = new Set(headings.flatMap((line) => line.replaceAll('"', '').replaceAll('@npm:', '@').split(', ')));
  const forced = Object.keys((JSON.parse(rootManifest) as { resolutions?: Ranges }).resolutions ?? {});
  const isExempt = (name: string): boolean =>
    [...members.values()].includes(name) || forced.some((key) => key.includes(name));
  const asked = rangesAsked(manifest);
  const isLocked = (name: string): boolean =>
    asked.some(([one, range]) => one === name && locked.has(`${name}@${range}`));
  const unlocked = rangesIn(manifest).flatMap(([name, range]) =>
    range !== '' && validRange(range) && !isExempt(name) && !isLocked(name) ? `${name}@${range}` : [],
  );
  // From version 2 a workspace has an entry too, and a removal counts.
  const own = lock
    .split(/\r?\n\r?\n/)
    .find((one) => one.match(/resolution: "[^"]*@workspace:([^"]*)"/)?.[1] === (folder || '.'));
  const [entry] = Object.values((parse(own ?? '') ?? {}) as Record<string, Lists<string>>);
  return [...unlocked, ...removals(Object.keys(installedBy(entry)), manifest)];
}
