import type { OpenedPullRequest, PullRequestTarget, RepositoryName } from '../../protocol/github.ts';
import { orNull, UserError } from '../../support/errors.ts';
import { apiArgs, GhError, gh, rest } from './gh.ts';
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

type Shown = Pick<Listed, 'title' | 'draft'>;

export interface Description {
  title: string;
  body: string;
  /** Anything else is a draft. */
  approved: boolean;
}

/** Stands in for the draft state in a repository that has none. */
const DRAFT_MARK = '[Draft] ';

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

/** Opens the branch's pull request, or replaces the body of the one that is open. `last` is how that was left. */
export async function propose(
  caller: Caller,
  { repository, base, remoteOwner }: PullRequestTarget,
  { title, body, approved, branch }: Description & { branch: string },
  last: { listed?: Listed; approved?: boolean },
): Promise<OpenedPullRequest> {
  const head = `${remoteOwner}:${branch}`;
  const open = (shown: Shown): Promise<Listed> =>
    rest(caller, repository, '/pulls', { method: 'POST', body: { ...shown, body, base, head } });
  const update = async (known: Listed): Promise<Listed> => {
    // The title stays as people left it, and so does the draft state while the run's is unchanged.
    const shown = approved === last.approved ? known : await markAs(caller, repository, known, !approved);
    await rest(caller, repository, `/pulls/${known.number}`, { method: 'PATCH', body: { title: shown.title, body } });
    return { ...known, ...shown };
  };
  // An earlier try may have opened one, and been cut off before it heard so.
  const [found] = last.listed
    ? [last.listed]
    : await rest<Listed[]>(caller, repository, `/pulls?state=open&head=${encodeURIComponent(head)}`);
  const listed = found
    ? await update(found)
    : ((await orNull(open({ title, draft: !approved }), refusesDrafts)) ?? (await open(markedInTitle(title))));
  return { number: listed.number, url: listed.html_url, draft: listed.draft, approved };
}

/** Returns the title that goes with the new state. Only GraphQL can change the state itself. */
async function markAs(caller: Caller, repository: RepositoryName, listed: Listed, draft: boolean): Promise<Shown> {
  const title = listed.title.startsWith(DRAFT_MARK) ? listed.title.slice(DRAFT_MARK.length) : listed.title;
  if (listed.draft === draft) return { title, draft };
  const mutation = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
  const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
  const request = JSON.stringify({ query, variables: { id: listed.node_id } });
  const answer = await orNull(gh(caller, [...apiArgs(repository, 'graphql'), '--input=-'], request), refusesDrafts);
  return answer === null ? markedInTitle(title) : { title, draft };
}

function markedInTitle(title: string): Shown {
  return { title: DRAFT_MARK + title, draft: false };
}

function refusesDrafts(error: unknown): boolean {
  return error instanceof GhError && /draft.* not supported/i.test(error.message);
}
