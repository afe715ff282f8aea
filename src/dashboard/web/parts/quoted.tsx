import type { JSX } from 'preact';
import { present } from '../../../views/layout/compose.ts';
import { spelledOut } from '../../../views/layout/document.ts';

/** Text from a task, an agent or a file. It can neither hide a character nor reorder the text around it. */
export function Quoted({ text, href }: { text: string; href?: string }): JSX.Element {
  const quoted = <bdi>{spelledOut(text)}</bdi>;
  return href === undefined ? quoted : <a href={href}>{quoted}</a>;
}

/** The same, for sentences, where what stands between backticks is a command or a name. */
export function Prose({ text }: { text: string }): JSX.Element {
  const pieces = spelledOut(text).split(/(?<!`)`([^`\n]+)`(?!`)/);
  return <bdi>{pieces.map((piece, index) => (index % 2 === 1 ? <code key={index}>{piece}</code> : piece))}</bdi>;
}

export type NoteText = string | false | null | undefined;

/** Lesser lines beneath something. Empty ones are left out. */
export function Notes({ notes }: { notes: readonly NoteText[] }): JSX.Element[] {
  return present(notes).map((note) => (
    <p class="note">
      <Prose text={note} />
    </p>
  ));
}

export function Verbatim({ text }: { text: string }): JSX.Element {
  return (
    <pre>
      <Quoted text={text} />
    </pre>
  );
}
