// What the user's own git has done to a working tree. Nothing here writes.
import { type Stats, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unique } from '../../support/collections.ts';
import { gitIn, printedId, unlessGitFails } from './command.ts';
import type { GitLocation } from './location.ts';
import { splitRecords, toProjectPath, toTreePath } from './paths.ts';

type Checkout = Pick<GitLocation, 'treeRoot' | 'prefix' | 'stateFolder'>;

const MOST_ENTRIES = 50;
/** Without it, `git status` would refresh the user's index. */
const READ_ONLY = { GIT_OPTIONAL_LOCKS: '0' };

/** Differs after any command of git's that may have changed the files. Starts no process. */
export function checkoutStamp(checkout: Checkout): string {
  return ['index', 'HEAD', 'logs/HEAD'].map((name) => statOf(checkout, name)?.ctimeMs).join();
}

function statOf({ stateFolder }: Checkout, name: string): Stats | undefined {
  return statSync(join(dirname(stateFolder), name), { throwIfNoEntry: false });
}

/** Empty where there is no git to ask. */
async function ask({ treeRoot }: Checkout, ...args: string[]): Promise<string[]> {
  return splitRecords((await unlessGitFails(gitIn({ cwd: treeRoot, env: READ_ONLY })(args))) ?? Buffer.of());
}

/** The files that a merge, a rebase or the like has left in conflict. */
export async function conflictedFiles(checkout: Checkout): Promise<string[]> {
  const entries = await ask(checkout, 'ls-files', '--unmerged', '-z');
  return unique(entries.map((entry) => toProjectPath(checkout.prefix, entry.slice(entry.indexOf('\t') + 1))));
}

/** Those that are not as HEAD has them, among `paths` if there are any. */
export async function dirtyFiles(checkout: Checkout, paths: readonly string[] = []): Promise<Set<string>> {
  const among = paths.map((path) => `:(literal)${toTreePath(checkout.prefix, path)}`);
  const entries = await ask(checkout, 'status', '--porcelain', '-z', '--no-renames', '-uall', '--', ...among);
  return new Set(entries.map((entry) => toProjectPath(checkout.prefix, entry.slice(3))));
}

/**
 * What git has done since then that puts other files in the tree, in its own words and oldest first. A commit does
 * not, nor does a new name for the same commit.
 */
export async function movesSince(checkout: Checkout, time: string): Promise<string[]> {
  // Entries are dated to the second. The log's own time tells whether one in that very second came before.
  const loggedAt = statOf(checkout, 'logs/HEAD')?.ctimeMs ?? Number.POSITIVE_INFINITY;
  const firstSecond = Math.floor(Date.parse(time) / 1000) + (loggedAt < Date.parse(time) ? 1 : 0);
  const log = async (ref: string): Promise<{ commit: string; isNew: boolean; words: string }[]> => {
    const format = ['-z', '--no-show-signature', '--date=unix', '--format=%H %gd %gs'];
    const entries = await ask(checkout, 'log', '--walk-reflogs', `-${MOST_ENTRIES}`, ...format, ref, '--');
    return entries.map((entry) => {
      const [, commit = '', seconds, words = ''] = /^(\w+) \S*\{(\d+)\} (.*)/s.exec(entry) ?? [];
      return { commit, words, isNew: Number(seconds) >= firstSecond };
    });
  };
  const [head, stash] = await Promise.all([log('HEAD'), log('refs/stash')]);
  const moves = head.filter(({ commit, words, isNew }, at) => {
    const isRenaming = /^(checkout|branch):/i.test(words) && commit === head[at + 1]?.commit;
    return isNew && !isRenaming && !/^(commit|clone|$)/.test(words);
  });
  // All the worktrees of a repository share one stash.
  const git = gitIn({ cwd: checkout.treeRoot });
  const branch = stash.some(({ isNew }) => isNew) && (await printedId(git(['branch', '--show-current'])));
  const stashed = stash.filter(({ isNew, words }) => isNew && words.includes(`n ${branch || '(no branch)'}: `));
  // To stash is also to reset, which need not be told twice.
  const told = moves.filter(({ words }) => stashed.length === 0 || words !== 'reset: moving to HEAD');
  return [...stashed.map(({ words }) => `stash: ${words}`), ...told.map(({ words }) => words)].toReversed();
}
