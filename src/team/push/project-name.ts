import { basename } from 'node:path';
import { LONGEST_PROJECT_NAME } from '../../config/team.ts';
import { gitIn, linesOf, unlessGitFails } from '../../project/git/command.ts';
import { oneLine } from '../../support/text.ts';

/** For a project that does not name itself: the same for everyone who has cloned it, where it has a remote. */
export async function defaultProjectName(root: string): Promise<string> {
  const asking = gitIn({ cwd: root })(['config', '--local', '--get-regexp', '^remote\\..*\\.url$']);
  const remotes = (await unlessGitFails(linesOf(asking))) ?? [];
  const remote = remotes.find((line) => line.startsWith('remote.origin.url ')) ?? remotes[0] ?? '';
  return oneLine(nameInRemote(remote.replace(/^\S+ /, '')) ?? basename(root), LONGEST_PROJECT_NAME) || 'unnamed';
}

/** "owner/name". Undefined for a remote that is a folder, whose path would tell of this machine. */
export function nameInRemote(url: string): string | undefined {
  if (/^(file:|[a-z]:[\\/]|[./~\\])/i.test(url)) return undefined;
  // Credentials end at the last "@", whatever they hold. A query may hold more.
  const hostAndPath = url.replace(/^.*@|^[\w+]+:\/\//, '').replace(/[?#].*/, '');
  const host = url.includes('://') ? /^[^/]+\// : /^[^/:]+:/;
  if (!host.test(hostAndPath)) return undefined;
  // Forges ignore case, so two clones of one repository may differ in it.
  const path = hostAndPath.replace(host, '').toLowerCase();
  // Azure DevOps puts "_git" between the two.
  const parts = path.split('/').filter((part) => part !== '' && part !== '_git');
  const name = parts.slice(-2).join('/');
  return name.replace(/\.git$/, '') || undefined;
}
