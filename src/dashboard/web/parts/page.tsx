import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';

export function useTitle(title: string): void {
  useLayoutEffect(() => {
    document.title = `${title} · NeuralRelay`;
  }, [title]);
}

interface Props {
  title: string;
  about?: string;
  filters?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, about, filters, children }: Props): JSX.Element {
  useTitle(title);
  return (
    <>
      <header class="page-head">
        <div>
          <h1>{title}</h1>
          {about && <p class="dim">{about}</p>}
        </div>
        {filters && <div class="filters row">{filters}</div>}
      </header>
      {children}
    </>
  );
}
