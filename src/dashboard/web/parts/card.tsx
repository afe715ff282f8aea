import type { ComponentChildren, JSX } from 'preact';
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
      <header class="row">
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

export function Nothing({ text }: { text: string }): JSX.Element {
  return (
    <p class="nothing dim">
      <Quoted text={text} />
    </p>
  );
}
