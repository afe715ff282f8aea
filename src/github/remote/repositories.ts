// Which repositories on GitHub this checkout has to do with.

import { gitIn, unlessGitFails } from '../../project/git/command.ts';
import type { RepositoryName } from '../../protocol/github.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { type IssueAddress, readRepositoryAddress } from './addresses.ts';
import { GhError, gh, ghJson, unlessRefused } from './gh.ts';
import type { Caller } from './remote-call.ts';

interface Remote {
  name: string;
  repository: RepositoryName & { ssh: boolean };
}

/** The one that `gh` itself would use here: after `gh repo set-default`, GH_REPO and its order of remotes. */
export async function projectRepository(caller: Caller): Promise<RepositoryName> {
  // Unlike `gh issue` and `gh pr`, this command does not read the variable itself.
  const named = process.env.GH_REPO ? ['--', process.env.GH_REPO] : [];
  const view = ['repo', 'view', '--json=url', ...named];
  const { url } = await ghJson<{ url: string }>(caller, view).catch((error: unknown) => {
    if (!(error instanceof GhError)) throw error;
    throw new UserError(
      `This project's repository on GitHub was not found. ${error.message}\nCheck \`git remote -v\` and \`gh repo view\`.`,
    );
  });
  const found = readRepositoryAddress(url);
  if (found === null) throw new UserError(`Expected a repository's URL from gh, got "${oneLine(url, 100)}".`);
  return { host: found.host, owner: found.owner, name: found.name };
}

/** Those whose address names a repository on some server. */
async function listRemotes(cwd: string): Promise<Remote[]> {
  const listing = (await unlessGitFails(gitIn({ cwd })(['remote', '--verbose']))) ?? '';
  // A remote is known by where it pushes to, or failing that by where it fetches from.
  const lines = [...listing.toString().matchAll(/^(\S+)\t(.+) \((?:fetch|push)\)/gm)];
  const remotes = lines.flatMap(([, name = '', address = '']) => {
    const repository = readRepositoryAddress(address);
    return repository ? [{ name, repository }] : [];
  });
  return [...new Map(remotes.map((remote) => [remote.name, remote])).values()];
}

/** The remotes that may be on that host, named as they are there. SSH hosts are often aliases, such as `github.com-work`. */
export async function remotesOn({ cwd }: Caller, host: string): Promise<Remote[]> {
  const isThere = ({ repository: { host: named, ssh } }: Remote): boolean =>
    named === host || (ssh && (named.includes(host) || !named.includes('.')));
  const remotes = (await listRemotes(cwd)).filter(isThere);
  return remotes.map(({ name, repository }) => ({ name, repository: { ...repository, host } }));
}

export async function repositoryAt(caller: Caller, { repository }: IssueAddress): Promise<RepositoryName> {
  if (repository === null) return projectRepository(caller);
  await requireKnownHost(caller, repository.host);
  return repository;
}

/** `gh` would send GH_ENTERPRISE_TOKEN to any host that a URL names. */
async function requireKnownHost(caller: Caller, host: string): Promise<void> {
  const remotes = await listRemotes(caller.cwd);
  const known = ['github.com', process.env.GH_HOST?.toLowerCase(), ...remotes.map(({ repository }) => repository.host)];
  if (known.includes(host)) return;
  const user = await unlessRefused(gh(caller, ['config', 'get', `--host=${host}`, 'user']));
  if (user?.trim()) return;
  throw new UserError(
    `gh is not logged in to ${host}, and no remote of this project is there. If it is your GitHub server, run \`gh auth login --hostname ${host}\`, or set GH_HOST.`,
  );
}
