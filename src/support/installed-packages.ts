// Where package managers put what they install.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { upwards } from './folders.ts';

export const PACKAGES_FOLDER = /^(node_modules|vendor|\.yarn|\.bundle|deps|Pods|__pypackages__)$/;

export function holdsPackages(folder: string): boolean {
  return PACKAGES_FOLDER.test(basename(folder)) || existsSync(join(folder, 'pyvenv.cfg'));
}

/** Node also finds packages above the repository. */
export function outerModules({ treeRoot }: { treeRoot: string }): string | undefined {
  return upwards(dirname(treeRoot))
    .map((folder) => join(folder, 'node_modules'))
    .find(existsSync);
}
