// The reader's comments on a run's lines. They stay in this browser until they are sent or removed.
import { signal } from '@preact/signals';
import { orUndefined } from '../../../support/errors.ts';
import { isRecord, listOf } from '../../../support/loose.ts';

export interface CommentedLine {
  path: string;
  /** Counted in the file after the change; or before it, for a line that is `removed`. */
  line: number;
  removed: boolean;
  /** The line itself, which still tells where it is when the numbers have moved. */
  text: string;
  /** The stage or cycle whose diff it was in. Null for the whole change. */
  of: string | null;
  /** The version of the file in which `line` was counted. */
  blob?: string;
}

export interface LineComment extends CommentedLine {
  comment: string;
}

const PREFIX = 'neuralrelay-comments:';

/** By the run's route. It is all there is where a browser blocks site data. */
const written = signal<Record<string, LineComment[]>>({});
addEventListener('storage', ({ key }) => {
  if (key?.startsWith(PREFIX)) written.value = {};
});

/** In the order in which they were begun. One that has just been begun is empty. */
export function commentsOn(route: string): LineComment[] {
  const stored = (): unknown[] => listOf(orUndefined(() => JSON.parse(localStorage.getItem(PREFIX + route) ?? '')));
  return written.value[route] ?? stored().filter(isComment);
}

export function writtenComments(route: string): LineComment[] {
  return commentsOn(route).filter(({ comment }) => comment.trim() !== '');
}

/** One that has been edited since it was sent stays. */
export function forgetComments(route: string, sent: readonly LineComment[]): void {
  for (const one of commentsOn(route))
    if (sent.some((other) => isSameLine(one, other) && one.comment === other.comment)) setComment(route, one, null);
}

function isComment(one: unknown): one is LineComment {
  return isRecord(one) && [one.path, one.text, one.comment].every((field) => typeof field === 'string');
}

export function isSameLine(a: CommentedLine, b: CommentedLine): boolean {
  return a.path === b.path && a.line === b.line && a.removed === b.removed && a.text === b.text;
}

/** A line has one comment. Null removes it. */
export function setComment(route: string, line: CommentedLine, comment: string | null): void {
  const before = commentsOn(route);
  const all = before.some((one) => isSameLine(one, line)) ? before : [...before, { ...line, comment: '' }];
  const after = all.flatMap((one) => (isSameLine(one, line) ? (comment === null ? [] : { ...one, comment }) : one));
  written.value = { ...written.value, [route]: after };
  const kept = after.filter((one) => one.comment.trim() !== '');
  const key = PREFIX + route;
  orUndefined(() => (kept.length > 0 ? localStorage.setItem(key, JSON.stringify(kept)) : localStorage.removeItem(key)));
}
