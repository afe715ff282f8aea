// Pushing a finished run's branch, and opening or updating its pull request. All of it can be done twice.
import { isFinished } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { appendEvent, type ChainStore, chainFolder, loadRun } from '../chain/store.ts';
import { withRun } from '../engine/locks.ts';
import { secretsOnBranch } from '../engine/worktree/secrets.ts';
import { objectId } from '../project/git/command.ts';
import { placesText } from '../project/secrets/added.ts';
import { commitAt } from '../project/worktrees/linked.ts';
import { isOutstanding, type PullRequest, type PullRequestTarget, pendingPullRequest } from '../protocol/github.ts';
import { branchOf } from '../protocol/worktree.ts';
import { errorMessage, UserError } from '../support/errors.ts';
import { pullRequestWording, stackLine } from './pull-request-text.ts';
import { propose, stillOpen } from './remote/pull-requests.ts';
import type { Caller } from './remote/remote-call.ts';
import { pushCommit } from './remote/transfer.ts';
import { refusePrivateIssue, requireOnBase, stackedTarget } from './target.ts';

interface Publishing {
  store: ChainStore;
  signal: AbortSignal;
}

/** The commits after `since`, up to `commit`. */
interface Outgoing {
  commit: string;
  since: string;
  remote: string;
}

/** Does nothing unless the user has asked for a pull request: now, with `asked`, or earlier in the journal. */
export async function publishRun(halted: Run, asked: PullRequestTarget | undefined, options: Publishing): Promise<Run> {
  if (!asked && !isOwed(halted)) return halted;
  const folder = chainFolder(options.store, halted.id);
  return withRun(options.store, halted.id, async (origin) => {
    let { run } = loadRun(folder);
    const pending = pendingPullRequest(run.pullRequest, asked);
    if (pending === null || run.status === 'running') return run;
    const record = (change: Partial<PullRequest>): void => {
      const pullRequest = { ...pending, ...run.pullRequest, ...change };
      run = appendEvent(folder, { type: 'pull_request_changed', pullRequest });
    };
    record(pending);
    if (!isOwed(run)) return run;
    try {
      // Its branch may have been deleted, and the commit collected.
      if (run.worktree?.commit) await origin.restoreCommit(run.worktree.commit);
      await deliver(run, pending, { ...options, record });
    } catch (error) {
      record({ status: 'failed', error: errorMessage(error) });
    }
    return run;
  });
}

function isOwed({ status, undone, pullRequest }: Run): boolean {
  return isFinished(status) && !undone && isOutstanding(pullRequest);
}

async function deliver(
  run: Run,
  { target: aimed, pushed, opened }: PullRequest,
  { store, signal, record }: Publishing & { record: (change: Partial<PullRequest>) => void },
): Promise<void> {
  const { worktree } = run;
  if (!worktree?.commit) return record({ status: 'no_change' });
  const caller = { cwd: store.root, signal };
  const { from } = worktree;
  // An earlier step may have been merged while this one was at work.
  const target = from.after && !opened ? await stackedTarget(store, aimed, from, signal) : aimed;
  await refusePrivateIssue(caller, target, run.issue);
  const listed = opened ? await stillOpen(caller, target, opened.number) : undefined;
  // Once more, since the user may have committed between the first look and the start of the run.
  if (!pushed && !from.after) await requireOnBase(caller, target, worktree.firstCommit);

  const commit = (await commitAt(store.root, `refs/heads/${worktree.branch}`)) ?? worktree.commit;
  const outgoing = { commit, remote: target.remote, since: pushed?.commit ?? worktree.firstCommit };
  await refuseSecrets(run, store.root, outgoing);
  // With nothing new to push, it does not matter that people have added to the pull request.
  const isThere = opened && pushed?.commit === commit;
  const branch = isThere ? pushed.branch : await pushBranch(caller, outgoing, worktree.branch, pushed?.branch);
  record({ target, pushed: { branch, commit } });

  const description = await pullRequestWording(run, store, target.repository, stackLine(target));
  const result = await propose(caller, target, { ...description, branch }, { listed, approved: opened?.approved });
  record({ status: 'published', opened: result });
}

/** What the remote has already is not looked at, so a user who has pushed the branch by hand is not stopped again. */
async function refuseSecrets(run: Run, root: string, { commit, remote, since }: Outgoing): Promise<void> {
  // A step may start from a merge that the user made, which the remote lacks.
  const steps = run.worktree?.from.after?.map((step) => step.commit);
  const known = steps && since === run.worktree?.firstCommit ? steps : [since];
  const range = [objectId(commit), '--not', ...known.map(objectId), `--remotes=${remote}`];
  const found = await secretsOnBranch(run, root, range);
  if (found.length === 0) return;
  const branch = branchOf(run.id);
  const ifMadeUp = found.some(({ live }) => live)
    ? ''
    : ` If it is made up, \`git push ${remote} ${branch}\` yourself.`;
  throw new UserError(
    `Nothing was pushed, since a commit of ${branch} adds what looks like a secret: ${placesText(found)}. ` +
      `A later commit cannot take it back. On that branch, run \`git reset --soft ${since.slice(0, 12)}\`, take it out, and \`git commit --all\`.${ifMadeUp}`,
  );
}

/** Returns the branch's name on the remote, which is `known` once it has been pushed. */
async function pushBranch(
  caller: Caller,
  { commit, remote, since }: Outgoing,
  local: string,
  known: string | undefined,
): Promise<string> {
  // An id is a time, so a run on another machine may have the same.
  for (const branch of known ? [known] : [local, `${local}-${commit.slice(0, 7)}`]) {
    const outcome = await pushCommit(caller, remote, commit, branch);
    if (outcome === 'pushed') return branch;
    if (outcome === 'unsigned') {
      throw new UserError(
        `${remote} takes only commits with a signature that it can verify. On ${local}, run \`git rebase --force-rebase --gpg-sign ${since.slice(0, 12)}\`.`,
      );
    }
  }
  throw new UserError(
    known
      ? `${known} on ${remote} has commits that the run lacks, and nothing is ever pushed by force. Merge them into your ${local} first.`
      : `${remote} has another ${local} already, and nothing is ever pushed by force.`,
  );
}
