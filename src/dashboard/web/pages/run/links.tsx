// Links into the diff. The address holds where they lead, so a line can be bookmarked and the back button works.
import type { ComponentChildren, JSX } from 'preact';
import type { DiffPlace } from '../../../../views/review/placing.ts';
import { Quoted } from '../../parts/quoted.tsx';
import { here, parameter, replace, withQuery } from '../../state/location.ts';

interface Props {
  to: DiffPlace;
  /** The stage or cycle whose diff is meant, and the claim whose lines are to be lit. */
  of?: string | null;
  claim?: string | null;
  children?: ComponentChildren;
}

export function DiffLink({ to: { path, line, removed }, of, claim, children }: Props): JSX.Element {
  const href = withQuery(location.pathname, { of, claim, file: path, [removed ? 'old' : 'line']: line });
  // The reader may have scrolled away since following it.
  const again = (): unknown => href === location.pathname + location.search && replace(href);
  return (
    <a href={href} onClick={again}>
      {children ?? <Quoted text={line === undefined ? path : `${path}:${line}`} />}
    </a>
  );
}

/** Where the address leads, if that is in this file. */
export function targetIn(path: string): DiffPlace | undefined {
  const line = Number(parameter('line') ?? parameter('old')) || undefined;
  return parameter('file') === path ? { path, line, removed: parameter('old') !== null } : undefined;
}

let visited: URL | undefined;

/** Once for each link that is followed, so that a poll moves neither the page nor the focus. */
export function arriveAt(element: HTMLElement | null | undefined, block: ScrollLogicalPosition): void {
  if (!element || visited === here.value) return;
  visited = here.value;
  element.scrollIntoView({ block });
  element.focus({ preventScroll: true });
}
