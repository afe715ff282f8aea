import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// Searched for, because this module sits at one depth in the source and at another in the bundle.
function findPackageRoot(folder: string): string {
  if (existsSync(join(folder, 'package.json'))) return folder;
  if (dirname(folder) === folder) throw new Error('The NeuralRelay package has no package.json. Install it again.');
  return findPackageRoot(dirname(folder));
}

const root = findPackageRoot(dirname(fileURLToPath(import.meta.url)));

/** The absolute path of a file that ships with NeuralRelay. */
export function packageFile(...segments: string[]): string {
  return join(root, ...segments);
}

/** The absolute path of what the build makes from `NAME.program.ts`. */
export function programFile(name: string): string {
  return packageFile('dist', `${name}.cjs`);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}
