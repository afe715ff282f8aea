// What is shown in place of runs: locally until the browser has the key, and on a team server until it has signed in.
import type { JSX, TargetedSubmitEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Commands } from '../parts/commands.tsx';
import { Page, useTitle } from '../parts/page.tsx';
import { Empty } from '../parts/states.tsx';
import { askServer, signedIn } from '../state/server.ts';

const SHOW_LINK = [{ command: 'neuralrelay open', why: 'Gives this browser the key, or prints a link that has it' }];
const WHY_LOCKED =
  'The link has a key, which keeps other users of this machine from your code. It is new each time that the ' +
  'dashboard starts. Once you have opened it in this browser, this page and your bookmarks work.';

export function Locked(): JSX.Element {
  return (
    <Page title="Locked">
      <Empty icon="lock" title="Open the link that the dashboard printed" text={WHY_LOCKED}>
        <Commands items={SHOW_LINK} />
      </Empty>
    </Page>
  );
}

export function SignIn(): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const [problem, setProblem] = useState<string>();
  useTitle('Sign in');
  useLayoutEffect(() => field.current?.focus(), []);

  const submit = async (event: TargetedSubmitEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    const { failure } = await askServer('session', {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ token: field.current?.value.trim() }),
    });
    signedIn.value = failure === undefined;
    setProblem(failure?.message);
    field.current?.select();
  };

  return (
    <form class="card stack sign-in" onSubmit={(event) => void submit(event)}>
      <h1>Sign in</h1>
      <p class="dim">To see your team's runs, enter a token that may read. Ask whoever runs this server for one.</p>
      <label for="token">Token</label>
      <input
        ref={field}
        id="token"
        type="password"
        autocomplete="current-password"
        required
        aria-invalid={problem !== undefined}
        aria-describedby="problem"
      />
      <p id="problem" class="bad" role="alert">
        {problem}
      </p>
      <button type="submit" class="primary">
        Sign in
      </button>
    </form>
  );
}
