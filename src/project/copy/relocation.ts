// Whatever leads into the original by its full path is made to lead into the copy.
import { join } from 'node:path';
import { literally } from '../../support/text.ts';
import { fromRoot } from '../paths.ts';

/** A folder, and its copy. */
export interface Move {
  from: string;
  to: string;
}

/** A path such as /app or /src/app turns up in text by chance: in a route, or the config of a container. */
export function isDistinctive(folder: string): boolean {
  return folder.split(/[\\/]/).length > 3;
}

/** A path of Windows is also written with forward slashes, and with doubled backslashes in JSON or Python. */
export function pathSpellings(folder: string): string[] {
  return /^(\w:|\\)\\/.test(folder) ? ['\\', '/', '\\\\'].map((slash) => folder.replaceAll('\\', slash)) : [folder];
}

function wholePath(folder: string): RegExp {
  return new RegExp(String.raw`(?<![\w.-])${literally(folder)}(?![\w.-])`, 'g');
}

export function namesFolder(text: string, folder: string): boolean {
  return pathSpellings(folder).some((spelling) => wholePath(spelling).test(text));
}

export function relocate(text: string, moves: readonly Move[]): string {
  return moves
    .flatMap(({ from, to }) => pathSpellings(from).map((one, at) => ({ from: one, to: pathSpellings(to)[at] ?? to })))
    .reduce((moved, { from, to }) => moved.replace(wholePath(from), () => to), text);
}

/** Where the copy of this path is. Undefined for one that is not copied. */
export function movedPath(path: string, moves: readonly Move[]): string | undefined {
  for (const { from, to } of moves) {
    const inside = fromRoot(from, path);
    if (inside !== undefined) return join(to, inside);
  }
  return undefined;
}
