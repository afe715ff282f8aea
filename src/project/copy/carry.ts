// Turns a checkout of the project into a copy that works by itself: it is given what git does not have, and nothing
// in it, or in the environment of what runs there, leads back to the original.
import { existsSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { platform } from '../../processes/platforms/current.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { upwards } from '../../support/folders.ts';
import { isBehindLink } from '../git/left-out.ts';
import { entryAt, foldersAbove, toProjectPath } from '../git/paths.ts';
import type { Repository } from '../git/repository.ts';
import { fromRoot, isFile } from '../paths.ts';
import { cargoTargetMoves, environmentAt, privateVariables } from './environment.ts';
import { isInstalled, isWantedAmongPackages, withinLimits } from './ignored-files.ts';
import { mirror } from './mirror.ts';
import { hasEditableInstall, makeDetour, outsideEnvironments, sitePackagesAt } from './python.ts';
import { readRecord, writeRecord } from './record.ts';
import { type Move, movedPath } from './relocation.ts';
import { takeSpare } from './spares.ts';

const LINK = '120000';

/** Paths are from the project's root. */
export interface Contents {
  /** What is checked out in the copy: a tree, or a commit. */
  tree: TreeId;
  /** What git ignores in the original. Packages are copied whole, and the rest up to a limit. */
  ignored: readonly string[];
  /** Files that were asked for by name, and are copied whatever they are. */
  named?: readonly string[];
  /** Spares the walk through them, where they are known to be right. */
  hasPackages?: boolean;
  signal?: AbortSignal;
}

interface Route extends Move {
  kind: 'packages' | 'named' | 'other';
}

/** `top` stands for git's root. Returns what it was given, from the project's root. Folders end in "/". */
export async function carry(origin: Repository, top: string, contents: Contents): Promise<string[]> {
  const roots = { from: resolve(origin.treeRoot, origin.prefix), to: resolve(top, origin.prefix) };
  const files = await origin.list(contents.tree);
  const tracked = [...files.keys()];
  const outside = [...outerModules(origin.treeRoot, top), ...(await outsideEnvironments(roots, tracked))];
  const taken = new Set(tracked.flatMap((path) => [path, ...foldersAbove(path)]));
  const routes = [
    ...outside.map((move): Route => ({ ...move, from: realpathSync(move.from), kind: 'packages' })),
    ...routesOf(contents, roots).filter(
      ({ to }) => !taken.has(pathIn(roots.to, to)) && !isBehindLink(top, pathIn(top, to)),
    ),
  ];
  // Packages that the project has only a link to are known to their own tools by their real path.
  const elsewhere = routes.filter(
    ({ kind, from }) => kind === 'packages' && fromRoot(origin.treeRoot, from) === undefined,
  );
  const moves = [...treeMoves(origin, top), ...outside, ...elsewhere.map(({ from, to }) => ({ from, to }))];
  for (const [path, { mode }] of files) if (mode === LINK) redirectLink(join(roots.to, path), moves);

  const outer = readRecord(origin.treeRoot);
  const originals = [...(outer?.originals ?? []), origin.treeRoot];
  const packages = routes.filter(({ kind }) => kind === 'packages').map(({ to }) => pathIn(top, to));
  const earlier = readRecord(top) ?? (await takeSpare(top, { originals, packages }));
  const mirroredAt = earlier?.originals.at(-1) === origin.treeRoot ? earlier.mirroredAt : 0;

  const wants = { packages: isWantedAmongPackages, named: () => true, other: withinLimits() };
  for (const route of routes.filter(
    ({ kind, to }) => !(contents.hasPackages && kind === 'packages' && earlier?.packages.includes(pathIn(top, to))),
  ))
    await mirror(route, {
      moves,
      mirroredAt,
      wants: wants[route.kind],
      isWhole: route.kind === 'packages',
      signal: contents.signal,
    });

  const needsDetour =
    tracked.some((path) => path.endsWith('.py')) && (await pythonLeadsInto(originals, roots.from, moves));
  writeRecord(top, {
    originals,
    moves: [...(outer?.moves ?? []), ...moves, ...cargoTargetMoves(environmentAt(origin.root), top)],
    variables: privateVariables(origin.treeRoot, top),
    pythonDetour: needsDetour ? makeDetour(top, originals) : undefined,
    packages,
    mirroredAt: Date.now() + 1,
  });
  return routes
    .filter(({ to }) => fromRoot(top, to) !== undefined && existsSync(to))
    .map(({ to }) => toProjectPath(origin.prefix, pathIn(top, to) + (isFile(to) ? '' : '/')));
}

function pathIn(folder: string, path: string): string {
  return relative(folder, path).replaceAll('\\', '/');
}

/** The user may know the project by a path that goes through a link. */
export function treeMoves({ root, treeRoot, prefix }: Repository, top: string): Move[] {
  const alias = fromRoot(treeRoot, root) === undefined ? [{ from: root, to: resolve(top, prefix) }] : [];
  return [{ from: treeRoot, to: top }, ...alias];
}

function routesOf({ ignored, named = [] }: Contents, roots: Move): Route[] {
  const route = (path: string, kind: Route['kind']): Route => {
    const from = resolve(roots.from, path);
    // What such a link leads to is copied in its place, so that no edit reaches the user's.
    const isFollowed = kind === 'packages' || isFile(from);
    return { kind, from: isFollowed ? realpathSync(from) : from, to: resolve(roots.to, path) };
  };
  return [
    ...ignored.map((path) => route(path, isInstalled(roots.from, path) ? 'packages' : 'other')),
    ...named.map((path) => route(path, 'named')),
  ];
}

/** Node also finds packages above the repository. */
function outerModules(original: string, top: string): Move[] {
  const found = upwards(dirname(original))
    .map((folder) => join(folder, 'node_modules'))
    .find(existsSync);
  if (found === undefined || fromRoot(dirname(found), top) !== undefined) return [];
  return [{ from: found, to: join(dirname(top), 'node_modules') }];
}

/** A committed link that has the user's full path in it would have the checks read their tree, and agents write it. */
function redirectLink(link: string, moves: readonly Move[]): void {
  const target = entryAt(link, '')?.isSymbolicLink() ? readlinkSync(link) : '';
  const moved = isAbsolute(target) ? movedPath(target, moves) : undefined;
  if (moved === undefined) return;
  rmSync(link);
  platform.link(moved, link, target);
}

async function pythonLeadsInto(originals: readonly string[], root: string, moves: readonly Move[]): Promise<boolean> {
  const shared = (await sitePackagesAt(root)).filter((folder) => movedPath(folder, moves) === undefined);
  return shared.some((folder) => hasEditableInstall(folder, originals));
}
