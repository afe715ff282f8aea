import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { parse } from 'smol-toml';
import type { LockedManifest } from './locked.ts';

type Dependency = string | { version?: string; package?: string; workspace?: boolean };
type Tables = Record<string, Record<string, Dependency> | undefined>;

interface Crate {
  package?: { name?: string; version?: unknown };
  target?: Record<string, Tables>;
  workspace?: { dependencies?: Record<string, Dependency> };
}

export function cargoMismatches({ manifest, lock, rootManifest }: LockedManifest): string[] {
  const crate = parse(manifest) as Crate;
  const shared = (parse(rootManifest) as Crate).workspace?.dependencies ?? {};
  const { package: packages = [] } = parse(lock) as {
    package?: { name: string; version: string; source?: string; dependencies?: string[] }[];
  };
  const own = packages.find(({ name, source }) => name === crate.package?.name && source === undefined);
  if (own === undefined) return [];
  const asked = [crate as Tables, ...Object.values(crate.target ?? {})]
    .flatMap((tables) => Object.entries(tables).filter(([key]) => /^((dev|build)[-_])?dependencies$/.test(key)))
    .flatMap(([, table]) => Object.entries(table ?? {}))
    .map(([key, written]) => {
      const one = typeof written === 'object' && written.workspace ? (shared[key] ?? written) : written;
      return typeof one === 'string' ? { name: key, range: one } : { name: one.package ?? key, range: one.version };
    });
  const locked = (own.dependencies ?? []).map((entry) => entry.replace(/ .*/, ''));
  const isLocked = (name: string, written = '*'): boolean => {
    // To Cargo, a bare version is a caret range.
    const range = written
      .split(',')
      .map((bound) => bound.trim().replace(/^(?=\d[^*]*$)/, '^'))
      .join(' ');
    const versions = packages.filter((one) => one.name === name).map(({ version }) => version);
    return (
      locked.includes(name) &&
      (!validRange(range) || versions.some((one) => satisfies(one, range, { includePrerelease: true })))
    );
  };
  const version = crate.package?.version;
  const unlocked = asked.filter(({ name, range }) => !isLocked(name, range));
  return [
    ...unlocked.map(({ name, range = '' }) => `${name} ${range}`.trim()),
    ...locked.filter((name) => !asked.some((one) => one.name === name)).map((name) => `the removal of ${name}`),
    ...(typeof version === 'string' && version !== own.version ? [`version ${version}`] : []),
  ];
}

/** Go needs the checksum of each required module's go.mod, unless the module is replaced or in the workspace. */
export function goMismatches({ manifest, lock, folder }: LockedManifest): string[] {
  if (folder !== '') return [];
  const text = manifest.replace(/\/\/.*/g, '').replaceAll('"', '');
  const replaced = [...text.matchAll(/(\S+)(?: v\S+)?\s+=>/g)].map(([, module]) => module);
  return [...text.matchAll(/^\s*require\s*(\([^)]*\)|.*)/gm)]
    .flatMap(([, list = '']) => [...list.matchAll(/([^\s(]+)\s+(v\d[^\s)]*)/g)])
    .filter(([, module, version]) => !replaced.includes(module) && !lock.includes(`${module} ${version}/go.mod `))
    .map(([, module, version]) => `${module} ${version}`);
}
