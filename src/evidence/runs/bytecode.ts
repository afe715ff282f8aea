import { rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { namesIn } from '../../project/paths.ts';

/**
 * Python trusts its bytecode while the source has the same size and was written in the same second. An agent that
 * flips an operator, runs the tests and flips it back does just that, and the check would run code that is not there.
 */
export function removeStaleBytecode(root: string, paths: Iterable<string>): void {
  for (const path of paths) {
    if (!path.endsWith('.py')) continue;
    const cache = join(root, dirname(path), '__pycache__');
    for (const name of namesIn(cache).filter((found) => found.startsWith(`${basename(path, '.py')}.`))) {
      try {
        if (statSync(join(cache, name)).mtimeMs <= statSync(join(root, path)).mtimeMs) rmSync(join(cache, name));
      } catch {
        // A cache that another user owns, such as a container's, is no reason not to run the check.
      }
    }
  }
}
