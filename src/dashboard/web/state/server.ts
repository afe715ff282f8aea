import { signal } from '@preact/signals';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { withKnownCosts } from '../../../analytics/cost-json.ts';
import type { About, ErrorAnswer } from '../../api.ts';
import { keyHeader } from './key.ts';

export interface ApiFailure {
  /** Null where no answer came. */
  status: number | null;
  message: string;
}

export type ApiReply<T> = { data: T; failure?: undefined } | { data?: undefined; failure: ApiFailure };

const PATIENCE_MS = 30_000;
const UNREACHABLE: ApiFailure = { status: null, message: 'The server does not answer.' };

/** What the latest word from the server says of the session. Null until there has been one. */
export const signedIn = signal<boolean | null>(null);

/** Which server the page came from. */
export const Mode = createContext<About['mode']>('local');

export function useMode(): About['mode'] {
  return useContext(Mode);
}

/** Asks a route under /api/v1. It never throws. */
export async function askServer<T>(
  path: string,
  init: RequestInit = {},
  patienceMs = PATIENCE_MS,
): Promise<ApiReply<T>> {
  const patience = AbortSignal.any([AbortSignal.timeout(patienceMs), ...(init.signal ? [init.signal] : [])]);
  try {
    const response = await fetch(`/api/v1/${path}`, { headers: keyHeader(), ...init, signal: patience });
    const text = await response.text();
    if (response.status === 401) signedIn.value = false;
    // What is not JSON comes from a proxy whose server is down.
    const body: unknown = text === '' ? {} : JSON.parse(text, withKnownCosts);
    if (response.ok) return { data: body as T };
    return { failure: { status: response.status, message: (body as ErrorAnswer).error.message } };
  } catch {
    return { failure: UNREACHABLE };
  }
}

/** Whether asking again could help. */
export function mayPass({ status }: ApiFailure): boolean {
  return status === null || status === 429 || status >= 500;
}
