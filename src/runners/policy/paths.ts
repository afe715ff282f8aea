import { resolve } from 'node:path';
import { pathWithin } from '../../project/paths.ts';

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
