import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';

/** Where a path leads, through any links, from the root and with forward slashes. Undefined outside the root. */
export function pathWithin(root: string, given: string): string | undefined {
  if (given.startsWith('~')) return undefined;
  const path = relative(realPath(root), realPath(resolve(root, given))).replaceAll('\\', '/');
  return isAbsolute(path) || path.split('/')[0] === '..' ? undefined : path;
}

/** The file, and some of its folders, may not exist yet. */
function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** The file or folder that a file tool is aimed at. */
export function targetOf(input: Record<string, unknown>): string | undefined {
  return [input.file_path, input.notebook_path, input.path].find((value) => typeof value === 'string');
}

/** Hidden files hold settings that run code, such as hooks. */
export function isHidden(path: string): boolean {
  return /(^|\/)\./.test(path);
}

/** Whether a shell word surely names one file or folder inside the project, and no hidden one. */
export function isOrdinaryPath(root: string, folder: string, word: string): boolean {
  const path = /^[-=~]|[*?[]|\.\./.test(word) ? undefined : pathWithin(root, resolve(folder, word));
  return path !== undefined && path !== '' && !isHidden(path);
}
