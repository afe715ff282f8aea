import { commitAt } from '../../project/worktrees/linked.ts';
import { fullName, isSameRepository, type RepositoryName } from '../../protocol/github.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { type Caller, remoteGit } from './remote-call.ts';
import { isOnHost, listRemotes } from './repositories.ts';

/** Objects and nothing else, whatever the user's config would have go along. */
const NO_REFS = [
  '--refmap=',
  '--no-write-fetch-head',
  '--no-tags',
  '--no-prune',
  '--no-recurse-submodules',
  '--no-auto-gc',
];

/** By id, so that what arrives is what was looked at, whatever has been pushed since. */
export async function fetchCommits(
  caller: Caller,
  repository: RepositoryName,
  commits: string[],
  flags: string[] = [],
): Promise<void> {
  const { host } = repository;
  const remote = (await listRemotes(caller.cwd)).find(
    (one) => isOnHost(one, host) && isSameRepository({ ...one.repository, host }, repository),
  );
  if (remote === undefined) {
    throw new UserError(
      `No git remote here is ${fullName(repository)}. Go to a clone of it, or if this is a fork, run \`git remote add upstream https://${host}/${fullName(repository)}\`.`,
    );
  }
  const present = await Promise.all(commits.map((commit) => commitAt(caller.cwd, commit)));
  if (flags.length === 0 && !present.includes(null)) return;
  const refusal = await remoteGit(caller, ['fetch', '--quiet', ...NO_REFS, ...flags, '--', remote.name, ...commits]);
  if (refusal === null) return;
  throw new UserError(
    `Could not fetch from ${remote.name}: ${oneLine(refusal, 600)}\nIf git has no login, run \`gh auth setup-git\`.`,
  );
}
