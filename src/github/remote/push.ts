import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { type Caller, remoteGit } from './remote-call.ts';

/** One ref and nothing else, whatever the user's config would have go along. */
const ONLY_THIS = ['--porcelain', '--no-follow-tags', '--recurse-submodules=no'];
/** The last two are a race for the name, lost on the server. */
const TAKEN = /^!\t.*(\[rejected\]|reference already exists|failed to update ref)/m;

export interface BranchPush {
  remote: string;
  commit: string;
  branch: string;
}

/** Never forced. `taken` where the remote's branch has commits that this one lacks. */
export async function pushCommit(caller: Caller, push: BranchPush): Promise<'pushed' | 'taken'> {
  // The user's pre-push hook runs, since that is where Git LFS uploads and where secrets are scanned for.
  const refusal = await tryPush(caller, push, []);
  if (refusal === null) return 'pushed';
  if (TAKEN.test(refusal)) return 'taken';
  throw new UserError(`The push to ${push.remote} failed: ${oneLine(refusal, 600)}`);
}

/** The server checks the login and its right to write before a dry run ends. Nothing is sent. */
export async function requirePushAccess(caller: Caller, remote: string, commit: string): Promise<void> {
  const branch = `neuralrelay/${commit}`;
  const refusal = await tryPush(caller, { remote, commit, branch }, ['--dry-run', '--no-verify']);
  if (refusal === null) return;
  throw new UserError(
    `--pr cannot push to the remote ${remote}: ${oneLine(refusal, 600)}\n` +
      'If git has no login, run `gh auth setup-git`. If you may not write there, add your fork as a remote, and run `git config remote.pushDefault NAME`.',
  );
}

function tryPush(caller: Caller, { remote, commit, branch }: BranchPush, flags: string[]): Promise<string | null> {
  return remoteGit(caller, ['push', ...ONLY_THIS, ...flags, '--', remote, `${commit}:refs/heads/${branch}`]);
}
