// Brings over what git does not have and the checks need.
import { existsSync, readlinkSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { fromRoot, isFile, isPresent } from '../../config/paths.ts';
import { holdsPackages, outerModules } from '../../support/installed-packages.ts';
import { gitIn } from '../git/command.ts';
import { isBehindLink } from '../git/left-out.ts';
import { entryAt, isCovered, splitRecords, toProjectPath } from '../git/paths.ts';
import type { Repository } from '../git/repository.ts';
import { carryClientSettings } from './client-settings.ts';
import { includedFiles } from './included.ts';
import { poolFolder } from './places.ts';
import { type Planting, plant } from './plant.ts';
import { Pool } from './pool.ts';
import type { Move } from './relocation.ts';

/** Parts of an install that lie outside the folders of packages. */
const OF_AN_INSTALL = /(^|\/)(\.yarn\/.|\.pnp\.|vendor\/bundle\/$|bower_components\/$)|\.egg-info\/$/;
const PERSONAL_NOTES = 'CLAUDE.local.md';

/** Returns what it carried, from the project's root. Folders end in "/". */
export async function carryOver(origin: Repository, top: string, signal: AbortSignal): Promise<string[]> {
  const { treeRoot, prefix } = origin;
  const move = { from: treeRoot, to: top };
  const asPackages: Planting = { move, pool: new Pool(poolFolder(top)), isPackage: () => true, signal };
  const asFiles: Planting = { ...asPackages, isPackage: () => false, relocatesText: true };
  const isWanting = (path: string): boolean => !isPresent(join(top, path)) && !isBehindLink(top, path);
  await redirectLinks(move);

  const [ignored, included] = await Promise.all([origin.ignored(), includedFiles(origin)]);
  const installed = ignored
    .map((path) => `${fromRoot(treeRoot, join(treeRoot, prefix, path))}${path.endsWith('/') ? '/' : ''}`)
    .filter((path) => isInstalled(treeRoot, path) && isWanting(path.replace(/\/$/, '')));
  for (const path of installed)
    await plant({ source: realpathSync(join(treeRoot, path)), target: join(top, path) }, asPackages);
  const outer = outerModules(origin);
  if (outer !== undefined && fromRoot(dirname(outer), top) === undefined)
    await plant({ source: realpathSync(outer), target: join(dirname(top), 'node_modules') }, asPackages);

  const packages = new Set(installed);
  const notes = [PERSONAL_NOTES, prefix + PERSONAL_NOTES].filter((path) => isFile(join(treeRoot, path)));
  const files = [...new Set([...included, ...notes])].filter((path) => !isCovered(path, packages) && isWanting(path));
  for (const path of files) {
    // A link to a file becomes a copy, so that no edit reaches the user's.
    const source = join(treeRoot, path);
    await plant({ source: isFile(source) ? realpathSync(source) : source, target: join(top, path) }, asFiles);
  }

  const folders = installed.map((path) => (isFile(join(top, path)) ? path : path.replace(/\/?$/, '/')));
  const carried = new Set([...folders, ...files, ...carryClientSettings(move, prefix)]);
  return [...carried].map((path) => toProjectPath(prefix, path));
}

/** `path` is one that git ignores, from `root`. */
export function isInstalled(root: string, path: string): boolean {
  return existsSync(join(root, path)) && (holdsPackages(join(root, path)) || OF_AN_INSTALL.test(path));
}

/** A committed link that has the user's full path in it would have the checks read their tree, and agents write it. */
async function redirectLinks({ from, to }: Move): Promise<void> {
  const links = splitRecords(await gitIn({ cwd: to })(['ls-files', '-z', '--stage']))
    .filter((record) => record.startsWith('120000'))
    .map((record) => record.slice(record.indexOf('\t') + 1))
    .filter((path) => entryAt(to, path)?.isSymbolicLink());
  for (const link of links.map((path) => join(to, path))) {
    const target = readlinkSync(link);
    const inside = isAbsolute(target) ? fromRoot(from, target) : undefined;
    if (inside === undefined) continue;
    rmSync(link);
    symlinkSync(join(to, inside), link, 'junction');
  }
}
