import { useEffect, useRef, useState } from 'preact/hooks';
import { useMode } from './mode.ts';
import { type ApiFailure, askServer, mayPass } from './server.ts';

export interface Polled<T> {
  /** While `pending`, it may answer the path that was asked before. */
  data?: T;
  failure?: ApiFailure;
  pending: boolean;
}

/** A team's report may sum a great many runs, for many readers. */
const USUAL_PACE_MS = { local: 15_000, team: 60_000 };
/** Trying again costs a server that is away nothing, unlike one that is struggling. */
const RETRY_MS = { away: 2000, struggling: 15_000 };
const MOST_REMEMBERED = 20;

/** The latest answers by path, so that going back shows a page at once, and where it was scrolled to. */
const remembered = new Map<string, unknown>();

export function forgetAnswers(): void {
  remembered.clear();
}

/** Keeps a route's answer fresh while the page is in view. `paceOf` gives the time until it is asked again. */
export function useAnswer<T>(path: string, paceOf: (data: T) => number | undefined = () => undefined): Polled<T> {
  const [latest, setLatest] = useState<{ path?: string; data?: T; failure?: ApiFailure }>({});
  const usualPace = USUAL_PACE_MS[useMode()];
  const latestPaceOf = useRef(paceOf);
  latestPaceOf.current = paceOf;

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const poll = async (): Promise<void> => {
      while (!signal.aborted) {
        const { data, failure } = await askServer<T>(path, { signal });
        if (signal.aborted) return;
        if (failure === undefined) remember(path, data);
        else if (!mayPass(failure)) remembered.delete(path);
        setLatest({ path, data: remembered.get(path) as T | undefined, failure });
        const pace = failure === undefined ? latestPaceOf.current(data) : paceAfter(failure);
        await rest(pace ?? usualPace, signal);
      }
    };
    void poll();
    return () => leaving.abort();
  }, [path]);

  if (latest.path === path) return { data: latest.data, failure: latest.failure, pending: false };
  const known = remembered.get(path) as T | undefined;
  return { data: known ?? latest.data, pending: known === undefined };
}

function paceAfter(failure: ApiFailure): number | undefined {
  if (!mayPass(failure)) return undefined;
  return failure.status === null ? RETRY_MS.away : RETRY_MS.struggling;
}

/** An unchanged answer keeps its identity, so no chart is drawn again under the reader's pointer. */
function remember(path: string, data: unknown): void {
  const before = remembered.get(path);
  remembered.delete(path);
  remembered.set(path, JSON.stringify(before) === JSON.stringify(data) ? before : data);
  for (const old of [...remembered.keys()].slice(0, -MOST_REMEMBERED)) remembered.delete(old);
}

/** A page that is out of view rests until it is seen again, and is then brought up to date at once. */
function rest(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      if (document.hidden && !signal.aborted) return;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', wake);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    document.addEventListener('visibilitychange', wake);
    signal.addEventListener('abort', wake);
  });
}
