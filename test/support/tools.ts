import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import which from 'which';

/** For `describe.skipIf(lacks('go'))`. In CI nothing is skipped, so a missing program fails there. */
export function lacks(...programs: string[]): boolean {
  return !process.env.CI && programs.some((program) => which.sync(program, { nothrow: true }) === null);
}

export interface ToolSet {
  /** Has its `node_modules`, and its conda-forge environment in `conda`. */
  folder: string;
  /** PATH with its programs first. */
  path: string;
  /** For `describe.skipIf`. Never true in CI. */
  isLacking: boolean;
}

/** A folder of `test/tools`, as `.ci/install-tools` installed it. */
export function toolSet(name: `${string}-${'oldest' | 'newest'}`): ToolSet {
  const link = join(import.meta.dirname, '../tools', name, 'installed');
  const folder = existsSync(link) ? realpathSync(link) : link;
  const path = [join(folder, 'node_modules/.bin'), join(folder, 'conda/bin'), process.env.PATH].join(delimiter);
  return { folder, path, isLacking: !process.env.CI && !existsSync(link) };
}

/** For `it.skipIf`, where a test needs `sh`, signals, file modes, links, or a file name that Windows forbids. */
export const ON_WINDOWS = process.platform === 'win32';
