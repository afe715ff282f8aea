import * as z from 'zod';
import { errorCode, errorMessage, orUndefined } from '../../support/errors.ts';
import { duration, oneLine } from '../../support/text.ts';
import type { Destination } from './destination.ts';
import { answerSchema, PUSH_PATH, type PushBody, type PushResult } from './wire.ts';

/** The server did not take a batch. Sending it again is always safe. */
export class PushFailure extends Error {
  override name = 'PushFailure';
  readonly code: 'unreachable' | 'unauthorized' | 'refused';

  constructor(code: PushFailure['code'], message: string) {
    super(message);
    this.code = code;
  }
}

export type RunResult = PushResult & { id: string; key: string };

const TIMEOUT_MS = 30_000;
const refusalSchema = z.object({ error: z.object({ message: z.string() }) });

/** One result for each run of the batch. */
export async function postBatch(to: Destination, body: PushBody, timeoutMs = TIMEOUT_MS): Promise<RunResult[]> {
  const { response, answer } = await post(to, body, timeoutMs);
  if (!response.ok) throw refusal(to.server, response, answer);
  const results = answerSchema.safeParse(answer).data?.results ?? [];
  return body.runs.map(({ key, summary }, index) => {
    const result = results[index];
    if (result !== undefined) return { id: summary.id, key, ...result };
    // A proxy's sign-in page comes with a 200 too.
    throw new PushFailure('refused', `${to.server} did not answer as a NeuralRelay server does. Check the URL.`);
  });
}

async function post(
  { server, token }: Destination,
  body: PushBody,
  timeoutMs: number,
): Promise<{ response: Response; answer: unknown }> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const response = await fetch(server + PUSH_PATH, {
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
    throw new PushFailure('unreachable', `Cannot reach ${server} (${reason}). The next push sends what was missed.`);
  }
}

/** `fetch` itself says only that it failed. */
function causeOf(error: unknown): string {
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  return oneLine(errorMessage(cause), 120) || (errorCode(cause) ?? 'no cause given');
}

function refusal(server: string, { status, headers }: Response, answer: unknown): PushFailure {
  const location = headers.get('Location');
  if (status < 400 && location !== null) {
    const advice = 'A token never follows a redirect: set NEURALRELAY_SERVER to the final address, if you trust it.';
    return new PushFailure('refused', `${server} redirects to ${oneLine(location, 120)}. ${advice}`);
  }
  const said = oneLine(refusalSchema.safeParse(answer).data?.error.message ?? '', 300);
  const answered = `${server} answered ${status}. ${said}`.trim();
  if (status === 401 || status === 403) return new PushFailure('unauthorized', `${answered} Check NEURALRELAY_TOKEN.`);
  if (status >= 500) return new PushFailure('unreachable', `${answered} The next push sends what was missed.`);
  return new PushFailure('refused', status === 404 ? `${answered} Check the URL.` : answered);
}
