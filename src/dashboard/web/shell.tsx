import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { About } from '../api.ts';
import { Tag } from './parts/badge.tsx';
import { Icon } from './parts/icon.tsx';
import { pageScope } from './parts/scope.tsx';
import { SEARCH_ID } from './parts/search.tsx';
import { here, navigate, withQuery } from './state/location.ts';
import { askServer, signedIn } from './state/server.ts';
import { theme, toggleTheme } from './state/theme.ts';

interface Props {
  about: About | undefined;
  /** None before signing in. */
  tabs: JSX.Element | false;
  children: ComponentChildren;
}

export function Shell({ about, tabs, children }: Props): JSX.Element {
  const main = useRef<HTMLElement>(null);
  const { pathname } = here.value;
  const shown = useRef(pathname);
  // As after loading a page, the keyboard and a screen reader go on from the new one's top.
  useLayoutEffect(() => {
    if (shown.current !== pathname) main.current?.focus({ preventScroll: true });
    shown.current = pathname;
  }, [pathname]);

  const skip = (event: Event): void => {
    event.preventDefault();
    main.current?.focus();
  };
  return (
    <>
      <a class="skip button" href="#main" onClick={skip}>
        Skip to content
      </a>
      <header class="masthead">
        <div class="row wrap">
          <a class="brand row" href="/">
            <img src="/assets/icon.svg" alt="" width={24} height={24} />
            NeuralRelay {about?.mode === 'team' && <Tag>team</Tag>}
          </a>
          {tabs}
          <div class="tools row">
            {tabs && about?.mode === 'team' && <SignOut />}
            <ThemeToggle />
          </div>
        </div>
      </header>
      <main id="main" ref={main} tabIndex={-1}>
        {children}
      </main>
      <footer class="colophon tiny dim">
        {about &&
          `NeuralRelay ${about.version} · ${about.mode === 'team' ? 'Runs pushed by your team' : 'Runs on this machine'} · Periods and trends count days in UTC`}
      </footer>
    </>
  );
}

export function Tabs({ tabs, current }: { tabs: { route: string; label: string }[]; current: string }): JSX.Element {
  const scope = pageScope();
  useSlashToSearch(withQuery('/runs', scope));
  return (
    <nav class="tabs row" aria-label="Main">
      {tabs.map(({ route, label }) => (
        <a key={route} href={withQuery(`/${route}`, scope)} aria-current={route === current && 'page'}>
          {label}
        </a>
      ))}
    </nav>
  );
}

function useSlashToSearch(runList: string): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement;
      if (event.key !== '/' || event.metaKey || event.ctrlKey || typing) return;
      event.preventDefault();
      if (document.getElementById(SEARCH_ID) === null) navigate(runList);
      // Preact draws the list in a microtask, queued before this one.
      queueMicrotask(() => document.getElementById(SEARCH_ID)?.focus());
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [runList]);
}

function SignOut(): JSX.Element {
  const [failed, setFailed] = useState(false);
  const signOut = async (): Promise<void> => {
    const { failure } = await askServer('session', { method: 'DELETE' });
    if (failure) setFailed(true);
    else signedIn.value = false;
  };
  return (
    <button type="button" class="quiet" aria-live="polite" onClick={() => void signOut()}>
      {failed ? 'Still signed in: try again' : 'Sign out'}
    </button>
  );
}

function ThemeToggle(): JSX.Element {
  const dark = theme.value === 'dark';
  const label = `Switch to the ${dark ? 'light' : 'dark'} theme`;
  return (
    <button type="button" class="quiet" aria-label={label} title={label} onClick={toggleTheme}>
      <Icon name={dark ? 'sun' : 'moon'} />
    </button>
  );
}
