// What a run's pull request says.

import { redacted } from '../chain/redaction.ts';
import type { Run } from '../chain/run.ts';
import type { ChainStore } from '../chain/store.ts';
import { headlineOf, publicTask } from '../engine/worktree/headline.ts';
import { defused, fullName, type Issue, isSameRepository, type RepositoryName } from '../protocol/github.ts';
import { LIMITS } from '../protocol/limits.ts';
import { chainMarkdown } from '../views/chain/markdown.ts';
import type { Description } from './remote/pull-requests.ts';

const LONGEST_TITLE = 100;

export async function pullRequestWording(
  run: Run,
  store: ChainStore,
  repository: RepositoryName,
): Promise<Description> {
  const closing = run.issue ? closingLine(run.issue, repository) : '';
  const described = { ...run, task: publicTask(run) };
  return {
    title: defused(headlineOf(await redacted(run, store.root), LONGEST_TITLE)),
    body: closing + (await chainMarkdown(described, store, LIMITS.postingBytes - closing.length)),
    approved: run.status === 'approved',
  };
}

function closingLine(issue: Issue, repository: RepositoryName): string {
  if (issue.repository.host !== repository.host) return '';
  const where = isSameRepository(issue.repository, repository) ? '' : fullName(issue.repository);
  return `Closes ${where}#${issue.number}\n\n`;
}
