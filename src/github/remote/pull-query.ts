// Asking GitHub about one pull request.
import { fullName, type RepositoryName } from '../../protocol/github.ts';
import { UserError } from '../../support/errors.ts';
import { apiArgs, gh, reading } from './gh.ts';
import type { Caller } from './remote-call.ts';

export interface PullAddress {
  repository: RepositoryName;
  number: number;
}

/** Who wrote a pull request, a review or a comment. A deleted account has no login. */
export interface Authored {
  author: { login: string } | null;
  authorAssociation: string;
  viewerDidAuthor: boolean;
  body: string;
}

export const AUTHORED = 'author { login } authorAssociation viewerDidAuthor body';

/** The pull request, with these GraphQL fields. */
export async function queryPull<Pull>(caller: Caller, address: PullAddress, fields: string): Promise<Pull> {
  const [pull] = await ask<Pull>(caller, address, fields, '.data.repository.pullRequest');
  if (pull === undefined) throw new UserError(`GitHub gave no answer about pull request ${address.number}.`);
  return pull;
}

/** All pages of one list. `around` places it among the pull request's fields, and `list` is its name there. */
export function queryPullList<Item>(
  caller: Caller,
  address: PullAddress,
  list: string,
  fields: string,
  around = (selection: string): string => selection,
): Promise<Item[]> {
  const selection = `listed: ${list}(first: 100, after: $endCursor) { pageInfo { hasNextPage endCursor } nodes { ${fields} } }`;
  return ask(caller, address, around(selection), '.. | .listed? // empty | .nodes[]');
}

/** `picked` is a filter of jq's. */
async function ask<Item>(caller: Caller, address: PullAddress, fields: string, picked: string): Promise<Item[]> {
  const { repository, number } = address;
  const isPaged = fields.includes('$endCursor');
  const variables = `$owner: String!, $name: String!, $number: Int!${isPaged ? ', $endCursor: String' : ''}`;
  const query = `query(${variables}) { repository(owner: $owner, name: $name) { pullRequest(number: $number) { ${fields} } } }`;
  const texts = Object.entries({ query, owner: repository.owner, name: repository.name });
  const values = [...texts.map(([name, text]) => `--raw-field=${name}=${text}`), `--field=number=${number}`];
  const args = [...apiArgs(repository, 'graphql'), ...values, `--paginate=${isPaged}`, `--jq=${picked}`];
  const lines = await reading(`pull request ${number} of ${fullName(repository)}`, gh(caller, args));
  return lines.split('\n').flatMap((line) => (line ? [JSON.parse(line) as Item] : []));
}
