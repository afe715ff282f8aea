// The dependencies that a change adds. They are read from the manifests, so it does not matter how they got there.
import type { Observation } from '../../protocol/evidence.ts';
import type { FileVersion } from '../../protocol/tree.ts';
import { gather } from '../../support/calls.ts';
import { unique } from '../../support/collections.ts';
import { readSettings } from '../narrowing/settings.ts';
import { notice, type ProbeContext } from './probe.ts';

type NamesIn = (text: string) => string[] | Promise<string[]>;

const MANIFESTS: [path: RegExp, namesIn: NamesIn][] = [
  [/(^|\/)package\.json$/, packageNames],
  [/(^|\/)(pyproject\.toml|Pipfile)$/, pythonNames],
  [/(^|\/)([\w.-]*requirements[\w.-]*|requirements\/[\w.-]+)\.(txt|in)$/, (text) => text.split('\n').flatMap(required)],
  [/(^|\/)Cargo\.toml$/, crateNames],
  [/(^|\/)go\.mod$/, (text) => captured(text, /^\s*(?:require\s+)?(\S+\.\S+)\s+v\d\S*(?!.*(?:\/\/ indirect|=>))/gm)],
  [/(^|\/)pom\.xml$/, (text) => captured(text, /<(?:dependency|plugin)>.*?<artifactId>\s*([^<\s]+)/gs)],
  [
    /\.gradle(\.kts)?$|\.versions\.toml$/,
    (text) => captured(text, /^(?!\s*\/\/).*?["']([\w-]+\.[\w.-]+:[\w.-]+)[:"']/gm),
  ],
  [/(^|\/)Gemfile$/, (text) => captured(text, /^\s*gem\s+["']([^"']+)/gm)],
];

/** One observation for each manifest that gains any. */
export function newDependencies({ base, read }: ProbeContext): Promise<Observation[]> {
  return gather(base.files, async ({ path, before, after }) => {
    const [, namesIn] = MANIFESTS.find(([pattern]) => pattern.test(path)) ?? [];
    if (namesIn === undefined) return [];
    const namesAt = async (version: FileVersion | null): Promise<string[]> =>
      namesIn((await read(version)).replace(/^\uFEFF/, ''));
    const earlier = await namesAt(before);
    const added = unique(await namesAt(after)).filter((name) => !earlier.includes(name));
    const message = 'Check that each is needed, and is the package that was meant.';
    return added.length > 0 ? [notice('dependency_added', `${added.join(', ')} (${path})`, message)] : [];
  });
}

/** Less the workspace's own packages. An alias is named with what it stands for. */
async function packageNames(text: string): Promise<string[]> {
  return (await readSettings('package.json', text)).flatMap(({ keys: [group = '', name = ''], value }) => {
    if (!/^(d|devD|peerD|optionalD)ependencies$/.test(group) || value.startsWith('workspace:')) return [];
    const source = /^npm:(@?[^@]+)/.exec(value)?.[1] ?? (value.includes('/') ? value : undefined);
    return source === undefined ? name : `${name} from ${source}`;
  });
}

async function pythonNames(text: string): Promise<string[]> {
  const settings = await readSettings('pyproject.toml', text.replace(/\{\s*include-group[^}]*\}/g, ''));
  return settings.flatMap(({ keys, value }) => {
    const place = keys.join(' ');
    const lists =
      /^(project (optional-)?dependencies|dependency-groups|tool uv dev-dependencies|build-system requires)/;
    if (lists.test(place)) return required(value);
    const name = /^(?:tool poetry (?:group \S+ )?(?:dev-)?dependencies|(?:dev-)?packages) (\S+)/.exec(place)?.[1];
    return name === undefined || name === 'python' ? [] : required(name);
  });
}

/** The name in a Python requirement, in the one spelling that its index uses. */
function required(line: string): string[] {
  const url = /^\s*(?:-e\s+)?([\w+]+:\/\/\S+)/.exec(line)?.[1];
  if (url !== undefined) return [url];
  return captured(line, /^\s*(\w[\w.-]*)/g).map((name) => name.toLowerCase().replace(/[_.]+/g, '-'));
}

async function crateNames(text: string): Promise<string[]> {
  const forAnyTarget = text.replace(/^\[target\..*?\.(?=(dev-|build-)?dependencies)/gm, '[');
  return (await readSettings('Cargo.toml', forAnyTarget)).flatMap(
    ({ keys }) => /^(?:workspace )?(?:dev-|build-)?dependencies (\S+)/.exec(keys.join(' '))?.[1] ?? [],
  );
}

function captured(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map(([, name = '']) => name);
}
