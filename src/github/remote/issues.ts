import { ClosedIssue, fullName, type Issue, type RepositoryName } from '../../protocol/github.ts';
import { UserError } from '../../support/errors.ts';
import { type IssueAddress, readIssueAddress } from './addresses.ts';
import { GhError, gh, ghJson } from './gh.ts';
import { issueText, type Thread } from './issue-text.ts';
import type { Caller } from './remote-call.ts';
import { listRemotes, projectRepository } from './repositories.ts';

export type FetchedIssue = Omit<Issue, 'note'>;

export async function fetchIssue(caller: Caller, address: IssueAddress): Promise<FetchedIssue> {
  if (address.repository) await requireKnownHost(caller, address.repository.host);
  const repository = address.repository ?? (await projectRepository(caller));
  const { state, url, ...thread } = await viewIssue(caller, repository, address.number);
  if (/\/pull\/\d+$/.test(url)) {
    throw new UserError(`${url} is a pull request. --issue takes an issue: give its number, or the task as text.`);
  }
  if (state !== 'OPEN') throw new ClosedIssue(url);
  // An issue that was moved, or whose repository was renamed, answers under its new address.
  const now = readIssueAddress(url);
  return { repository: now.repository ?? repository, number: now.number, url, ...issueText(thread) };
}

async function viewIssue(
  caller: Caller,
  repository: RepositoryName,
  number: number,
): Promise<Thread & { state: string; url: string }> {
  const where = `--repo=${repository.host}/${fullName(repository)}`;
  try {
    return await ghJson(caller, ['issue', 'view', `${number}`, where, '--json=title,body,author,comments,state,url']);
  } catch (error) {
    if (!(error instanceof GhError)) throw error;
    const subject = `issue ${number} of ${fullName(repository)}`;
    throw new UserError(
      /could not resolve to/i.test(error.message)
        ? `There is no ${subject}, or your gh login may not see it. Check the number, and \`gh auth status\`.`
        : `Could not read ${subject}. ${error.message}`,
    );
  }
}

/** `gh` would send GH_ENTERPRISE_TOKEN to any host that a URL names. */
async function requireKnownHost(caller: Caller, host: string): Promise<void> {
  const remotes = await listRemotes(caller.cwd);
  const known = ['github.com', process.env.GH_HOST?.toLowerCase(), ...remotes.map(({ repository }) => repository.host)];
  if (known.includes(host)) return;
  const user = await gh(caller, ['config', 'get', `--host=${host}`, 'user']).catch((error: unknown) => {
    if (error instanceof GhError) return '';
    throw error;
  });
  if (user.trim() !== '') return;
  throw new UserError(
    `gh is not logged in to ${host}, and no remote of this project is there. If it is your GitHub server, run \`gh auth login --hostname ${host}\`, or set GH_HOST.`,
  );
}
