import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { errorCode, errorMessage, orUndefined } from '../../support/errors.ts';
import { duration, oneLine } from '../../support/text.ts';
import type { Destination } from './destination.ts';
import { isLoopback } from './loopback.ts';
import { answerSchema, PUSH_PATH, type PushBody, type PushResult, TOO_MANY_FAILURES } from './wire.ts';

/** The server did not take a batch. Sending it again is always safe. */
export class PushFailure extends Error {
  override name = 'PushFailure';

  constructor(
    readonly code: 'unreachable' | 'unauthorized' | 'refused',
    message: string,
  ) {
    super(message);
  }
}

export type RunResult = PushResult & { id: string; key: string };

const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];
const TIMEOUT_MS = 30_000;
/** How long one batch waits for a server or a proxy that asks for fewer requests. */
const PATIENCE_MS = 5 * 60_000;
const USUAL_WAIT_MS = 5000;
const refusalSchema = z.object({ error: z.object({ code: z.string().optional(), message: z.string() }) });

/** One result for each run of the batch. */
export async function postBatch(to: Destination, body: PushBody, timeoutMs = TIMEOUT_MS): Promise<RunResult[]> {
  const end = Date.now() + PATIENCE_MS;
  let answered = await post(to, body, timeoutMs);
  while (isBusy(answered) && Date.now() + waitAsked(answered.response) <= end) {
    await sleep(waitAsked(answered.response));
    answered = await post(to, body, timeoutMs);
  }
  if (!answered.response.ok) throw refusal(to.server, answered);
  const results = answerSchema.safeParse(answered.answer).data?.results ?? [];
  return body.runs.map(({ key, summary }, index) => {
    const result = results[index];
    if (result !== undefined) return { id: summary.id, key, ...result };
    // A proxy's sign-in page comes with a 200 too.
    throw new PushFailure('refused', `${to.server} did not answer as a NeuralRelay server does. Check the URL.`);
  });
}

interface Answered {
  response: Response;
  answer: unknown;
}

function isBusy({ response, answer }: Answered): boolean {
  return response.status === 429 && refusalSchema.safeParse(answer).data?.error.code !== TOO_MANY_FAILURES;
}

/** `Retry-After` is a number of seconds, or a date. */
function waitAsked({ headers }: Response): number {
  const asked = headers.get('Retry-After') ?? '';
  const ms = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return Number.isNaN(ms) ? USUAL_WAIT_MS : Math.max(ms, 1000);
}

async function post({ server, token }: Destination, body: PushBody, timeoutMs: number): Promise<Answered> {
  const signal = AbortSignal.timeout(timeoutMs);
  // Over plain HTTP a proxy could read the token.
  const { protocol, hostname } = new URL(server);
  const hasProxy = !isLoopback(hostname) && PROXY_VARIABLES.some((name) => process.env[name]);
  const proxied = hasProxy && protocol === 'https:';
  try {
    const response = await (proxied ? fetchByProxy : fetch)(server + PUSH_PATH, {
      method: 'POST',
      headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
      redirect: 'manual',
      signal,
    });
    const text = await response.text();
    return { response, answer: orUndefined<unknown>(() => JSON.parse(text)) };
  } catch (error) {
    const reason = signal.aborted ? `no answer in ${duration(timeoutMs)}` : causeOf(error);
    const route = proxied ? ' Check HTTPS_PROXY and NO_PROXY.' : ' Only an https:// server is reached through a proxy.';
    throw new PushFailure(
      'unreachable',
      `Cannot reach ${server} (${reason}).${hasProxy ? route : ''} The next push sends what was missed.`,
    );
  }
}

async function fetchByProxy(url: string, init: RequestInit): Promise<Response> {
  const undici = (await import('undici')).default;
  const dispatcher = new undici.EnvHttpProxyAgent();
  return undici.fetch(url, { ...(init as object), dispatcher }) as Promise<Response>;
}

/** `fetch` itself says only that it failed. */
function causeOf(error: unknown): string {
  if (error instanceof Error && error.cause) return causeOf(error.cause);
  return oneLine(errorMessage(error), 120) || (errorCode(error) ?? 'no cause given');
}

function refusal(server: string, { response, answer }: Answered): PushFailure {
  const { status, headers } = response;
  const location = headers.get('Location');
  if (status < 400 && location !== null) {
    const advice = 'A token never follows a redirect: set NEURALRELAY_SERVER to the final address, if you trust it.';
    return new PushFailure('refused', `${server} redirects to ${oneLine(location, 120)}. ${advice}`);
  }
  const said = oneLine(refusalSchema.safeParse(answer).data?.error.message ?? '', 300);
  const answered = `${server} answered ${status}. ${said}`.trim();
  if (status >= 500 || isBusy({ response, answer }))
    return new PushFailure('unreachable', `${answered} The next push sends what was missed.`);
  if ([401, 403, 429].includes(status)) return new PushFailure('unauthorized', `${answered} Check NEURALRELAY_TOKEN.`);
  return new PushFailure('refused', status === 404 ? `${answered} Check the URL.` : answered);
}
