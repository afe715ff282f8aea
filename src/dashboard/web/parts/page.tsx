import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { RunSummary } from '../../../analytics/summary.ts';
import { runTitle } from '../words.ts';
import { runLook } from './badge.tsx';

/** Several runs can have one task, so a run's tab has its id too, and its status for a reader who waits in another. */
export function useTitle(named: string | RunSummary): void {
  const title = typeof named === 'string' ? named : `${runTitle(named)} · ${runLook(named).label} · ${named.id}`;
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
      <header class="page-head row wrap">
        <div>
          <h1>{title}</h1>
          {about && <p class="dim">{about}</p>}
        </div>
        {filters && <div class="filters row wrap">{filters}</div>}
      </header>
      {children}
    </>
  );
}
