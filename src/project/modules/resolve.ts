// What an import leads to. Loaders, aliases and search paths are not run, so much of this is "may be".
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { unique } from '../../support/collections.ts';
import { orUndefined } from '../../support/errors.ts';
import { listsPackages } from '../files.ts';
import { parseLooseJson } from '../manifests.ts';
import { foldersAround, type ModuleTree, stemOf } from './sources.ts';

export interface ImportTarget {
  /** The files that it may mean, likeliest first. One that ends in "/" is all the Go files of a folder. */
  files: string[];
  /** Set where it can only be a file of the project: that file's path, without endings. */
  stem?: string;
  /** Set where it may be a package. */
  package?: string;
}

const ENDINGS = ['.ts', '.tsx', '.js', '.jsx', '.mjs', '.cjs', '.mts', '.cts', '.json', '.vue', '.svelte', '.d.ts'];
const PACKAGE = /^(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*(?=\/|$)/i;
const NOWHERE: ImportTarget = { files: [] };

export async function destinationOf(file: string, specifier: string, tree: ModuleTree): Promise<ImportTarget> {
  if (file.endsWith('.py')) return pythonDestination(file, specifier, tree);
  if (file.endsWith('.go')) return goDestination(file, specifier, tree);
  if (/\.(java|kt|scala)$/.test(file)) return NOWHERE;
  if (!file.endsWith('.rs')) return scriptDestination(file, specifier, tree);
  const modules = [posix.dirname(file), stemOf(file)].map((folder) => posix.join(folder, specifier));
  return { files: modules.flatMap((module) => [`${module}.rs`, `${module}/mod.rs`]) };
}

/** The file of the tree that it leads to, if any. */
export async function resolveImport(file: string, specifier: string, tree: ModuleTree): Promise<string | undefined> {
  return (await destinationOf(file, specifier, tree)).files.find((path) => tree.paths.has(path));
}

/** All that a file exports, with what it passes on from others. Null where that cannot be told. */
export async function exportsOf(file: string, tree: ModuleTree): Promise<Set<string> | null> {
  const names = new Set<string>();
  const files = new Set([file]);
  for (const one of files) {
    const { imports, exports } = await tree.module(one);
    if (exports === null) return null;
    for (const name of exports) names.add(name);
    for (const { specifier } of imports.filter((found) => found.names.includes('*'))) {
      const next = await resolveImport(one, specifier, tree);
      if (next === undefined) return null;
      files.add(next);
    }
  }
  return names;
}

async function scriptDestination(file: string, written: string, tree: ModuleTree): Promise<ImportTarget> {
  const specifier = written.replace(/(?<=.)[?#].*/, '');
  if (isBuiltin(specifier) || /[:!\\]|^\//.test(specifier)) return NOWHERE;
  if (/^\.\.?(\/|$)/.test(specifier)) {
    const path = posix.join(posix.dirname(file), specifier).replace(/\/$/, '');
    // Routers make `./$types` and `./+types/home` in a folder of their own.
    const isOwn = !/^\.\.?(\/|$)|(^|\/)([$+]types|node_modules)\b/.test(path);
    return { files: scriptFiles(path), ...(isOwn && { stem: stemOf(path) }) };
  }
  const name = PACKAGE.exec(specifier)?.[0];
  // As an alias, `$lib/a` may be `lib/a` and `@app/a` may be `a`, from any folder above or its `src`.
  const rests = [specifier.replace(/^[@~#$]\/?/, '')];
  if (/^[@~#$].*\//.test(specifier)) rests.push(specifier.replace(/^.*?\//, ''));
  const starts = foldersAround(file).flatMap((folder) => [folder, posix.join(folder, 'src')]);
  const paths = name === specifier ? [] : rests.flatMap((rest) => starts.map((start) => posix.join(start, rest)));
  const aliased = await aliasedPaths(file, specifier, tree);
  const files = [...aliased, ...paths].flatMap(scriptFiles).filter((path) => path !== file);
  const [only = '..', ...others] = aliased;
  // An alias that leads nowhere falls back on the package of that name.
  const mayBePackage = async (): Promise<boolean> =>
    name !== undefined &&
    (files.some((path) => tree.paths.has(path)) || (await tree.mentioning([name])).some(listsPackages));
  const isOwn = others.length === 0 && !/^\.\.|node_modules/.test(only) && !(await mayBePackage());
  return { files, package: name, ...(isOwn && { stem: stemOf(only) }) };
}

interface Aliases {
  imports?: Record<string, unknown>;
  compilerOptions?: { baseUrl?: string; paths?: Record<string, unknown> };
}

/** Where the nearest package.json's `imports`, or the nearest tsconfig's `paths`, lead a specifier. */
async function aliasedPaths(file: string, specifier: string, tree: ModuleTree): Promise<string[]> {
  const configs = specifier.startsWith('#') ? tree.above(file, 'package.json').slice(0, 1) : [];
  configs.push(...tree.nearest(file, 'tsconfig.json', 'tsconfig.app.json', 'jsconfig.json'));
  for (const config of configs) {
    const text = await tree.read(config);
    const { imports, compilerOptions: options } = orUndefined(() => parseLooseJson(text) as Aliases) ?? {};
    const [key, targets] = Object.entries(imports ?? options?.paths ?? {})
      .filter(([one]) => (one.endsWith('/*') ? specifier.startsWith(one.slice(0, -1)) : one === specifier))
      .reduce((best, one) => (one[0].length > best[0].length ? one : best), ['', undefined]);
    // Of the conditions and choices, any may be taken.
    const listed = JSON.stringify(targets ?? []).match(/(?<=")[^",:[\]{}]+(?="(?!:))/g) ?? [];
    const start = posix.join(posix.dirname(config), String(options?.baseUrl ?? ''));
    const paths = unique(listed).map((target) => posix.join(start, target));
    // With a `baseUrl` that is inherited, or a target that is a package, the folder is not there.
    const isThere = (path: string): boolean =>
      path.startsWith('*') || tree.hasStem(stemOf(path.replace(/\/[^/]*\*.*/, '')));
    if (paths.length > 0 && paths.every(isThere))
      return paths.map((path) => path.replace('*', () => specifier.slice(key.length - 1)));
  }
  return [];
}

function scriptFiles(path: string): string[] {
  const typed = /\.[cm]?jsx?$/.test(path) ? ['t$1', 't$1x'].map((ending) => path.replace(/j(sx?)$/, ending)) : [];
  return [path, ...typed, ...[path, posix.join(path, 'index')].flatMap((start) => ENDINGS.map((end) => start + end))];
}

function pythonDestination(file: string, specifier: string, tree: ModuleTree): ImportTarget {
  const dots = specifier.search(/[^.]|$/);
  const steps = specifier.slice(dots).split('.');
  const [top = ''] = steps;
  const isPackage = (folder: string): boolean => tree.paths.has(posix.join(folder, '__init__.py'));
  const starts =
    dots > 0
      ? [posix.join(posix.dirname(file), '../'.repeat(dots - 1))]
      : foldersAround(file)
          .filter((folder) => folder === '.' || !isPackage(folder))
          .flatMap((folder) => [folder, posix.join(folder, 'src')]);
  const paths = starts.map((start) => posix.join(start, ...steps).replace(/\/$/, ''));
  const files = paths.flatMap((path) => [posix.join(path, '__init__.py'), `${path}.py`]);
  // A folder of tests is often named after the package that it tests.
  const stem = paths.find(
    (path) => isPackage(posix.dirname(path)) && (dots > 0 || !/(^|\/)tests?\/./.test(posix.dirname(path))),
  );
  const isInPackage = top !== '' && (dots > 0 || steps.length > 1);
  return { files, ...(isInPackage && stem !== undefined ? { stem } : dots === 0 && { package: top }) };
}

async function goDestination(file: string, specifier: string, tree: ModuleTree): Promise<ImportTarget> {
  const [manifest] = tree.above(file, 'go.mod');
  const module = manifest && /^\s*module\s+"?([^\s"]+)/m.exec(await tree.read(manifest))?.[1];
  if (!manifest || !module || !`${specifier}/`.startsWith(`${module}/`)) return NOWHERE;
  return { files: [posix.join(posix.dirname(manifest), specifier.slice(module.length), '/')] };
}
