import type { MiddlewareHandler } from 'hono';
import { every } from 'hono/combine';
import { type KnownProject, knownProjects, projectAt } from '../../chain/known-projects.ts';
import { errorCode } from '../../support/errors.ts';
import { API, createApp } from '../app.ts';
import { HttpError } from '../http-error.ts';
import { type Listening, listen } from '../listen.ts';
import { type Address, newKey, showsKey, showsWholeKey } from './key.ts';
import { runRoutes } from './run-routes.ts';
import { localSource } from './source.ts';

const HOST = '127.0.0.1';
const USUAL_PORT = 4817;
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

const NO_PUSHES = 'The dashboard takes in no runs. To collect them, use `neuralrelay serve`.';
const ONLY_READS = 'This key only reads. `neuralrelay open` gives your browser one that acts.';
const NOT_THE_PAGE = "Only the dashboard's own page can act. A program can run the command.";

/**
 * Any page that the user visits can send requests to loopback, and can read the answers if it points its own name
 * there. Any port will do in Host, so that the dashboard works through `ssh -L`.
 */
const ownPagesOnly: MiddlewareHandler = async (c, next) => {
  const host = c.req.header('Host') ?? '';
  if (!LOOPBACK.test(host)) throw new HttpError(403, 'foreign_host', 'Open the dashboard as localhost or 127.0.0.1.');
  const origin = c.req.header('Origin');
  // A script or image tag sends no Origin. A link from elsewhere is welcome, and it leads to the page.
  const embedded = c.req.header('Sec-Fetch-Site') === 'cross-site' && c.req.header('Sec-Fetch-Mode') !== 'navigate';
  if (embedded || (origin !== undefined && origin !== `http://${host}`))
    throw new HttpError(403, 'foreign_origin', 'The dashboard answers only its own page.');
  await next();
};

/** The page's own files hold no data, and neither does `about`. */
function keyed(key: string): MiddlewareHandler {
  return async (c, next) => {
    const isOpen = !c.req.path.startsWith(API) || c.req.path === `${API}/about`;
    if (isOpen || (await showsKey(c, key))) return next();
    c.header('WWW-Authenticate', 'Bearer');
    const advice = 'Send the `key` that `neuralrelay dashboard --json` prints, as "Authorization: Bearer KEY".';
    throw new HttpError(401, 'unauthorized', `The dashboard's key is missing or out of date. ${advice}`);
  };
}

/** All but reading takes the whole key, and the marks that a browser puts on the page's own requests. */
function actionsByUserOnly(key: string): MiddlewareHandler {
  return async (c, next) => {
    if (c.req.method === 'GET' || c.req.method === 'HEAD') return next();
    if (c.req.method !== 'POST' || !c.req.path.endsWith('/actions')) throw new HttpError(405, 'read_only', NO_PUSHES);
    if (!(await showsWholeKey(c, key))) throw new HttpError(403, 'reading_key', ONLY_READS);
    if (!c.req.header('Origin') || c.req.header('Sec-Fetch-Site') !== 'same-origin')
      throw new HttpError(403, 'foreign_origin', NOT_THE_PAGE);
    if (c.req.header('Content-Type') !== 'application/json')
      throw new HttpError(415, 'not_json', 'Expected "Content-Type: application/json".');
    await next();
  };
}

export interface LocalOptions {
  /** The usual one where absent, or any free one if that is taken. */
  port?: number;
  /** Projects to show besides those in which this user has made runs. */
  roots: string[];
  log: (line: string) => void;
}

export async function serveLocally({ port, roots, log }: LocalOptions): Promise<Listening & Address> {
  const key = newKey() + newKey();
  const given = roots.map(projectAt);
  const known = (): KnownProject[] => [...given, ...knownProjects()];
  const app = createApp({
    mode: 'local',
    source: localSource(known),
    routes: runRoutes(known),
    guard: every(ownPagesOnly, keyed(key), actionsByUserOnly(key)),
    signedIn: (c) => showsKey(c, key),
    log,
  });
  const listening = await listen(app, { host: HOST, port: port ?? USUAL_PORT }).catch((error: Error) => {
    if (port !== undefined || errorCode(error.cause) !== 'EADDRINUSE') throw error;
    return listen(app, { host: HOST, port: 0 });
  });
  return { ...listening, key };
}
