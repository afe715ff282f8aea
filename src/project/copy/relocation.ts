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

function wholePath(folder: string): RegExp {
  return new RegExp(String.raw`(?<![\w.-])${literally(folder)}(?![\w.-])`, 'g');
}

export function namesFolder(text: string, folder: string): boolean {
  return wholePath(folder).test(text);
}

export function relocate(text: string, moves: readonly Move[]): string {
  return moves.reduce((moved, { from, to }) => moved.replace(wholePath(from), () => to), text);
}

/** Where the copy of this path is. Undefined for one that is not copied. */
export function movedPath(path: string, moves: readonly Move[]): string | undefined {
  for (const { from, to } of moves) {
    const inside = fromRoot(from, path);
    if (inside !== undefined) return join(to, inside);
  }
  return undefined;
}
