// Where a pull request would go, and whether it could be opened. Nothing here changes anything.

import { gitIn, orNone } from '../../project/git/command.ts';
import { fullName, isSameRepository, type PullRequestTarget, type RepositoryName } from '../../protocol/github.ts';
import type { StartingPoint } from '../../protocol/worktree.ts';
import { UserError } from '../../support/errors.ts';
import { orMissing, rest } from './gh.ts';
import { requirePushAccess } from './push.ts';
import type { Caller } from './remote-call.ts';
import { isOnHost, listRemotes, projectRepository } from './repositories.ts';

interface About {
  owner: { login: string };
  default_branch: string;
  archived: boolean;
  /** For a fork, the first repository of its family. */
  source?: { id: number };
  id: number;
}

export async function findTarget(caller: Caller, start: StartingPoint['from']): Promise<PullRequestTarget> {
  const repository = await projectRepository(caller);
  const about = await rest<About>(caller, repository, '');
  if (about.archived) throw new UserError(`${fullName(repository)} is archived, so it takes no pull requests.`);
  const base = (await branchOnGitHub(caller, repository, start.branch)) ?? about.default_branch;
  await requireOnBase(caller, { repository, base }, start.commit);
  const pushTo = await pushRemote(caller, { repository, about }, start.branch);
  await requirePushAccess(caller, pushTo.remote, start.commit);
  return { repository, base, ...pushTo };
}

async function branchOnGitHub(
  caller: Caller,
  repository: RepositoryName,
  local: string | null,
): Promise<string | null> {
  if (local === null) return null;
  const tracked = (await setting(caller, `branch.${local}.merge`))?.replace(/^refs\/heads\//, '');
  for (const name of new Set([local, tracked ?? local])) {
    const found = await orMissing(rest<{ name: string }>(caller, repository, `/branches/${inPath(name)}`));
    if (found) return found.name;
  }
  return null;
}

/** A push takes a commit's whole history along. GitHub is asked, because the last fetch may be old. */
export async function requireOnBase(
  caller: Caller,
  { repository, base }: Pick<PullRequestTarget, 'repository' | 'base'>,
  commit: string,
): Promise<void> {
  const compared = await orMissing(
    rest<{ ahead_by: number }>(caller, repository, `/compare/${inPath(base)}...${commit}`),
  );
  if (compared?.ahead_by === 0) return;
  throw new UserError(
    `The run starts from commit ${commit.slice(0, 7)}, which ${base} of ${fullName(repository)} does not have, so the pull request would publish your own commits too. ` +
      'BranchPush them first, or start from a commit that is there, or use --worktree without --pr.',
  );
}

/** The first, in git's own order of preference, that is the repository or a fork of it. */
async function pushRemote(
  caller: Caller,
  { repository, about }: { repository: RepositoryName; about: About },
  branch: string | null,
): Promise<Pick<PullRequestTarget, 'remote' | 'remoteOwner'>> {
  const remotes = (await listRemotes(caller.cwd)).filter((remote) => isOnHost(remote, repository.host));
  const preferred = [
    branch && (await setting(caller, `branch.${branch}.pushRemote`)),
    await setting(caller, 'remote.pushDefault'),
    'origin',
  ].flatMap((name) => remotes.filter((remote) => remote.name === name));
  const family = ({ source, id }: About): number => source?.id ?? id;

  for (const remote of new Set([...preferred, ...remotes])) {
    const named = { ...remote.repository, host: repository.host };
    const found = isSameRepository(named, repository) ? about : await orMissing(rest<About>(caller, named, ''));
    if (found && family(found) === family(about)) return { remote: remote.name, remoteOwner: found.owner.login };
  }
  throw new UserError(
    `No git remote here is ${fullName(repository)} or a fork of it, so --pr has nowhere to push. Add one with \`git remote add\`.`,
  );
}

async function setting({ cwd }: Caller, key: string): Promise<string | undefined> {
  return (await orNone(gitIn({ cwd })(['config', '--get', key])))?.toString().trim();
}

function inPath(branch: string): string {
  return branch.split('/').map(encodeURIComponent).join('/');
}
