// Imports that the change leaves with nothing behind them, also in files that no test loads.
import { join, posix } from 'node:path';
import { isCode, isOfTests, kindOf, listsPackages } from '../../project/files.ts';
import { ignoreRulesOf } from '../../project/git/ignore-rules.ts';
import { packagesListed } from '../../project/manifests.ts';
import type { Import } from '../../project/modules/module.ts';
import { pythonSupply, type Supply, scriptSupply } from '../../project/modules/packages.ts';
import { destinationOf, exportsOf, resolveImport } from '../../project/modules/resolve.ts';
import { type ModuleTree, stemOf } from '../../project/modules/sources.ts';
import { namesIn } from '../../project/paths.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { gather, memoized } from '../../support/calls.ts';
import { unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { listSome } from '../../support/text.ts';
import { pythonCommand } from '../checks/ecosystems/python.ts';
import { unloadedIn } from '../past/history.ts';
import { blocker, type ProbeContext } from './probe.ts';
import { SPECIMEN, type Trees } from './trees.ts';

interface Scene extends Trees {
  supply: (file: string, name: string, tree: ModuleTree) => Promise<Supply>;
}

interface Fault {
  message: string;
  blocking: boolean;
}

/** Of the files that were not changed, and have a word in them that the change takes away. */
const MOST_READ = 300;
/** Made by a build, which may not have run here. */
const BUILT = /(^|\/)(dist|build|out|target|pkg|_\w*version|[^/]*generated[^/]*|[^/]*_pb2?(_grpc)?)(\/|$)/;

export async function brokenImports({ repository, trees, tests, runs }: ProbeContext): Promise<Observation[]> {
  const { after, changed, inTree, shown, top } = trees;
  const askPython = memoized(
    (name: string, tree: ModuleTree, folder: string) =>
      pythonSupply(name, tree, pythonCommand(folder, repository.root), folder),
    (name, tree, folder) => `${tree === after} ${folder} ${name}`,
  );
  const supply: Scene['supply'] = (file, name, tree) => {
    if (!file.endsWith('.py')) return scriptSupply(file, name, tree, top);
    const [manifest = inTree('pyproject.toml')] = after.above(file, 'pyproject.toml');
    return askPython(name, tree, join(top, posix.dirname(manifest)));
  };
  // What these load has shown itself in their results.
  const ran = new Set(tests.map(({ file }) => inTree(file)));
  const unloaded = new Set(unloadedIn(runs).map(inTree));
  const files = unique([...changed.map(({ path }) => path), ...(await dependents(trees))]).filter(
    (file) =>
      after.paths.has(file) && !SPECIMEN.test(shown(file)) && kindOf(file) !== 'generated' && !unloaded.has(file),
  );
  return gather(files, async (file) => {
    const imports = (await after.module(file)).imports.filter(({ needed }) => needed !== 'never');
    const found = await gather(imports, async (one) => {
      const own = ran.has(file) ? undefined : await ownFault(file, one, trees);
      const fault = own ?? (await packageFault(file, one, { ...trees, supply }));
      return fault ? [{ ...fault, line: one.line }] : [];
    });
    const [first, ...others] = found.toSorted((a, b) => Number(b.blocking) - Number(a.blocking));
    if (first === undefined) return [];
    const lines = [first.message, ...others.slice(0, 4).map((one) => `Line ${one.line}: ${one.message}`)];
    if (first.blocking) lines.push('If it does resolve, declare this file in `test_changes` and say how.');
    const { line, blocking } = first;
    const fingerprint = digest(found.map((one) => one.message));
    return [{ ...blocker('import_broken', shown(file), lines.join('\n'), [shown(file)]), line, blocking, fingerprint }];
  });
}

/** The files that may use a file, an export or a package that the change takes away. */
async function dependents({ before, after, changed }: Trees): Promise<string[]> {
  const [places, names]: [string[], string[]] = [[], []];
  for (const { path } of changed.filter((change) => change.before !== null)) {
    if (/(package\.json|pyproject\.toml|requirements[^/]*\.txt)$/.test(path)) {
      const listedIn = path.endsWith('.json') ? packagesListed : wordsIn;
      const kept = listedIn(await after.read(path));
      places.push(...listedIn(await before.read(path)).filter((name) => !kept.includes(name)));
      continue;
    }
    const now = await exportsOf(path, after);
    const lost = [...((await exportsOf(path, before)) ?? [])].filter((name) => now?.has(name) === false);
    names.push(...lost.filter((name) => name !== 'default'));
    if (lost.length > 0 || !after.paths.has(path))
      places.push(posix.basename(stemOf(path).replace(/\/(index|__init__)$/, '')));
  }
  const found = [...(await after.mentioning(places)), ...(await after.mentioning(names))];
  return unique(found.filter(isCode)).slice(0, MOST_READ);
}

/** As Python would import them. */
function wordsIn(manifest: string): string[] {
  const plain = manifest.toLowerCase().replaceAll('-', '_');
  return plain.match(/\b[a-z]\w+/g) ?? [];
}

/** A file of the project that is not there, or a name that it does not export. */
async function ownFault(file: string, one: Import, trees: Trees): Promise<Fault | undefined> {
  const { before, after, shown, formerly } = trees;
  const { specifier, names, members, isGuess } = one;
  const { stem, package: name } = await destinationOf(file, specifier, after);
  const target = await resolveImport(file, specifier, after);
  const was = await resolveImport(formerly(file), specifier, before);
  const old = (await before.module(formerly(file))).imports.filter((other) => other.specifier === specifier);
  if (target === undefined) {
    if (isGuess || (was === undefined && old.length > 0)) return undefined;
    // Another file of that name may be what an alias or a search path now leads to.
    const isLost = was !== undefined && !(name !== undefined && (!file.endsWith('.py') || hasNamesake(was, after)));
    // A compiled Python module has no file here, and by custom an underscore.
    const isAbsent = stem !== undefined && (was !== undefined || !/\/_[^/]*$/.test(stem));
    if (!(isLost || isAbsent) || (await mayExist(stem ?? stemOf(was ?? ''), trees))) return undefined;
    const message = was
      ? `It imports \`${specifier}\`, which no longer leads to ${shown(was)}. Correct the import, or restore the file.`
      : `It imports \`${specifier}\`, and there is no such file. Add the file, or correct the import.`;
    return { message, blocking: true };
  }
  if (names.length + members.length === 0 || after.paths.has(`${stemOf(target)}.d.ts`)) return undefined;
  const [exported, earlier] = [await exportsOf(target, after), was === undefined ? null : await exportsOf(was, before)];
  if (exported === null) return undefined;
  const text = await after.read(target);
  // A file such as `tests/json.py` may only share its name with what is imported.
  const isSure =
    stem !== undefined || specifier.startsWith('.') || (file.endsWith('.py') && !isOfTests(kindOf(target)));
  const missing: string[] = [];
  for (const wanted of unique([...names, ...members])) {
    if (exported.has(wanted) || /^(\*|__\w+__)$/.test(wanted)) continue;
    const inside = posix.join(posix.dirname(target), wanted);
    const isPackage = target.endsWith('__init__.py');
    const isLost = earlier?.has(wanted) || (isPackage && before.hasStem(inside));
    const isNew = names.includes(wanted) && !old.some((other) => other.names.includes(wanted));
    const isInvented = isNew && isSure && !/^(default$|_)/.test(wanted) && !text.includes(wanted);
    if (!isLost && !isInvented) continue;
    if (!(isPackage && (await mayExist(inside, trees)))) missing.push(`\`${wanted}\``);
  }
  if (missing.length === 0) return undefined;
  const message = `It takes ${listSome(missing, 3)} from ${shown(target)}, which has no such export. Correct this file, or export the name.`;
  return { message, blocking: true };
}

function hasNamesake(path: string, tree: ModuleTree): boolean {
  const name = path.endsWith('__init__.py') ? path.split('/').slice(-2).join('/') : posix.basename(path);
  return tree.filter((other) => `/${other}`.endsWith(`/${name}`)).length > 0;
}

/** Under any ending, on disk, or once a build has made it. */
async function mayExist(stem: string, { after, top }: Trees): Promise<boolean> {
  const isOnDisk = namesIn(join(top, posix.dirname(stem))).some(
    (name) => stemOf(name) === posix.basename(stem) && namesIn(join(top, stem)).join() !== '__pycache__',
  );
  if (after.hasStem(stem) || isOnDisk || BUILT.test(stem)) return true;
  const likeliest = ['', '/index.js', '.js', '.ts', '.json', '.py'].map((end) => stem + end);
  return (await ignoreRulesOf(top, likeliest)).size > 0;
}

async function packageFault(file: string, one: Import, scene: Scene): Promise<Fault | undefined> {
  const { before, after, changed, supply, formerly } = scene;
  const { package: name, files } = await destinationOf(file, one.specifier, after);
  if (name === undefined || one.isGuess || files.some((path) => after.paths.has(path))) return undefined;
  const isPython = file.endsWith('.py');
  // What the project imported already is there by some means, unless this change takes it off the list.
  const wasImported = await importsPackage(name, before, formerly(file));
  const listsAnew = changed.some(({ path }) => listsPackages(path));
  if ((wasImported && !listsAnew) || /^# \/\/\/ script/m.test(await after.read(file))) return undefined;
  const now = await supply(file, name, after);
  if (now === 'declared' || now === 'unknown') return undefined;
  if (wasImported && (await supply(formerly(file), name, before)) !== 'declared') return undefined;
  const outcome = now === 'missing' ? 'a fresh install will not have it' : 'it is there only by way of another package';
  // A distribution that is not installed here may have any name.
  const mayBeListed = isPython && listsAnew && !wasImported;
  return {
    message: `It imports \`${name}\`, which its manifest does not list, so ${outcome}. Add the dependency, or do without it.`,
    blocking: now === 'missing' && one.needed === 'always' && !mayBeListed,
  };
}

async function importsPackage(name: string, tree: ModuleTree, likeliest: string): Promise<boolean> {
  const isIn = async (file: string): Promise<boolean> =>
    (await tree.module(file)).imports.some(
      ({ specifier }) => specifier === name || specifier.startsWith(name + (file.endsWith('.py') ? '.' : '/')),
    );
  if (await isIn(likeliest)) return true;
  for (const file of (await tree.mentioning([name])).filter(isCode).slice(0, MOST_READ))
    if (await isIn(file)) return true;
  return false;
}
