import { rest } from './gh.ts';
import { AUTHORED, type Authored, type PullAddress, queryPullList } from './pull-query.ts';
import type { Caller } from './remote-call.ts';

type Comment = Authored & { fullDatabaseId: string };

/** Posts a comment, or replaces the one that this login posted under the same key. Anyone can copy a key. */
export async function keepComment(caller: Caller, address: PullAddress, key: string, text: string): Promise<void> {
  const mark = `<!-- neuralrelay ${key} -->\n`;
  const all = await queryPullList<Comment>(caller, address, 'comments', `fullDatabaseId ${AUTHORED}`);
  const own = all.find(({ viewerDidAuthor, body }) => viewerDidAuthor && body.startsWith(mark.trim()));
  const path = own ? `/issues/comments/${own.fullDatabaseId}` : `/issues/${address.number}/comments`;
  await rest(caller, address.repository, path, { method: own ? 'PATCH' : 'POST', body: { body: mark + text } });
}
