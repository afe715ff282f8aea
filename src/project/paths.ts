import { lstatSync, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { orUndefined } from '../support/errors.ts';

const MOST_LINKS = 40;

const stat = (path: string): Stats | undefined => orUndefined(() => statSync(path));

export const isFile = (path: string): boolean => stat(path)?.isFile() ?? false;
export const isFolder = (path: string): boolean => stat(path)?.isDirectory() ?? false;

/** True also for a link that leads nowhere. */
export const isPresent = (path: string): boolean => orUndefined(() => lstatSync(path)) !== undefined;

/** Sorted; empty where there is no such folder. */
export function namesIn(folder: string): string[] {
  return orUndefined(() => readdirSync(folder).sort()) ?? [];
}

/** `path` from `root`, with forward slashes and "." for the root itself. Undefined where it lies outside. */
export function fromRoot(root: string, path: string): string | undefined {
  const inner = relative(root, resolve(root, path));
  const segments = inner.split(sep);
  return isAbsolute(inner) || segments[0] === '..' ? undefined : segments.join('/') || '.';
}

/** Where a path that need not exist yet really leads. Undefined where a link on the way is broken. */
function followLinks(path: string): string | undefined {
  if (isPresent(path) || dirname(path) === path) return orUndefined(() => realpathSync.native(path));
  const parent = followLinks(dirname(path));
  return parent === undefined ? undefined : join(parent, basename(path));
}

/**
 * The file that a path means, by the name that git has for it: from the root, through any links, with forward slashes.
 * One outside the root starts with "../".
 */
export function fileMeant(root: string, written: string): string {
  const path = resolve(root, written.replaceAll('\\', '/'));
  return relative(followLinks(root) ?? root, destination(path)).replaceAll(sep, '/');
}

/** A write through a link that leads nowhere makes the file that it names. */
function destination(path: string, hops = 0): string {
  const real = followLinks(path);
  if (real !== undefined || hops > MOST_LINKS) return real ?? path;
  const here = join(destination(dirname(path), hops + 1), basename(path));
  const target = orUndefined(() => readlinkSync(here));
  return target === undefined ? here : destination(resolve(dirname(here), target), hops + 1);
}

/** As `fileMeant`, with "" for the root itself. Undefined outside the root. */
export function pathWithin(root: string, written: string): string | undefined {
  const path = fileMeant(root, written);
  return written.startsWith('~') || isAbsolute(path) || path.split('/')[0] === '..' ? undefined : path;
}

/** A path as a user wrote it, from the root: `path` by its spelling, `real` with links followed. */
export type ProjectPath = { path: string; real: string } | { fault: string };

const LONGEST_PATH = 1024;

export function projectPath(root: string, written: string): ProjectPath {
  if (written.length > LONGEST_PATH) return { fault: `is longer than ${LONGEST_PATH} characters` };
  if (/[\p{Cc}\p{Bidi_Control}]/u.test(written)) {
    return { fault: 'has a control character (between double quotes a backslash makes one: write / instead)' };
  }
  const slashed = written.replaceAll('\\', '/');
  const isElsewhere = /^~(\/|$)/.test(slashed) || (/^[a-z]:/i.test(slashed) && !isAbsolute(slashed));
  const path = isElsewhere ? undefined : fromRoot(root, slashed);
  if (path === undefined) return { fault: 'is outside the project' };

  const target = followLinks(resolve(root, path));
  if (target === undefined) return { fault: 'goes through a broken symbolic link' };
  const real = fromRoot(followLinks(root) ?? root, target);
  return real === undefined ? { fault: 'leaves the project through a symbolic link' } : { path, real };
}
