// What a run's pull request says.

import { redacted } from '../chain/redaction.ts';
import type { Run } from '../chain/run.ts';
import type { ChainStore } from '../chain/store.ts';
import { headlineOf, publicTask } from '../engine/worktree/headline.ts';
import {
  defused,
  fullName,
  type Issue,
  isSameRepository,
  type PullRequestTarget,
  type RepositoryName,
} from '../protocol/github.ts';
import { LIMITS } from '../protocol/limits.ts';
import { chainMarkdown } from '../views/chain/markdown.ts';
import type { Description } from './remote/pull-requests.ts';

const LONGEST_TITLE = 100;

export async function pullRequestWording(
  run: Run,
  store: ChainStore,
  repository: RepositoryName,
  lead = '',
): Promise<Description> {
  const opening = lead + (run.issue ? closingLine(run.issue, repository) : '');
  const described = { ...run, task: publicTask(run) };
  return {
    title: defused(headlineOf(await redacted(run, store.root), LONGEST_TITLE)),
    body: opening + (await chainMarkdown(described, store, LIMITS.postingBytes - opening.length)),
    approved: run.status === 'approved',
  };
}

/** What a step's pull request says first. */
export function stackLine({ base, stack }: PullRequestTarget): string {
  if (!stack) return '';
  const named = (numbers: number[]): string => numbers.map((number) => `#${number}`).join(', ');
  const meanwhile =
    base === stack.trunk
      ? 'Until then, their commits are in this one too.'
      : 'This one goes to the branch below it, so it shows only its own step. If that branch is merged and not deleted, change the base of this one.';
  const sentences = [
    stack.open.length > 0 && `Stacked on ${named(stack.open)}, to be merged first. ${meanwhile}`,
    stack.merged.length > 0 && `Built on ${named(stack.merged)}, merged already.`,
  ].filter(Boolean);
  return sentences.length > 0 ? `${sentences.join(' ')}\n\n` : '';
}

function closingLine(issue: Issue, repository: RepositoryName): string {
  if (issue.repository.host !== repository.host) return '';
  const where = isSameRepository(issue.repository, repository) ? '' : fullName(issue.repository);
  return `Closes ${where}#${issue.number}\n\n`;
}
