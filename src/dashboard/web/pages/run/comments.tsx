import type { JSX } from 'preact';
import { Card } from '../../parts/card.tsx';
import { Notes, Verbatim } from '../../parts/quoted.tsx';
import { type CommentedLine, commentsOn, isSameLine, setComment, writtenComments } from '../../state/comments.ts';
import { DiffLink } from './links.tsx';

/** What is typed is kept at once, so there is nothing to save. `leave` gives the focus back to the line. */
export function CommentBox(props: { route: string; line: CommentedLine; leave: () => void }): JSX.Element {
  const { route, line, leave } = props;
  const comment = commentsOn(route).find((one) => isSameLine(one, line))?.comment ?? '';
  const close = (remove: boolean): void => {
    leave();
    if (remove) setComment(route, line, null);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const isDone = event.key === 'Escape' || (event.key === 'Enter' && (event.ctrlKey || event.metaKey));
    if (isDone && !event.isComposing) close(comment.trim() === '');
  };
  return (
    <>
      <textarea
        aria-label={`Your comment on line ${line.line} of ${line.path}`}
        placeholder="What should change here?"
        value={comment}
        onInput={(event) => setComment(route, line, event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <p class="row note">
        <button type="button" class="small" onClick={() => close(comment.trim() === '')}>
          Done
        </button>
        Kept as you type. Esc goes back to the line.
        <button type="button" class="small" onClick={() => close(true)}>
          Remove
        </button>
      </p>
    </>
  );
}

export function Comments({ route }: { route: string }): JSX.Element | null {
  const comments = writtenComments(route);
  if (comments.length === 0) return null;
  return (
    <Card title={`Your comments (${comments.length})`} about="Kept in this browser until you send them">
      <ul class="comments stack">
        {comments.map((one) => (
          <li key={JSON.stringify([one.path, one.line, one.removed, one.text])}>
            <p class="row">
              <DiffLink to={one} of={one.of} />
              <button type="button" class="small" onClick={() => setComment(route, one, null)}>
                Remove
              </button>
            </p>
            <Verbatim text={one.text.trim()} />
            <Notes notes={[one.comment]} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
