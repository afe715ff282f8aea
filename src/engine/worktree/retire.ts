import { savedRef } from '../../chain/layout.ts';
import { GitError, gitIn, printedId } from '../../project/git/command.ts';
import { setRef } from '../../project/git/refs.ts';
import type { Repository } from '../../project/git/repository.ts';
import { commitAt, removeWorktree } from '../../project/worktrees/linked.ts';
import type { TreeId } from '../../protocol/tree.ts';

/** Where the worktree's HEAD was when it was removed. */
export function headRef(id: string): string {
  return `refs/neuralrelay/${id}/head`;
}

/** Removes a worktree, once refs hold its HEAD, what is staged in it, and the files at `paths`. */
export async function retire(
  repository: Repository,
  { id, base }: { id: string; base?: TreeId },
  paths: readonly string[],
): Promise<void> {
  const { treeRoot } = repository;
  const head = await commitAt(treeRoot, 'HEAD');
  if (head !== null) await setRef(repository, headRef(id), head);
  const staged = await stagedTree(treeRoot);
  if (staged !== null) await repository.keep(savedRef(id), staged, 'Staged in the worktree');
  if (paths.length > 0) {
    const now = await repository.snapshot(paths);
    const files = await repository.list(now);
    const versions = paths.map((path) => ({ path, version: files.get(path) ?? null }));
    await repository.keep(
      savedRef(id),
      base ? await repository.withFiles(base, versions) : now,
      'Left in the worktree',
    );
  }
  await removeWorktree(repository, treeRoot);
}

/** Null where nothing is staged, or where a merge is under way, whose files are on disk and in commits. */
async function stagedTree(top: string): Promise<TreeId | null> {
  const git = gitIn({ cwd: top });
  try {
    const [staged, committed] = [
      await printedId(git(['write-tree'])),
      await printedId(git(['rev-parse', 'HEAD^{tree}'])),
    ];
    return staged === committed ? null : staged;
  } catch (error) {
    if (error instanceof GitError) return null;
    throw error;
  }
}
