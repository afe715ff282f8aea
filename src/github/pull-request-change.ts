// The change that a pull request proposes, for `verify`.
import { gitIn, objectId, orNone } from '../project/git/command.ts';
import type { ChangeRequest } from '../protocol/given.ts';
import { UserError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { readIssueAddress } from './remote/addresses.ts';
import { isInsider, issueText } from './remote/issue-text.ts';
import { AUTHORED, type Authored, queryPull } from './remote/pull-query.ts';
import { repositoryAt } from './remote/repositories.ts';
import { fetchCommits } from './remote/transfer.ts';

interface Pull extends Authored {
  url: string;
  title: string;
  baseRefName: string;
  baseRefOid: string;
  headRefOid: string;
  isCrossRepository: boolean;
  headRepositoryOwner: { login: string } | null;
}

const FIELDS = `${AUTHORED} url title baseRefName baseRefOid headRefOid isCrossRepository headRepositoryOwner { login }`;

export interface PullRequestChange {
  url: string;
  author: string;
  /** Whether its code may be by someone outside the project. */
  byStranger: boolean;
  /** Both commits are in the user's repository by now. */
  change: Required<Pick<ChangeRequest, 'base' | 'commit' | 'intent' | 'names'>>;
}

/** `given` is its number or URL. Fetches its commits, and checks nothing out. */
export async function pullRequestChange(root: string, given: string): Promise<PullRequestChange> {
  const caller = { cwd: root };
  const address = readIssueAddress(given, 'pull');
  const repository = await repositoryAt(caller, address);
  const { number } = address;
  const pull = await queryPull<Pull>(caller, { repository, number }, FIELDS);
  const [tip, head] = [objectId(pull.baseRefOid), objectId(pull.headRefOid)];
  await fetchCommits(caller, repository, [tip, head]);
  const base = (await orNone(gitIn(caller)(['merge-base', tip, head])))?.toString().trim();
  if (base === undefined) {
    throw new UserError(
      `This clone does not have the commit where ${pull.url} left ${oneLine(pull.baseRefName)}. Run \`git fetch --unshallow\`.`,
    );
  }
  const names = { head: `pull request ${number} at ${head.slice(0, 7)}`, base: pull.baseRefName };
  // A member can propose a branch of someone else's fork, to which that person may push.
  const ownBranch =
    !pull.isCrossRepository || (pull.author !== null && pull.headRepositoryOwner?.login === pull.author.login);
  return {
    url: pull.url,
    author: pull.author?.login ?? 'a deleted account',
    byStranger: !(isInsider(pull) && ownBranch),
    change: { base, commit: head, intent: issueText({ ...pull, comments: [] }).text, names },
  };
}
