import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** A request that cannot be served. Thrown from a route or a guard, it becomes an `ErrorAnswer`. */
export class HttpError extends Error {
  override name = 'HttpError';
  readonly status: ContentfulStatusCode;
  readonly code: string;

  constructor(status: ContentfulStatusCode, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function noSuch(what: string): HttpError {
  return new HttpError(404, 'not_found', `There is no such ${what} here.`);
}

export function badRequest(message: string): HttpError {
  return new HttpError(400, 'bad_request', message);
}
