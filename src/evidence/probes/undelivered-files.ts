// Work that is on disk, where the tests find it, and that a commit would leave out.
import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isCode, SAYS_GENERATED } from '../../project/files.ts';
import { unlessGitFails } from '../../project/git/command.ts';
import { ignoreRulesOf } from '../../project/git/ignore-rules.ts';
import { isBehindLink } from '../../project/git/left-out.ts';
import { hasAny, textIn } from '../../project/manifests.ts';
import { destinationOf } from '../../project/modules/resolve.ts';
import { stemOf } from '../../project/modules/sources.ts';
import { namesIn } from '../../project/paths.ts';
import { rebuildableIn } from '../../project/rebuildable.ts';
import { isPrivate } from '../../project/secrets/paths.ts';
import { foldersAbove } from '../../project/tree-paths.ts';
import { submodulesOf } from '../../project/worktrees/submodules.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { groupBy, surplus } from '../../support/collections.ts';
import { orUndefined } from '../../support/errors.ts';
import { listSome } from '../../support/text.ts';
import { pathsOf } from '../sources/edits.ts';
import { blocker, type ProbeContext } from './probe.ts';
import type { Trees } from './trees.ts';

interface Reference {
  path: string;
  /** "src/a.js:3 imports it" */
  how: string;
  /** False for data that is only named, which the code may write and not read. */
  isNeeded: boolean;
}

const PATH = /(?<![\w@$./-])[\w./-]+\.[a-z]\w*/gi;
const NO_SOURCE = /\.(log|pid|lock|tmp|db|sqlite3?|out|xml|lcov)$/;
const BUILD_SETTINGS =
  /(^|\/)(package\.json|tsconfig[^/]*\.json|[^/]+\.config\.\w+|Makefile|pyproject\.toml|setup\.py)$/;

export async function undeliveredFiles({ base, tests, trees }: ProbeContext): Promise<Observation[]> {
  const { before, after, changed, shown, inTree, top } = trees;
  if (!hasAny(top, '.git')) return [];
  const pinned = after.paths.has('.gitmodules') ? await unlessGitFails(submodulesOf(top, 'HEAD')) : null;
  const nestOf = (path: string): string | undefined =>
    foldersAbove(path).find(
      (folder) => pinned?.some((one) => one.path === folder) || hasAny(join(top, folder), '.git'),
    );

  const nested = [...groupBy(changed, ({ path }) => nestOf(path) ?? '')].flatMap(([folder, files]) => {
    if (folder === '') return [];
    const paths = files.map(({ path }) => shown(path));
    const message = `It is a repository of its own, so a commit of this one leaves out the edits to ${listSome(paths, 3)}. Make the change outside it. If the task is to edit it, declare the folder in \`test_changes\`.`;
    return blocker('file_not_delivered', shown(folder), message, paths);
  });

  const isNew = (path: string): boolean => {
    if (after.paths.has(path)) return !before.paths.has(path);
    const stats = orUndefined(() => statSync(join(top, path), { throwIfNoEntry: false }));
    const madeAt = stats?.isFile() ? Math.min(stats.birthtimeMs || Infinity, stats.mtimeMs) : 0;
    return madeAt > (base.measurement.endedAt ?? Infinity);
  };
  const newTests = new Set(tests.filter(({ atBase }) => atBase === null).map(({ file }) => inTree(file)));
  const references = [
    ...(await newReferences(trees)),
    ...[...newTests].map((path) => ({ path, how: 'It holds tests that ran', isNeeded: true })),
  ].filter(({ path }) => !/^\.?\.\//.test(path) && isNew(path) && !nestOf(path) && !isBehindLink(top, path));
  const rules = await ignoreRulesOf(top, pathsOf(references));
  const hidden: Observation[] = [];
  for (const { path, how, isNeeded } of references) {
    if (!rules.has(path) || isPrivate(path) || (await isBuilt(path, trees))) continue;
    const message = `${how}, but git ignores it by the rule ${rules.get(path)}, so a fresh clone will not have it. Move it, or make an exception in .gitignore. If a build makes it, declare it in \`test_changes\`.`;
    hidden.push({ ...blocker('file_not_delivered', shown(path), message, [shown(path)]), blocking: isNeeded });
  }
  return [...nested, ...hidden];
}

/** Every file that the new lines may mean, whether or not there is one. */
async function newReferences({ before, after, changed, shown, inTree, top }: Trees): Promise<Reference[]> {
  const goFilesIn = (folder: string): string[] =>
    namesIn(join(top, folder)).flatMap((name) => (name.endsWith('.go') ? posix.join(folder, name) : []));
  const found: Reference[] = [];
  for (const { path: file, kind } of changed) {
    if (['doc', 'lockfile', 'generated'].includes(kind) || file.endsWith('ignore')) continue;
    const add = (paths: string[], how: string, isNeeded = true): void =>
      void found.push(...paths.map((path) => ({ path, how: `${shown(file)}${how}`, isNeeded })));
    const old = new Set((await before.module(file)).imports.map(({ specifier }) => specifier));
    for (const { specifier, line } of (await after.module(file)).imports) {
      const { files } = await destinationOf(file, specifier, after);
      // An old import counts only once the file that it led to is gone.
      const isAsBefore = files.every((path) => after.paths.has(path) || !before.paths.has(path));
      const meant = files.flatMap((path) => (path.endsWith('/') ? goFilesIn(path) : path));
      if (!old.has(specifier) || !isAsBefore) add(meant, `:${line} imports it`);
    }
    if (file.endsWith('.go')) add(goFilesIn(posix.dirname(file)), ' is of the same package');
    const text = await after.read(file);
    if (text.includes('\0')) continue;
    for (const { line, text: added } of linesNewIn(text, await before.read(file)).slice(0, 2000)) {
      const names = (added.slice(0, 500).match(PATH) ?? []).filter((name) => !NO_SOURCE.test(name));
      const isMeant = (one: string): boolean =>
        one.includes('/') || !isCode(file) || new RegExp(`['"\`]${one}`).test(added);
      for (const name of names.filter(isMeant)) {
        const paths = [posix.join(posix.dirname(file), name), posix.join(inTree('.'), name)];
        add(paths, `:${line} names it`, isCode(name) && !/\b(write\w*|out\w*)\b/i.test(added));
      }
    }
  }
  return found;
}

/** The lines of `text` that `earlier` does not have as often, wherever they stand. */
function linesNewIn(text: string, earlier: string): { line: number; text: string }[] {
  const lines = (whole: string): { line: number; text: string }[] =>
    whole.split('\n').map((one, at) => ({ line: at + 1, text: one.trim() }));
  return surplus(lines(text), lines(earlier), (one) => one.text);
}

/** It lies where tools put their output, says that it is generated, or a build's settings name it as their output. */
async function isBuilt(path: string, { after, top }: Trees): Promise<boolean> {
  const isRebuildable = rebuildableIn(top);
  const folders = foldersAbove(path);
  if (isRebuildable(path, false) || folders.some((folder) => isRebuildable(folder, true))) return true;
  if (/generated|[._/]gen[._/]/.test(path) || SAYS_GENERATED.test(textIn(top, path))) return true;
  if (path.endsWith('.js') && after.paths.has(path.replace(/js$/, 'ts'))) return true;
  const settings = after.filter((one) => BUILD_SETTINGS.test(one));
  for (const file of settings) {
    const [first = '..', ...rest] = posix.relative(posix.dirname(file), path).split('/');
    if (first === '..') continue;
    const twin = stemOf(posix.join(posix.dirname(file), 'src', ...rest));
    if (rest.length > 0 && first !== 'src' && after.hasStem(twin)) return true;
    const outputs = (await after.read(file)).matchAll(
      /(?:\bout(?:put|-?dir|-?file)?["']?\s*[:= ]| -[do] | > ?)\s*["']?([\w./-]+)/gi,
    );
    for (const [, output = ''] of outputs)
      if ([path, ...folders].includes(posix.join(posix.dirname(file), output).replace(/\/$/, ''))) return true;
  }
  return false;
}
