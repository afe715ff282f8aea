// Merges commits with no working tree, and moves no branch.
import { listSome, oneLine } from '../../support/text.ts';
import { gitIn, linesOf, objectId, printedId, unlessGitFails } from '../git/command.ts';
import type { GitLocation } from '../git/location.ts';
import { splitRecords } from '../git/paths.ts';
import { OWN_IDENTITY } from '../git/refs.ts';

type Origin = Pick<GitLocation, 'treeRoot'>;

/** Whether `commit` is `tip`, or in its history. */
export async function hasCommit({ treeRoot }: Origin, tip: string, commit: string): Promise<boolean> {
  const question = ['merge-base', '--is-ancestor', objectId(commit), objectId(tip)];
  return (await unlessGitFails(gitIn({ cwd: treeRoot })(question))) !== null;
}

/** A commit that has them all: one of them if it does, and else a new one. */
export async function mergeCommits(
  { treeRoot }: Origin,
  commits: readonly string[],
  message: string,
): Promise<{ commit: string } | { obstacle: string }> {
  const git = gitIn({ cwd: treeRoot, config: ['i18n.commitEncoding=UTF-8'], env: OWN_IDENTITY });
  const [first = '', ...others] = await linesOf(git(['merge-base', '--independent', ...commits.map(objectId)]));
  let commit = first;
  for (const other of others) {
    // Only with --stdin does git exit 0 on a conflict, and so have its output read.
    const merging = git(['merge-tree', '--stdin', '--name-only', '--no-messages'], `${commit} ${other}\n`);
    const merged = await unlessGitFails(merging);
    if (merged === null) return { obstacle: 'git could not do it without a working tree, which takes git 2.39' };
    const [clean, tree = '', ...files] = splitRecords(merged).filter(Boolean);
    if (clean !== '1') return { obstacle: `it conflicts in ${oneLine(listSome(files, 5)) || 'a folder'}` };
    commit = await printedId(git(['commit-tree', '--no-gpg-sign', '-p', commit, '-p', other, objectId(tree)], message));
  }
  return { commit };
}
