import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Quoted } from './quoted.tsx';

export interface CardProps {
  title: ComponentChildren;
  /** What is shown, and of how many. */
  about?: ComponentChildren;
  /** Said in place of the children. */
  empty?: string | false;
  children?: ComponentChildren;
}

export function Card({ title, about, aside, empty, children }: CardProps & { aside?: JSX.Element }): JSX.Element {
  return (
    <section class="card">
      <header>
        <div>
          <h2>{title}</h2>
          {about && <p class="note">{about}</p>}
        </div>
        {aside}
      </header>
      {empty ? <Nothing text={empty} /> : children}
    </section>
  );
}

interface SecondView {
  /** The words on the button that shows it. */
  toggle: ComponentChildren;
  second: ComponentChildren;
}

/** A card that can show the same thing in a second way. */
export function ToggleCard({ toggle, second, empty, children, ...card }: CardProps & SecondView): JSX.Element {
  const [pressed, setPressed] = useState(false);
  const button = (
    <button type="button" class="small" aria-pressed={pressed} onClick={() => setPressed(!pressed)}>
      {toggle}
    </button>
  );
  return (
    <Card {...card} aside={button} empty={!pressed && empty}>
      {pressed ? second : children}
    </Card>
  );
}

export function Nothing({ text }: { text: string }): JSX.Element {
  return (
    <p class="nothing dim">
      <Quoted text={text} />
    </p>
  );
}
