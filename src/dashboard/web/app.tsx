import type { JSX } from 'preact';
import { useErrorBoundary, useLayoutEffect } from 'preact/hooks';
import type { About } from '../api.ts';
import { Agents } from './pages/agents/agents.tsx';
import { Locked } from './pages/locked.tsx';
import { Overview } from './pages/overview/overview.tsx';
import { Projects } from './pages/projects.tsx';
import { RunPage } from './pages/run/run.tsx';
import { Runs } from './pages/runs.tsx';
import { SignIn } from './pages/sign-in.tsx';
import { Page } from './parts/page.tsx';
import { Empty, Loaded } from './parts/states.tsx';
import { Shell } from './shell.tsx';
import { forgetRuns, useAnswer } from './state/answer.ts';
import { here } from './state/location.ts';
import { Mode, signedIn } from './state/server.ts';

const PAGES = new Map([
  ['', Overview],
  ['projects', Projects],
  ['agents', Agents],
  ['runs', Runs],
]);

export function App(): JSX.Element {
  const about = useAnswer<About>('about');
  const route = here.value.pathname.replace(/^\/|\/$/g, '');
  const open = useSession(about.data);
  return (
    <Shell about={about.data} open={open}>
      {about.data === undefined ? (
        <Loaded answer={about}>{() => null}</Loaded>
      ) : open ? (
        <Mode.Provider value={about.data.mode}>
          <Routed key={route} route={route} />
        </Mode.Provider>
      ) : about.data.mode === 'local' ? (
        <Locked />
      ) : (
        <SignIn />
      )}
    </Shell>
  );
}

/** Whether runs may be read. The server's later word, such as a refusal, counts over what `about` said. */
function useSession(about: About | undefined): boolean {
  const open = signedIn.value ?? about?.signed_in ?? false;
  useLayoutEffect(() => {
    signedIn.value = about?.signed_in ?? null;
  }, [about?.signed_in]);
  useLayoutEffect(() => (open ? forgetRuns : undefined), [open]);
  return open;
}

function Routed({ route }: { route: string }): JSX.Element {
  const [error] = useErrorBoundary((thrown) => reportError(thrown));
  if (error) {
    return (
      <Page title="Something went wrong">
        <Empty icon="warning" title="This page could not be drawn">
          <p>If the server has been upgraded, reloading will put it right. The browser's console has the error.</p>
        </Empty>
      </Page>
    );
  }
  const Found = PAGES.get(route);
  if (Found) return <Found />;
  if (/^projects\/[^/]+\/runs\/[^/]+$/.test(route)) return <RunPage route={route} />;
  return (
    <Page title="Not found">
      <Empty icon="search" title="There is no page at this address" way={{ href: '/', label: 'Go to the overview' }} />
    </Page>
  );
}
