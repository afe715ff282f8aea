import { isDeepStrictEqual } from 'node:util';
import { parse } from 'smol-toml';
import type { LockedManifest } from './locked.ts';

type Groups<T> = Record<string, T[]>;

interface Pyproject {
  project?: {
    name?: string;
    version?: string;
    dynamic?: string[];
    dependencies?: string[];
    'optional-dependencies'?: Groups<string>;
    'requires-python'?: string;
  };
  'dependency-groups'?: Groups<unknown>;
  tool?: { uv?: { 'dev-dependencies'?: string[] }; poetry?: Record<string, unknown> };
}

interface Requirement {
  name: string;
  specifier?: string;
}

interface UvPackage {
  name: string;
  version?: string;
  source?: { editable?: string; virtual?: string };
  metadata?: { 'requires-dist'?: Requirement[]; 'requires-dev'?: Groups<Requirement> };
}

const plainName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

/** Only its numbers and signs, since uv respells a version such as `1.0-RC.1`. */
function plainRange(specifier = ''): string {
  const bounds = specifier.replace(/[\s()]/g, '').split(',');
  return bounds
    .map((one) => /^\D*\d+(\.\d+)*/.exec(one)?.[0].replace(/(\.0+)+$|v|(?<=\.)0+(?=\d)/g, '') ?? '')
    .filter(Boolean)
    .toSorted()
    .join();
}

/** uv.lock repeats what each package of the workspace asks for. */
export function uvMismatches({ manifest, lock, folder }: LockedManifest): string[] {
  const { project = {}, 'dependency-groups': groups = {}, tool } = parse(manifest) as Pyproject;
  const packages = (parse(lock) as { package?: UvPackage[] }).package ?? [];
  const own = packages.find(({ source }) => (source?.editable ?? source?.virtual) === (folder || '.'));
  if (own === undefined || project.dynamic?.some((key) => key.endsWith('dependencies'))) return [];
  const { 'requires-dist': main = [], 'requires-dev': dev = {} } = own.metadata ?? {};
  const locked = [...main, ...Object.values(dev).flat()].filter(({ name }) => name !== own.name);
  const lists = [project['optional-dependencies'] ?? {}, groups].flatMap((table) => Object.values(table));
  const asked = [project.dependencies, ...lists, tool?.uv?.['dev-dependencies']].flat().flatMap((text) => {
    const [whole, name = '', range] =
      (typeof text === 'string' && /^\s*([\w.-]+)\s*(?:\[.*?\])?([^;@]*)/.exec(text)) || [];
    return whole === undefined || plainName(name) === own.name
      ? []
      : { text: whole.trim(), name: plainName(name), range };
  });
  // One that comes from git or from a folder is locked without its range.
  const fits = (one: Requirement, range?: string): boolean =>
    ['git', 'url', 'path', 'directory', 'editable', 'virtual'].some((key) => key in one) ||
    plainRange(one.specifier) === plainRange(range);
  const isOtherVersion = project.version && own.version && plainRange(project.version) !== plainRange(own.version);
  const unlocked = asked.filter(({ name, range }) => !locked.some((one) => one.name === name && fits(one, range)));
  return [
    ...unlocked.map(({ text }) => text),
    ...locked.filter(({ name }) => !asked.some((one) => one.name === name)).map(({ name }) => `the removal of ${name}`),
    ...(isOtherVersion ? [`version ${project.version}`] : []),
  ];
}

/** poetry.lock has only a hash of these tables. If one of them changes, the hash must. */
export function poetryMismatches(now: LockedManifest, before: LockedManifest): string[] {
  const hashOf = ({ lock }: LockedManifest): string | undefined => /^content-hash = "(\w+)"/m.exec(lock)?.[1];
  if (now.folder !== '' || hashOf(now) === undefined || hashOf(now) !== hashOf(before)) return [];
  const tablesOf = ({ manifest, lock }: LockedManifest): Record<string, unknown> => {
    const { project = {}, tool } = parse(manifest) as Pyproject;
    const own = ['dependencies', 'dev-dependencies', 'group', 'source', 'extras'] as const;
    const standard = ['dependencies', 'optional-dependencies', 'requires-python'] as const;
    // Poetry 1 does not read [project].
    const readsProject = /^lock-version = "(?!1\.|2\.0)/m.test(lock);
    return Object.fromEntries([
      ...own.map((key) => [`tool.poetry.${key}`, tool?.poetry?.[key]] as const),
      ...(readsProject ? standard.map((key) => [`project.${key}`, project[key]] as const) : []),
    ]);
  };
  const earlier = tablesOf(before);
  return Object.entries(tablesOf(now)).flatMap(([key, table]) =>
    isDeepStrictEqual(table, earlier[key]) ? [] : `the change to ${key}`,
  );
}
