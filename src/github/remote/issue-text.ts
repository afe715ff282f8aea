// Which of an issue's words the agents get.
import { count, oneLine } from '../../support/text.ts';
import { visibleMarkdown, withoutInvisible } from './visible-text.ts';

/** As `gh issue view --json` prints it. A deleted account has no login. */
interface Post {
  author: { login?: string } | null;
  body: string;
}

interface Comment extends Post {
  authorAssociation: string;
  isMinimized: boolean;
}

export interface Thread extends Post {
  title: string;
  comments: Comment[];
}

const INSIDERS = ['OWNER', 'MEMBER', 'COLLABORATOR'];
/** Every stage pays to read them. */
const MOST_COMMENT_CHARACTERS = 32_000;

/** Whether it is by one of the project's own people, or by the user. */
export function isInsider(post: { authorAssociation: string; viewerDidAuthor?: boolean }): boolean {
  return INSIDERS.includes(post.authorAssociation) || post.viewerDidAuthor === true;
}

export function issueText(thread: Thread): { title: string; text: string; leftOut: string[] } {
  const byAuthor = ({ author }: Comment): boolean => Boolean(author?.login) && author?.login === thread.author?.login;
  const trusted = thread.comments.filter((comment) => isInsider(comment) || byAuthor(comment));
  const shown = trusted.filter(({ isMinimized }) => !isMinimized);
  const kept = latestThatFit(shown);

  const title = oneLine(withoutInvisible(thread.title));
  const [description = '', ...remarks] = [thread, ...kept].map(({ body }) => visibleMarkdown(body));
  const comments = kept.map(({ author }, at) => remarks[at] && `Comment by ${author?.login}:\n${remarks[at]}`);

  const letters = (texts: string[]): number => texts.join('').replace(/[ \t\r\n]/g, '').length;
  const hidden =
    letters([thread.title, thread.body, ...kept.map(({ body }) => body)]) - letters([title, description, ...remarks]);
  const omitted = (amount: number, singular: string, why: string): string[] =>
    amount > 0 ? [`${count(amount, singular)} ${why}`] : [];
  return {
    title,
    text: [title, description, ...comments].filter(Boolean).join('\n\n'),
    leftOut: [
      ...omitted(hidden, 'character', 'that GitHub does not show'),
      ...omitted(thread.comments.length - trusted.length, 'comment', 'from outside the project'),
      ...omitted(trusted.length - shown.length, 'comment', 'hidden on GitHub'),
      ...omitted(shown.length - kept.length, 'earlier comment', 'over the size limit'),
    ],
  };
}

function latestThatFit(comments: Comment[]): Comment[] {
  let room = MOST_COMMENT_CHARACTERS;
  const lastLeftOut = comments.findLastIndex(({ body }) => {
    room -= body.length;
    return room < 0;
  });
  return comments.slice(lastLeftOut + 1);
}
