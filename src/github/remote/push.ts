import { withoutCallerVariables } from '../../project/git/command.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { type Caller, remoteCall } from './remote-call.ts';

const TIMEOUT_MS = 10 * 60_000;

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

/** Null if it went through, and otherwise what git said. */
async function tryPush({ cwd, signal }: Caller, push: BranchPush, flags: string[]): Promise<string | null> {
  const args = ['push', ...ONLY_THIS, ...flags, '--', push.remote, `${push.commit}:refs/heads/${push.branch}`];
  const env = { ...withoutCallerVariables(process.env), GIT_TERMINAL_PROMPT: '0', LC_MESSAGES: 'C', LANGUAGE: 'en' };
  const { code, stdout, stderr } = await remoteCall({ command: 'git', args, cwd, env }, TIMEOUT_MS, signal);
  if (code === 0) return null;
  const said = `${stderr}\n${stdout}`.replace(/^(To .*|Done|hint:.*)$/gm, '');
  // A remote's address may have a token in it, and this text goes in the journal.
  return said.replace(/\/\/[^\s/@]+@/g, '//');
}
