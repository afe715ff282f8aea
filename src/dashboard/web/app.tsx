import type { JSX } from 'preact';
import { useErrorBoundary, useLayoutEffect } from 'preact/hooks';
import type { About } from '../api.ts';
import { Agents } from './pages/agents/agents.tsx';
import { Overview } from './pages/overview/overview.tsx';
import { Projects } from './pages/projects.tsx';
import { RunPage } from './pages/run/run.tsx';
import { Runs } from './pages/runs.tsx';
import { Locked, SignIn } from './pages/sign-in.tsx';
import { Page } from './parts/page.tsx';
import { Empty, Loaded } from './parts/states.tsx';
import { Shell, Tabs } from './shell.tsx';
import { forgetRuns, useAnswer } from './state/answer.ts';
import { here } from './state/location.ts';
import { Mode, signedIn } from './state/server.ts';

const RUN_ROUTE = /^projects\/[^/]+\/runs\/[^/]+$/;
const TABS = [
  { route: '', label: 'Overview', Shown: Overview },
  { route: 'projects', label: 'Projects', Shown: Projects },
  { route: 'agents', label: 'Agents', Shown: Agents },
  { route: 'runs', label: 'Runs', Shown: Runs },
];

export function App(): JSX.Element {
  const about = useAnswer<About>('about');
  const route = here.value.pathname.replace(/^\/|\/$/g, '');
  const open = useSession(about.data);
  const Closed = about.data?.mode === 'local' ? Locked : SignIn;
  return (
    <Shell about={about.data} tabs={open && <Tabs tabs={TABS} current={RUN_ROUTE.test(route) ? 'runs' : route} />}>
      {about.data === undefined ? (
        <Loaded answer={about}>{() => null}</Loaded>
      ) : (
        <Mode.Provider value={about.data.mode}>
          {open ? <Routed key={route} route={route} /> : <Closed />}
        </Mode.Provider>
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
  const advice = "If the server has been upgraded, reloading will put it right. The browser's console has the error.";
  if (error)
    return (
      <Page title="Something went wrong">
        <Empty icon="warning" title="This page could not be drawn" text={advice} />
      </Page>
    );
  const tab = TABS.find((one) => one.route === route);
  if (tab) return <tab.Shown />;
  if (RUN_ROUTE.test(route)) return <RunPage route={route} />;
  return (
    <Page title="Not found">
      <Empty icon="search" title="There is no page at this address" way={{ href: '/', label: 'Go to the overview' }} />
    </Page>
  );
}
