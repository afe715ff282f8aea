import type { Context, MiddlewareHandler } from 'hono';
import type * as z from 'zod';
import { HttpError } from '../../dashboard/http-error.ts';
import { orUndefined } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';

const MOST_DISCARDED_BYTES = 256 * 1024 * 1024;

/**
 * Reads and drops what is left of a body before the answer goes. A client that is still sending as the connection
 * closes sees a reset, and never the refusal.
 */
export const hearsOut: MiddlewareHandler = async (c, next) => {
  try {
    await next();
  } finally {
    // A client that has gone, or that sends without end, needs no answer.
    await readUpTo(c, MOST_DISCARDED_BYTES, () => {}).catch(() => {});
  }
};

export async function readBody<T>(c: Context, schema: z.ZodType<T>, mostBytes: number): Promise<T> {
  const chunks: Uint8Array[] = [];
  await readUpTo(c, mostBytes, (chunk) => chunks.push(chunk));
  const body = orUndefined<unknown>(() => JSON.parse(Buffer.concat(chunks).toString()));
  if (body === undefined) throw new HttpError(400, 'bad_request', 'The body is not JSON.');
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw new HttpError(400, 'bad_request', firstProblem(parsed.error));
  return parsed.data;
}

export function firstProblem({ issues: [issue] }: z.ZodError): string {
  return oneLine(`${issue?.path.join('.') || 'The value'}: ${issue?.message}`, 300);
}

/** Counted as it arrives, since a chunked body does not say how long it is. Hono's `bodyLimit` resets the connection. */
async function readUpTo(c: Context, mostBytes: number, take: (chunk: Uint8Array) => void): Promise<void> {
  let size = 0;
  // To cancel would cut the connection before the refusal has been sent.
  for await (const chunk of c.req.raw.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > mostBytes) throw new HttpError(413, 'too_large', `The body is over the limit of ${mostBytes} bytes.`);
    take(chunk);
  }
}
