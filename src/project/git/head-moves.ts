// Where HEAD has been, by its reflog.
import { gitIn, linesOf, unlessGitFails } from './command.ts';

const MOST_MOVES = 500;

export interface HeadMove {
  from: string;
  to: string;
  /** True for a commit of the tree's own edits. Any other move, such as a switch or a pull, brings its files along. */
  isCommit: boolean;
}

/** The moves since `mark`, oldest first, and the mark of now. */
export async function headMoves(cwd: string, mark?: string): Promise<{ moves: HeadMove[]; mark: string }> {
  const walk = ['log', '--walk-reflogs', `-${MOST_MOVES}`, '--no-show-signature', '--date=unix', '--format=%H %gd %gs'];
  const entries = (await unlessGitFails(linesOf(gitIn({ cwd })([...walk, 'HEAD', '--'])))) ?? [];
  const commits = entries.map((entry) => entry.slice(0, entry.indexOf(' ')));
  const moves = entries.slice(0, Math.max(0, entries.indexOf(mark ?? ''))).map((entry, at) => ({
    from: commits[at + 1] ?? '',
    to: commits[at] ?? '',
    isCommit: /^\S+ \S+ commit( \(amend\))?:/.test(entry),
  }));
  return { moves: moves.toReversed(), mark: entries[0] ?? '' };
}
