import type { JSX, TargetedSubmitEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useTitle } from '../parts/page.tsx';
import { askServer, signedIn } from '../state/server.ts';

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
    <form class="card sign-in" onSubmit={(event) => void submit(event)}>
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
