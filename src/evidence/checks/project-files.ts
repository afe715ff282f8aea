import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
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

export function isInstalled(program: string): boolean {
  return which.sync(program, { nothrow: true }) !== null;
}

const packageSchema = z.object({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  dependencies: z.record(z.string(), z.unknown()).catch({}),
  devDependencies: z.record(z.string(), z.unknown()).catch({}),
  packageManager: z.string().catch(''),
  workspaces: z
    .union([z.array(z.string()), z.object({ packages: z.array(z.string()) }).transform((value) => value.packages)])
    .catch([]),
});

export type PackageManifest = z.infer<typeof packageSchema>;

export function packageIn(folder: string): PackageManifest | undefined {
  return parsePackage(textOf(folder, 'package.json'));
}

export function parsePackage(text: string): PackageManifest | undefined {
  try {
    return packageSchema.parse(JSON.parse(text.replace(/^\uFEFF/, '')));
  } catch {
    return undefined;
  }
}
