// Paths in a tree as mere text, for the code that may not touch the disk.
import { posix } from 'node:path';

/** "a/b/c" is in "a" and "a/b". */
export function foldersAbove(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) folders.push(path.slice(0, end));
  return folders;
}

/** From git's root to the project's. `prefix` is the project's folder in the tree: "" or "a/b/". */
export function toProjectPath(prefix: string, path: string): string {
  if (path.startsWith(prefix)) return path.slice(prefix.length);
  return posix.relative(`/${prefix}`, `/${path}`) + (path.endsWith('/') ? '/' : '');
}
