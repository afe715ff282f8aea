// What a run knows of GitHub: the issue that it came from, and the pull request that it ends in.
import { UserError } from '../support/errors.ts';

export interface RepositoryName {
  host: string;
  owner: string;
  name: string;
}

export interface Issue {
  repository: RepositoryName;
  number: number;
  url: string;
  title: string;
  /** What a reader sees of its title, description and trusted comments. Anyone may have written it. */
  text: string;
  /** The user's own words, given beside it. */
  note: string;
  /** What the agents are not shown, in words for the user. */
  leftOut: string[];
}

export class ClosedIssue extends UserError {
  constructor(readonly url: string) {
    super(`${url} is closed. Reopen it, or give the task as text.`);
  }
}

/** Where a pull request is to go. */
export interface PullRequestTarget {
  repository: RepositoryName;
  base: string;
  /** The git remote to push to, and who owns it: that of `repository`, or of a fork. */
  remote: string;
  remoteOwner: string;
  /** For a step of a batch: the branch that all the steps are for, and the earlier ones' pull requests by number. */
  stack?: { trunk: string; open: number[]; merged: number[] };
}

export interface OpenedPullRequest {
  number: number;
  url: string;
  /** As it is on GitHub, where a repository may have no drafts and people may change it. */
  draft: boolean;
  /** Whether the run was approved when it was last described. */
  approved: boolean;
}

/** A run has one of these only if the user gave `--pr`. */
export interface PullRequest {
  target: PullRequestTarget;
  /** `pending` until GitHub has the run's latest result. `no_change` where there was nothing to propose. */
  status: 'pending' | 'published' | 'no_change' | 'failed';
  error: string | null;
  /** `branch` is its name on the remote. */
  pushed: { branch: string; commit: string } | null;
  opened: OpenedPullRequest | null;
}

/** A pull request that is due, for a run that starts or goes on. Null unless the user has asked, now or before. */
export function pendingPullRequest(before: PullRequest | null, asked?: PullRequestTarget): PullRequest | null {
  const target = asked ?? before?.target;
  return target ? { pushed: null, opened: null, ...before, target, status: 'pending', error: null } : null;
}

export function isOutstanding(pullRequest: PullRequest | null): boolean {
  return pullRequest?.status === 'pending' || pullRequest?.status === 'failed';
}

export function fullName({ owner, name }: RepositoryName): string {
  return `${owner}/${name}`;
}

export function isSameRepository(a: RepositoryName, b: RepositoryName): boolean {
  return `${a.host}/${fullName(a)}`.toLowerCase() === `${b.host}/${fullName(b)}`.toLowerCase();
}

/** The start of `@name`, `#1`, `GH-1`, or the number in a link to an issue. A closing keyword needs one of the last three. */
const LIVE_REFERENCE = /@(?=\w)|(?:#|GH-|\/(?:issues|pull|discussions)\/)(?=\d)/gi;

/**
 * Text that mentions no one and refers to no issue when GitHub reads it, and looks the same. A backslash would not
 * do: GitHub looks for these after rendering, and in titles and commit messages, which it does not render.
 */
export function defused(text: string): string {
  return text.replace(LIVE_REFERENCE, '$&\u200b');
}
