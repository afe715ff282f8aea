// Where a run's pull request would go, and whether it could be opened. Asked before any spend, and changes nothing.
import { openChain } from '../chain/open.ts';
import type { Run } from '../chain/run.ts';
import type { ChainStore } from '../chain/store.ts';
import { gitIn, objectId, orNone, printedId } from '../project/git/command.ts';
import { findStartingPoint } from '../project/worktrees/starting-point.ts';
import {
  fullName,
  type Issue,
  isSameRepository,
  type PullRequestTarget,
  type RepositoryName,
} from '../protocol/github.ts';
import { branchOf, type StartingPoint, type WorktreeRequest } from '../protocol/worktree.ts';
import { UserError } from '../support/errors.ts';
import { count, hint, oneLine } from '../support/text.ts';
import { orMissing, rest, unlessRefused } from './remote/gh.ts';
import type { Listed } from './remote/pull-requests.ts';
import type { Caller } from './remote/remote-call.ts';
import { projectRepository, remotesOn } from './remote/repositories.ts';
import { fetchCommits, requirePushAccess } from './remote/transfer.ts';

type Base = Pick<PullRequestTarget, 'repository' | 'base'>;

interface Branch {
  name: string;
  commit: { sha: string };
}

/** `named` is from `--base`. `earlier` is that of a try that failed, and holds while GitHub has the branch. */
interface BaseWish {
  named?: string;
  earlier?: string;
}

interface About {
  owner: { login: string };
  default_branch: string;
  archived: boolean;
  private: boolean;
  /** For a fork, the first repository of its family. */
  source?: { id: number };
  id: number;
}

/** Where a run for `--base` starts: the latest commit of that branch on GitHub, which is fetched. */
export async function tipOfBase(root: string, base: string): Promise<string> {
  const caller = { cwd: root };
  const repository = await projectRepository(caller);
  const commit = objectId((await namedBranch(caller, repository, base)).commit.sha);
  await fetchCommits(caller, repository, [commit]);
  return commit;
}

export async function targetForNewRun(
  store: ChainStore,
  worktree: WorktreeRequest,
  base?: string,
): Promise<PullRequestTarget> {
  const start = await findStartingPoint(store.root, store.handoffDir, worktree);
  const target = await findTarget(store, start, { named: base });
  await checkSigning({ cwd: store.root }, target);
  return target;
}

/** A run's commits are never signed, since nobody may be there to unlock a key. A dry run's push meets no ruleset. */
async function checkSigning(caller: Caller, { repository, base, remoteOwner }: PullRequestTarget): Promise<void> {
  const sign = '`git rebase --force-rebase --gpg-sign`';
  if (isOwnedBy(repository, remoteOwner) && (await wantsSignatures(caller, repository, branchOf('next')))) {
    throw new UserError(
      `A ruleset of ${fullName(repository)} wants signed commits on new branches, and a run's are not signed. ` +
        `Use --worktree without --pr, sign its branch with ${sign}, and then run \`${hint('resume --pr')}\`.`,
    );
  }
  if (await wantsSignatures(caller, repository, base))
    process.stderr.write(
      `${oneLine(base)} takes only signed commits. Before you merge, sign the run's with ${sign}.\n`,
    );
}

/** A plan or a server that has no rulesets refuses the question. */
async function wantsSignatures(caller: Caller, repository: RepositoryName, branch: string): Promise<boolean> {
  const ask = <Answer>(path: string): Promise<Answer | null> => unlessRefused(rest(caller, repository, path));
  const rules = await ask<{ type: string; ruleset_id: number }[]>(`/rules/branches/${inPath(branch)}?per_page=100`);
  for (const { ruleset_id } of rules?.filter(({ type }) => type === 'required_signatures') ?? []) {
    const ruleset = await ask<{ current_user_can_bypass?: string }>(`/rulesets/${ruleset_id}`);
    if (!['always', 'exempt'].includes(ruleset?.current_user_can_bypass ?? '')) return true;
  }
  return false;
}

function isOwnedBy({ owner }: RepositoryName, login: string): boolean {
  return owner.toLowerCase() === login.toLowerCase();
}

export async function targetForRun(
  store: ChainStore,
  { id, worktree, pullRequest, undone }: Run,
  base?: string,
): Promise<PullRequestTarget> {
  if (undone) throw new UserError(`Run ${id} was undone, so there is nothing to propose.`);
  if (!worktree) {
    throw new UserError(
      `Run ${id} worked in your own tree, so it has no branch to push. Commit its edits yourself, or start again with --pr.`,
    );
  }
  // Until one is open the set-up is looked at afresh, since it may have been put right after a failure.
  if (!pullRequest?.opened) {
    const known = pullRequest ?? publishedSteps(store, worktree.from)[0]?.pullRequest;
    return findTarget(store, worktree, { named: base, earlier: known ? trunkOf(known.target) : undefined });
  }
  if (base === undefined || base === pullRequest.target.base) return pullRequest.target;
  throw new UserError(`${pullRequest.opened.url} is open already. Change its base on GitHub, and leave out --base.`);
}

async function findTarget(
  store: ChainStore,
  { from: start, uncommitted }: StartingPoint,
  { named, earlier }: BaseWish,
): Promise<PullRequestTarget> {
  if (uncommitted.included) {
    throw new UserError(
      `With --include-uncommitted the run's branch holds ${count(uncommitted.files, 'uncommitted file')} of yours, which --pr would publish. ` +
        'Leave out one of the two flags. You can read the branch, and push it yourself.',
    );
  }
  const caller = { cwd: store.root };
  const repository = await projectRepository(caller);
  const about = await rest<About>(caller, repository, '');
  if (about.archived) throw new UserError(`${fullName(repository)} is archived, so it takes no pull requests.`);
  const base =
    named === undefined
      ? ((await branchOnGitHub(caller, repository, start.branch, earlier)) ?? about.default_branch)
      : (await namedBranch(caller, repository, named)).name;
  if (!start.after) await requireOnBase(caller, { repository, base }, start.commit);
  const pushTo = await pushRemote(caller, { repository, about }, start.branch);
  await requirePushAccess(caller, pushTo.remote, start.commit);
  const target = { repository, base, ...pushTo };
  return start.after ? stackedTarget(store, target, start) : target;
}

type StepStart = Pick<StartingPoint['from'], 'commit' | 'after'>;

function trunkOf({ stack, base }: PullRequestTarget): string {
  return stack?.trunk ?? base;
}

function publishedSteps(store: ChainStore, { after = [] }: StepStart): Run[] {
  const chains = after.map(({ run }) => openChain(store, run));
  return chains.flatMap((chain) => (chain.kind === 'run' && chain.run.pullRequest?.opened ? chain.run : []));
}

/**
 * A step goes to the branch of the one open pull request that has all the earlier work. Where there is no such one, or
 * it is in a fork, it goes to the trunk: a pull request to a made-up branch could be merged, and reach nobody.
 */
export async function stackedTarget(
  store: ChainStore,
  target: PullRequestTarget,
  start: StepStart,
  signal?: AbortSignal,
): Promise<PullRequestTarget> {
  const caller = { cwd: store.root, signal };
  const { repository, remote, remoteOwner } = target;
  const stack = { trunk: trunkOf(target), open: [] as number[], merged: [] as number[] };
  const open: Run[] = [];
  const published: string[] = [];
  for (const run of publishedSteps(store, start)) {
    const { opened, pushed } = run.pullRequest ?? {};
    const { number, state, merged_at } = await rest<Listed>(caller, repository, `/pulls/${opened?.number}`);
    if (!pushed || (state === 'closed' && !merged_at)) continue;
    published.push(objectId(pushed.commit), `refs/remotes/${remote}/${pushed.branch}`);
    stack[merged_at ? 'merged' : 'open'].push(number);
    if (!merged_at) open.push(run);
  }
  await requirePublished(caller, { repository, base: stack.trunk }, start, published);
  const isBelow = ({ id }: Run): boolean => open.some((one) => one.worktree?.from.after?.some(({ run }) => run === id));
  const [top, other] = open.filter((run) => !isBelow(run));
  const isStackable = other === undefined && isOwnedBy(repository, remoteOwner);
  return { ...target, base: (isStackable && top?.pullRequest?.pushed?.branch) || stack.trunk, stack };
}

/** Each commit under a step, but for the merges that join steps, must be in a pull request already or on the trunk. */
async function requirePublished(
  caller: Caller,
  trunk: Base,
  start: StepStart,
  published: readonly string[],
): Promise<void> {
  const walk = ['rev-list', '--ignore-missing', '--no-merges', '--max-count=1', objectId(start.commit), '--not'];
  const commit = await printedId(gitIn({ cwd: caller.cwd })([...walk, ...published, '--']));
  if (commit === '') return;
  if (await isOnBase(caller, trunk, commit)) return requirePublished(caller, trunk, start, [...published, commit]);
  const step = start.after?.find((one) => one.commit === commit);
  throw new UserError(
    `It is built on commit ${commit.slice(0, 7)}${step ? ` of the step ${step.key}` : ''}, which is neither in an open pull request nor on ${trunk.base}. ` +
      `Its own pull request would publish that too. First ${step ? `reopen that step's, or run \`${hint(`resume ${step.run} --pr`)}\`` : 'push it'}.`,
  );
}

async function branchOnGitHub(
  caller: Caller,
  repository: RepositoryName,
  local: string | null,
  earlier: string | undefined,
): Promise<string | null> {
  const tracked = local && (await setting(caller, `branch.${local}.merge`))?.replace(/^refs\/heads\//, '');
  for (const name of new Set([earlier, local, tracked])) {
    const found = name && (await findBranch(caller, repository, name));
    if (found) return found.name;
  }
  return null;
}

async function namedBranch(caller: Caller, repository: RepositoryName, name: string): Promise<Branch> {
  const found = name.trim() !== '' && (await findBranch(caller, repository, name));
  if (found) return found;
  throw new UserError(
    `--base: ${fullName(repository)} has no branch "${oneLine(name, 100)}". Give its name on GitHub, with no remote before it, or push it first.`,
  );
}

function findBranch(caller: Caller, repository: RepositoryName, name: string): Promise<Branch | null> {
  return orMissing(rest<Branch>(caller, repository, `/branches/${inPath(name)}`));
}

/** GitHub is asked, because the last fetch may be old. */
async function isOnBase(caller: Caller, { repository, base }: Base, commit: string): Promise<boolean> {
  const path = `/compare/${inPath(base)}...${commit}`;
  const compared = await orMissing(rest<{ ahead_by: number }>(caller, repository, path));
  return compared?.ahead_by === 0;
}

/** A push takes a commit's whole history along. */
export async function requireOnBase(caller: Caller, { repository, base }: Base, commit: string): Promise<void> {
  if (await isOnBase(caller, { repository, base }, commit)) return;
  throw new UserError(
    `The run starts from commit ${commit.slice(0, 7)}, which ${base} of ${fullName(repository)} does not have, so the pull request would publish your own commits too. ` +
      'Push them first, or start from a commit that is there, or use --worktree without --pr.',
  );
}

/** A pull request has the issue's title, and all that agents wrote about it. */
export async function refusePrivateIssue(
  caller: Caller,
  { repository }: PullRequestTarget,
  issue: Issue | null | undefined,
): Promise<void> {
  if (!issue || isSameRepository(issue.repository, repository)) return;
  if ((await rest<About>(caller, repository, '')).private) return;
  if ((await orMissing(rest<About>(caller, issue.repository, '')))?.private === false) return;
  throw new UserError(
    `${issue.url} is private and ${fullName(repository)} is public, so a pull request would publish what the issue says. Use --worktree without --pr, or give the task in your own words.`,
  );
}

/** The first, in git's own order of preference, that is the repository or a fork of it. */
async function pushRemote(
  caller: Caller,
  { repository, about }: { repository: RepositoryName; about: About },
  branch: string | null,
): Promise<Pick<PullRequestTarget, 'remote' | 'remoteOwner'>> {
  const remotes = await remotesOn(caller, repository.host);
  const preferred = [
    branch && (await setting(caller, `branch.${branch}.pushRemote`)),
    await setting(caller, 'remote.pushDefault'),
    'origin',
  ].flatMap((name) => remotes.filter((remote) => remote.name === name));
  const family = ({ source, id }: About): number => source?.id ?? id;

  for (const { name, repository: named } of new Set([...preferred, ...remotes])) {
    const found = isSameRepository(named, repository) ? about : await orMissing(rest<About>(caller, named, ''));
    if (found && family(found) === family(about)) return { remote: name, remoteOwner: found.owner.login };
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
