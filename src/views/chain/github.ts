// A run's issue and pull request, as the other views show them.
import type { Run } from '../../chain/run.ts';
import type { Issue, PullRequest, PullRequestTarget } from '../../protocol/github.ts';
import { fullName, isOutstanding } from '../../protocol/github.ts';
import { outputBlocks, warningItem } from '../evidence.ts';
import { paragraph, present, section, suggest, toned } from '../layout/compose.ts';
import type { Block, Document, Item, Suggestion } from '../layout/document.ts';

/** What is said as a run starts, and in a dry run. */
export function gitHubItems(issue: Issue | null | undefined, target: PullRequestTarget | undefined): Item[] {
  return present([
    issue && { text: `From ${issue.url}` },
    issue?.leftOut.length && warningItem(`Left out of it: ${issue.leftOut.join(', ')}.`),
    target && { text: targetText(target) },
  ]);
}

function targetText({ repository, base, remote }: PullRequestTarget): string {
  return `Once the run has finished, its branch is pushed to ${remote} and proposed for ${base} of ${fullName(repository)}.`;
}

export function pullRequestSection({ pullRequest, undone }: Run): Document {
  if (pullRequest === null) return [];
  const { opened } = pullRequest;
  return section(opened?.draft ? 'Draft pull request' : 'Pull request', [
    // Verbatim, because a wrapped address cannot be clicked.
    opened && outputBlocks(`  ${opened.url}`),
    !undone && state(pullRequest),
  ]);
}

function state({ status, error, target, opened }: PullRequest): Block[] {
  switch (status) {
    case 'pending':
      return [paragraph(targetText(target))];
    case 'published':
      return opened?.approved || opened?.draft ? [] : [paragraph('It is not a draft, though the run is not approved.')];
    case 'no_change':
      return [paragraph('None was opened, since the run has no commit to propose.')];
    case 'failed': {
      const failure = toned('bad', `Not ${opened ? 'updated' : 'opened'}. `);
      return [paragraph(failure, `${error}\nThe work is safe on the run's branch.`)];
    }
  }
}

/** For a finished run whose pull request failed, or whose process died before it got that far. */
export function pullRequestCommands({ id, pullRequest }: Run): Suggestion[] {
  return isOutstanding(pullRequest) ? [suggest(`resume ${id} --pr`, 'try the pull request again')] : [];
}

export function issueJson(issue: Issue | null | undefined): Record<string, unknown> | null {
  return issue ? { number: issue.number, url: issue.url, title: issue.title, left_out: issue.leftOut } : null;
}

export function targetJson({ repository, base, remote }: PullRequestTarget): Record<string, unknown> {
  return { repository: fullName(repository), base, remote };
}

export function pullRequestJson(pullRequest: PullRequest | null): Record<string, unknown> | null {
  if (pullRequest === null) return null;
  const { status, error, target, pushed, opened } = pullRequest;
  return {
    status,
    url: opened?.url ?? null,
    number: opened?.number ?? null,
    draft: opened?.draft ?? null,
    ...targetJson(target),
    branch: pushed?.branch ?? null,
    error,
  };
}
