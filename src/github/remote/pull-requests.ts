import type { OpenedPullRequest, PullRequestTarget } from '../../protocol/github.ts';
import { UserError } from '../../support/errors.ts';
import { GhError, gh, rest } from './gh.ts';
import type { Caller } from './remote-call.ts';

/** As GitHub has it. */
export interface Listed {
  number: number;
  node_id: string;
  html_url: string;
  title: string;
  draft: boolean;
  state: 'open' | 'closed';
  merged_at: string | null;
}

export interface Description {
  title: string;
  body: string;
  /** Anything else is a draft. */
  approved: boolean;
}

/** Stands in for the draft state in a repository that has none. */
const DRAFT_MARK = '[Draft] ';

export async function findPullRequest(
  caller: Caller,
  { repository, remoteOwner }: PullRequestTarget,
  branch: string,
): Promise<Listed | undefined> {
  const head = encodeURIComponent(`${remoteOwner}:${branch}`);
  return (await rest<Listed[]>(caller, repository, `/pulls?state=open&head=${head}`))[0];
}

/** Refuses one that is merged or closed: a push to its branch would reach no one. */
export async function stillOpen(caller: Caller, { repository }: PullRequestTarget, number: number): Promise<Listed> {
  const listed = await rest<Listed>(caller, repository, `/pulls/${number}`);
  if (listed.state === 'open') return listed;
  throw new UserError(
    listed.merged_at
      ? `${listed.html_url} is merged, so nothing more was pushed. Start a new run for further work.`
      : `${listed.html_url} is closed, so nothing more was pushed. Reopen it first.`,
  );
}

export async function openPullRequest(
  caller: Caller,
  { repository, base, remoteOwner }: PullRequestTarget,
  branch: string,
  { title, body, approved }: Description,
): Promise<OpenedPullRequest> {
  const open = (fields: { title: string; draft: boolean }): Promise<Listed> =>
    rest(caller, repository, '/pulls', {
      method: 'POST',
      body: { ...fields, body, base, head: `${remoteOwner}:${branch}` },
    });
  const listed = await open({ title, draft: !approved }).catch((error: unknown) => {
    if (!refusesDrafts(error)) throw error;
    return open({ title: DRAFT_MARK + title, draft: false });
  });
  return { number: listed.number, url: listed.html_url, draft: listed.draft, approved };
}

/** Replaces the body. The title stays as people left it, and so does the draft state while the run's is unchanged. */
export async function updatePullRequest(
  caller: Caller,
  target: PullRequestTarget,
  { listed, wasApproved }: { listed: Listed; wasApproved: boolean | undefined },
  { body, approved }: Description,
): Promise<OpenedPullRequest> {
  const { title, draft } = approved === wasApproved ? listed : await markAs(caller, target, listed, approved);
  await rest(caller, target.repository, `/pulls/${listed.number}`, { method: 'PATCH', body: { title, body } });
  return { number: listed.number, url: listed.html_url, draft, approved };
}

/** Returns the title that goes with the new state. Only GraphQL can change the state itself. */
async function markAs(
  caller: Caller,
  { repository }: PullRequestTarget,
  listed: Listed,
  approved: boolean,
): Promise<Pick<Listed, 'title' | 'draft'>> {
  const title = listed.title.startsWith(DRAFT_MARK) ? listed.title.slice(DRAFT_MARK.length) : listed.title;
  const draft = !approved;
  if (listed.draft === draft) return { title, draft };
  const mutation = approved ? 'markPullRequestReadyForReview' : 'convertPullRequestToDraft';
  const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
  try {
    const request = JSON.stringify({ query, variables: { id: listed.node_id } });
    await gh(caller, ['api', `--hostname=${repository.host}`, 'graphql', '--input=-'], request);
    return { title, draft };
  } catch (error) {
    if (!refusesDrafts(error)) throw error;
    return { title: DRAFT_MARK + title, draft: false };
  }
}

function refusesDrafts(error: unknown): boolean {
  return error instanceof GhError && /draft.* not supported/i.test(error.message);
}
