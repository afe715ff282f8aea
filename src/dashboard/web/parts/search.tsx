import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { changed, navigate, parameter, replace } from '../state/location.ts';

export const SEARCH_ID = 'search';

const TYPING_PAUSE_MS = 200;
/** The server refuses more. */
const LONGEST = 200;

export function Search(): JSX.Element {
  const words = parameter('q') ?? '';
  const field = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);

  // The field leads while it is typed in. It follows the URL only when that changes, as by the back button.
  useLayoutEffect(() => {
    if (field.current && field.current.value !== words) field.current.value = words;
  }, [words]);
  useEffect(() => () => clearTimeout(timer.current), []);

  const search = (): void => {
    const href = changed({ q: field.current?.value, page: null });
    // One search is one step back, however many letters it took.
    if (words && field.current?.value) replace(href);
    else navigate(href);
  };
  const onInput = (): void => {
    clearTimeout(timer.current);
    timer.current = setTimeout(search, TYPING_PAUSE_MS);
  };

  return (
    <div class="search" role="search">
      <input
        ref={field}
        id={SEARCH_ID}
        type="search"
        aria-label="Search runs"
        aria-keyshortcuts="/"
        placeholder="Search by task or id ( / )"
        autocomplete="off"
        maxLength={LONGEST}
        onInput={onInput}
      />
    </div>
  );
}
