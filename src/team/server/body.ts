import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type * as z from 'zod';
import { HttpError } from '../../dashboard/http-error.ts';
import { oneLine } from '../../support/text.ts';

export function bodyWithin(maxSize: number): MiddlewareHandler {
  const onError = (): never => {
    throw new HttpError(413, 'too_large', `The body is over the limit of ${maxSize} bytes.`);
  };
  return bodyLimit({ maxSize, onError });
}

export async function readBody<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const body: unknown = await c.req.json().catch(() => {
    throw new HttpError(400, 'bad_request', 'The body is not JSON.');
  });
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw new HttpError(400, 'bad_request', firstProblem(parsed.error));
  return parsed.data;
}

export function firstProblem({ issues: [issue] }: z.ZodError): string {
  return oneLine(`${issue?.path.join('.') || 'The value'}: ${issue?.message}`, 300);
}
