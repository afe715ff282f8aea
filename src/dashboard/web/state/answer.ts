import { QueryClient, useQuery } from '@tanstack/preact-query';
import { type ApiFailure, askServer, mayPass, useMode } from './server.ts';

export interface Polled<T> {
  /** While `pending`, it may answer the path that was asked before. */
  data?: T;
  failure?: ApiFailure;
  pending?: boolean;
}

/** A team's report may sum a great many runs, for many readers. */
const USUAL_PACE_MS = { local: 15_000, team: 60_000 };
/** Trying again costs a server that is away nothing, unlike one that is struggling. */
const RETRY_MS = { away: 2000, struggling: 15_000 };
/** So that going back shows a page at once, and where it was scrolled to. */
const REMEMBERED_MS = 30 * 60_000;

// The local server answers even when the browser has no network.
const answers = new QueryClient({ defaultOptions: { queries: { gcTime: REMEMBERED_MS, networkMode: 'always' } } });
answers.mount();

export function forgetRuns(): void {
  answers.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'about' });
}

export function refreshAnswers(): Promise<void> {
  return answers.invalidateQueries();
}

/** Keeps a route's answer fresh while the page is in view. `paceOf` gives the time until it is asked again. */
export function useAnswer<T>(path: string, paceOf?: (data: T) => number | undefined): Polled<T> {
  const usualPace = USUAL_PACE_MS[useMode()];
  const paceAfter = ({ data, failure }: Polled<T> = {}): number | undefined => {
    if (failure === undefined) return data && paceOf?.(data);
    return mayPass(failure) ? RETRY_MS[failure.status === null ? 'away' : 'struggling'] : undefined;
  };
  const query = useQuery<Polled<T>>(
    {
      queryKey: [path],
      queryFn: ({ signal }) => askAgain<T>(path, signal),
      placeholderData: (before) => ({ data: before?.data, pending: true }),
      refetchInterval: ({ state }) => paceAfter(state.data) ?? usualPace,
      // A running time moves on even where the answer is the same.
      notifyOnChangeProps: 'all',
    },
    answers,
  );
  return query.data ?? {};
}

/** Through a failure that may pass, the earlier answer is kept. */
async function askAgain<T>(path: string, signal: AbortSignal): Promise<Polled<T>> {
  const reply = await askServer<T>(path, { signal });
  if (reply.failure === undefined || !mayPass(reply.failure)) return reply;
  return { data: answers.getQueryData<Polled<T>>([path])?.data, failure: reply.failure };
}
