// Fetching and pushing, with the user's own git and its login.
import { withoutCallerVariables } from '../../project/git/command.ts';
import { commitAt } from '../../project/worktrees/linked.ts';
import { fullName, isSameRepository, type RepositoryName } from '../../protocol/github.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { type Caller, remoteCall } from './remote-call.ts';
import { remotesOn } from './repositories.ts';

const TIMEOUT_MS = 10 * 60_000;

// Objects or one ref, and nothing else, whatever the user's config would have go along.
const FETCH = ['fetch', '--quiet', '--refmap=', '--no-write-fetch-head', '--no-tags', '--no-prune', '--no-auto-gc'];
const PUSH = ['push', '--porcelain', '--no-follow-tags'];

/** The last two are a race for the name, lost on the server. */
const TAKEN = /^!\t.*(\[rejected\]|reference already exists|failed to update ref)/m;
const HTTPS_LOGIN = 'If git has no login, run `gh auth setup-git`.';
/** It is started with no terminal, so it asks nothing, even where the user's own `git push` would. */
const SSH_FAULTS: [RegExp, string][] = [
  [/Permission denied \(.*publickey/, 'ssh cannot ask for a passphrase here. Load your key with `ssh-add`.'],
  [/Host key verification failed/, 'ssh cannot ask you to trust the host here. Run `git fetch` yourself once.'],
];

/** By id, so that what arrives is what was looked at, whatever has been pushed since. */
export async function fetchCommits(caller: Caller, repository: RepositoryName, commits: string[]): Promise<void> {
  const remote = (await remotesOn(caller, repository.host)).find((one) => isSameRepository(one.repository, repository));
  if (remote === undefined) {
    throw new UserError(
      `No git remote here is ${fullName(repository)}. Go to a clone of it, or if this is a fork, run \`git remote add upstream https://${repository.host}/${fullName(repository)}\`.`,
    );
  }
  const present = await Promise.all(commits.map((commit) => commitAt(caller.cwd, commit)));
  if (!present.includes(null)) return;
  const refusal = await transfer(caller, FETCH, remote.name, commits);
  if (refusal !== null) throw failure(`Could not fetch from ${remote.name}`, refusal, HTTPS_LOGIN);
}

/** Never forced. `taken` where the remote's branch has commits that this one lacks. */
export async function pushCommit(
  caller: Caller,
  remote: string,
  commit: string,
  branch: string,
): Promise<'pushed' | 'taken' | 'unsigned'> {
  // The user's pre-push hook runs, since that is where Git LFS uploads and where secrets are scanned for.
  const refusal = await transfer(caller, PUSH, remote, [`${commit}:refs/heads/${branch}`]);
  if (refusal === null) return 'pushed';
  if (TAKEN.test(refusal)) return 'taken';
  if (refusal.includes('must have verified signatures')) return 'unsigned';
  throw failure(`The push to ${remote} failed`, refusal);
}

/** The server checks the login and its right to write before a dry run ends. Nothing is sent. */
export async function requirePushAccess(caller: Caller, remote: string, commit: string): Promise<void> {
  const dryRun = [...PUSH, '--dry-run', '--no-verify'];
  const refusal = await transfer(caller, dryRun, remote, [`${commit}:refs/heads/neuralrelay/${commit}`]);
  const advice = `${HTTPS_LOGIN} If you may not write there, add your fork as a remote, and run \`git config remote.pushDefault NAME\`.`;
  if (refusal !== null) throw failure(`--pr cannot push to the remote ${remote}`, refusal, advice);
}

function failure(what: string, refusal: string, usualAdvice = ''): UserError {
  const advice = SSH_FAULTS.find(([sign]) => sign.test(refusal))?.[1] ?? usualAdvice;
  return new UserError(`${what}: ${oneLine(refusal, 600)}\n${advice}`.trim());
}

/** Null if it went through, and otherwise what git said. */
async function transfer(caller: Caller, command: string[], remote: string, refs: string[]): Promise<string | null> {
  const args = [...command, '--recurse-submodules=no', '--', remote, ...refs];
  const env = { ...withoutCallerVariables(process.env), GIT_TERMINAL_PROMPT: '0', LC_MESSAGES: 'C', LANGUAGE: 'en' };
  const { code, stdout, stderr } = await remoteCall(caller, { command: 'git', args, env }, TIMEOUT_MS);
  if (code === 0) return null;
  const said = `${stderr}\n${stdout}`.replace(/^(To .*|Done|hint:.*)$/gm, '');
  // A remote's address may have a token in it, and this text goes in the journal.
  return said.replace(/\/\/[^\s/@]+@/g, '//');
}
