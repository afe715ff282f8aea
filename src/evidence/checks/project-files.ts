import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';

const LARGEST_MANIFEST = 2 * 1024 * 1024;

/** The text of a manifest or script; empty where there is none to be read. */
export function textOf(folder: string, name: string): string {
  try {
    const file = join(folder, name);
    const stats = statSync(file);
    return stats.isFile() && stats.size <= LARGEST_MANIFEST ? readFileSync(file, 'utf8').replace(/^\uFEFF/, '') : '';
  } catch {
    return '';
  }
}

export function hasAny(folder: string, ...names: string[]): boolean {
  return names.some((name) => existsSync(join(folder, name)));
}

/** Sorted, and empty for a folder that cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

const packageSchema = z.object({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  packageManager: z.string().catch(''),
  workspaces: z
    .union([z.array(z.string()), z.object({ packages: z.array(z.string()) }).transform((value) => value.packages)])
    .catch([]),
});

export type PackageManifest = z.infer<typeof packageSchema>;

export function packageIn(folder: string): PackageManifest | undefined {
  try {
    return packageSchema.parse(JSON.parse(textOf(folder, 'package.json')));
  } catch {
    return undefined;
  }
}

/** A target of the folder's Makefile, if it has one by this name. */
export function makeRule(folder: string, target: string): { needs: string[]; recipe: string } | undefined {
  const makefile = textOf(folder, 'GNUmakefile') || textOf(folder, 'Makefile') || textOf(folder, 'makefile');
  for (const [, targets = '', needs = '', recipe = ''] of makefile.matchAll(
    /^([\w./ -]+):(?!=)([^\n#]*).*\n?((?:\t.*\n?)*)/gm,
  )) {
    if (targets.split(' ').includes(target)) {
      return { needs: needs.split(/\s+/).filter(Boolean), recipe: recipe.replace(/^\t[@+-]*/gm, '') };
    }
  }
  return undefined;
}
