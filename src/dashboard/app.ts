import { readdirSync, readFileSync } from 'node:fs';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { etag } from 'hono/etag';
import { secureHeaders } from 'hono/secure-headers';
import { getMimeType } from 'hono/utils/mime';
import { errorMessage, UserError } from '../support/errors.ts';
import { packageFile, packageVersion } from '../support/package-files.ts';
import { oneLine } from '../support/text.ts';
import type { About, ErrorAnswer } from './api.ts';
import { HttpError } from './http-error.ts';
import { readingRoutes } from './routes.ts';
import type { Source } from './source.ts';

export const API = '/api/v1';

export interface AppParts {
  mode: About['mode'];
  source: Source;
  /** Sees every request first, those for the page too, and throws an HttpError to turn one away. */
  guard: MiddlewareHandler;
  signedIn(context: Context): Promise<boolean>;
  /** More routes under /api/v1. */
  routes?: Hono;
  /** For faults that are the server's. */
  log(line: string): void;
}

const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
    objectSrc: ["'none'"],
  },
  xFrameOptions: 'DENY',
  // TLS is the business of a proxy in front, and this would bind every other service on its host.
  strictTransportSecurity: false,
});

/** Kept by the browser alone, and checked each time, so that polling an unchanged run sends no body. */
const revalidated: MiddlewareHandler = async (c, next) => {
  await next();
  c.header('Cache-Control', 'private, no-cache');
};

export function createApp(parts: AppParts): Hono {
  const app = new Hono();
  const about = { mode: parts.mode, version: packageVersion() };
  app.use(HEADERS, parts.guard);
  app.get('*', revalidated, etag());
  app.get(`${API}/about`, async (c) => c.json<About>({ ...about, signed_in: await parts.signedIn(c) }));
  if (parts.routes) app.route(API, parts.routes);
  app.route(API, readingRoutes(parts.source));
  app.route('/', pageRoutes());
  app.notFound((c) => refused(c, new HttpError(404, 'not_found', 'There is no such route.')));
  app.onError((error, c) => {
    if (error instanceof HttpError) return refused(c, error);
    // A UserError names a file that the user can put right. Any other message is for the server's owner alone.
    if (error instanceof UserError) return refused(c, new HttpError(422, 'unreadable', error.message));
    parts.log(oneLine(`${c.req.method} ${c.req.path}: ${errorMessage(error)}`, 500));
    return refused(c, new HttpError(500, 'internal', 'The server could not answer. Its log says why.'));
  });
  return app;
}

/** The secret in a request's `Authorization`. */
export function bearerOf(c: Context): string | undefined {
  return /^Bearer +(\S+)$/i.exec(c.req.header('Authorization') ?? '')?.[1];
}

function refused(c: Context, { status, code, message }: HttpError): Response {
  return c.json<ErrorAnswer>({ error: { code, message } }, status);
}

/** The files are read once, so no path in a request ever reaches the file system. */
function pageRoutes(): Hono {
  const folder = packageFile('dist', 'web');
  const files = new Map(readdirSync(folder).map((name) => [name, readFileSync(packageFile('dist', 'web', name))]));
  const send = (c: Context, name: string): Response | Promise<Response> => {
    const bytes = files.get(name);
    if (bytes === undefined) return c.notFound();
    return c.body(new Uint8Array(bytes), 200, { 'Content-Type': getMimeType(name) ?? 'application/octet-stream' });
  };
  return new Hono()
    .get('/assets/:name', (c) => send(c, c.req.param('name')))
    .get('*', (c) => (/^\/(api|assets)\//.test(c.req.path) ? c.notFound() : send(c, 'index.html')));
}
