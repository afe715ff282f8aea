import { existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import * as z from 'zod';
import { textIfAny } from '../../support/read-text.ts';

/** The text of a manifest or script; empty where there is none to be read. */
export function textIn(folder: string, name: string): string {
  return textIfAny(join(folder, name));
}

/** As `textIn`, which reads the disk. Another may read a stored tree. */
export type ReadIn = typeof textIn;

export function hasAny(folder: string, ...names: string[]): boolean {
  return names.some((name) => existsSync(join(folder, name)));
}

export function isOnPath(program: string): boolean {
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

export function packageIn(folder: string, read: ReadIn = textIn): PackageManifest | undefined {
  try {
    // `trim` also drops a byte-order mark.
    return packageSchema.parse(JSON.parse(read(folder, 'package.json').trim()));
  } catch {
    return undefined;
  }
}
