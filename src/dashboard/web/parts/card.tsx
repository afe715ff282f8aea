import type { ComponentChildren, JSX } from 'preact';

interface Props {
  title: ComponentChildren;
  /** What is shown, and of how many. */
  about?: ComponentChildren;
  aside?: ComponentChildren;
  children?: ComponentChildren;
}

export function Card({ title, about, aside, children }: Props): JSX.Element {
  return (
    <section class="card">
      <header>
        <div>
          <h2>{title}</h2>
          {about && <p>{about}</p>}
        </div>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** In place of a card's content. */
export function Nothing({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="nothing">{children}</p>;
}
