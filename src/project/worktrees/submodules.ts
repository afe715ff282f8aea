// A worktree's submodules are plain files, taken from the user's checkouts of them. So nothing is fetched, and no
// repository inside the worktree can come to hold a commit that would go with it.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { gitIn } from '../git/command.ts';
import { splitRecords } from '../git/paths.ts';
import { commitAt } from './linked.ts';

export async function submodulesOf(top: string, commit: string): Promise<{ path: string; commit: string }[]> {
  return splitRecords(await gitIn({ cwd: top })(['ls-tree', '-r', '-d', '-z', commit])).flatMap((record) => {
    const [, pinned, path] = /^160000 commit (\w+)\t(.*)$/s.exec(record) ?? [];
    return pinned && path ? [{ path, commit: pinned }] : [];
  });
}

/** Fills those that the user has checked out, each at the commit that `commit` pins. `index` is a file for our own use. */
export async function fillSubmodules(from: string, to: string, commit: string, index: string): Promise<void> {
  for (const submodule of await submodulesOf(from, commit)) {
    const [source, target] = [join(from, submodule.path), join(to, submodule.path)];
    if (!existsSync(join(source, '.git'))) continue;
    if ((await commitAt(source, submodule.commit)) === null) {
      throw new UserError(
        `The submodule ${oneLine(submodule.path)} lacks the commit that the project pins. Run \`git submodule update --recursive\`, or commit the version that you have.`,
      );
    }
    mkdirSync(target, { recursive: true });
    const git = gitIn({ cwd: source, config: ['core.splitIndex=false'], env: { GIT_INDEX_FILE: index } });
    await git(['read-tree', '--no-recurse-submodules', submodule.commit]);
    await git(['checkout-index', '--all', '--force', `--prefix=${target}/`]);
    await fillSubmodules(source, target, submodule.commit, index);
  }
}
