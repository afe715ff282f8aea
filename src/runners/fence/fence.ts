// Where a stage's commands can write. The system holds them to it, whatever a command line says and whoever approved it.
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { environmentAt } from '../../project/copy/environment.ts';
import { locateRepository } from '../../project/git/location.ts';
import { fromRoot } from '../../project/paths.ts';
import { orUndefined } from '../../support/errors.ts';
import { openedPlaces, originalsOf, TEMPORARY } from '../policy/bounds.ts';
import type { StageScope } from '../runner.ts';
import { type Caches, cachesOf } from './caches.ts';

export interface Fence {
  /** Real paths, outermost first, each with whether it may be written. The innermost decides. The rest is closed. */
  places: [path: string, open: boolean][];
  variables: Caches['variables'];
}

/** Undefined under `permissions: shell`. */
export async function fenceAround(scope: StageScope, given: NodeJS.ProcessEnv): Promise<Fence | undefined> {
  const { root, policy } = scope;
  if (policy.level === 'shell') return undefined;
  const env = environmentAt(root, given);
  const home = env.HOME ?? homedir();
  const { treeRoot } = await locateRepository(root);
  const { folders, variables } = await cachesOf([root, treeRoot], home, env);
  const originals = originalsOf(root);
  // Of two that name one place, the later decides. Home and the originals are named since they may lie in an open place.
  const layers: [paths: string[], open: boolean][] = [
    [fromRoot(treeRoot, home) === undefined ? [home] : [], false],
    [[...TEMPORARY, ...folders], true],
    [originals, false],
    // A copy's own caches lie beside it.
    [[treeRoot, ...(originals.length > 0 ? [join(treeRoot, '..')] : []), ...openedPlaces(scope)], true],
    [[join(treeRoot, '.git'), ...policy.protectedPaths.map((path) => join(root, path))], false],
    // Git LFS writes there even for `git diff`.
    [[treeRoot, ...originals].map((tree) => join(tree, '.git/lfs/tmp')), true],
  ];
  const present = layers.flatMap(([paths, open]) =>
    paths.flatMap((path) => orUndefined(() => realpathSync.native(path)) ?? []).map((path) => [path, open] as const),
  );
  return { places: [...new Map(present)].sort(([one], [other]) => one.length - other.length), variables };
}

export function isOpen({ places }: Fence, path: string): boolean {
  return places.findLast(([place]) => fromRoot(place, path) !== undefined)?.[1] ?? false;
}
