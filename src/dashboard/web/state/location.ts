// The URL holds all that decides what a page shows, so reloading, going back and sharing a link all work.
import { signal } from '@preact/signals';

export type Query = Record<string, string | number | null | undefined>;

export const here = signal(new URL(location.href));

export function parameter(name: string): string | null {
  return here.value.searchParams.get(name);
}

/** Empty values are left out. */
export function withQuery(path: string, query: Query): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) if (value) search.set(name, String(value));
  return search.size > 0 ? `${path}?${search.toString()}` : path;
}

/** This page, with some of its query changed. */
export function changed(changes: Query): string {
  const { pathname, searchParams } = here.value;
  return withQuery(pathname, { ...Object.fromEntries(searchParams), ...changes });
}

export function navigate(href: string): void {
  if (new URL(href, location.href).href === location.href) return;
  const { pathname } = location;
  history.pushState(null, '', href);
  if (location.pathname !== pathname) scrollTo(0, 0);
  notice();
}

/** Leaves no step for the back button. */
export function replace(href: string): void {
  history.replaceState(null, '', href);
  notice();
}

function notice(): void {
  here.value = new URL(location.href);
}

/** Makes every plain link to this site change the page without loading it again. */
export function followLinks(): void {
  addEventListener('popstate', notice);
  addEventListener('click', (event) => {
    const link = event.target instanceof Element ? event.target.closest('a') : null;
    const opensElsewhere = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    if (link?.origin !== location.origin || opensElsewhere || event.defaultPrevented) return;
    event.preventDefault();
    navigate(link.href);
  });
}
