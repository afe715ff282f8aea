import { pullRequestChange } from '../github/pull-request-change.ts';
import type { ChangeRequest } from '../protocol/given.ts';
import { StoppedEarly, UserError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { canAsk, userAgrees } from './driving/ask.ts';

/** Nothing of the pull request is read as config, or run, before this returns. */
export async function agreedPullRequest(
  root: string,
  given: string,
  flags: ChangeRequest & { yes?: boolean; json?: boolean; markdown?: boolean },
): Promise<ChangeRequest> {
  if (flags.commit !== undefined) throw new UserError('Give a pull request or --commit, but not both.');
  const { url, author, byStranger, change } = await pullRequestChange(root, given);
  if (byStranger && !flags.yes) {
    const risk = `${url}, by ${oneLine(author)}, comes from outside the project. To verify it runs its code as you, with your files and logins in reach.\nRead it first: git diff ${change.base.slice(0, 12)} ${change.commit.slice(0, 12)}`;
    if (!canAsk() || flags.json || flags.markdown) throw new UserError(`${risk}\nNothing was run. Add --yes to go on.`);
    if (!(await userAgrees(`${risk}\nRun it?`))) throw new StoppedEarly('Nothing was run.');
  }
  return flags.base === undefined ? change : { ...change, base: flags.base, names: { head: change.names.head } };
}
