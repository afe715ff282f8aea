import type { MiddlewareHandler } from 'hono';
import { HttpError } from '../http-error.ts';

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/**
 * Any page that the user visits can send requests to loopback, and can read the answers if it points its own name
 * there. Any port will do in Host, so that the dashboard works through `ssh -L`.
 */
export const ownPagesOnly: MiddlewareHandler = async (c, next) => {
  const host = c.req.header('Host') ?? '';
  if (!LOOPBACK.test(host)) throw new HttpError(403, 'foreign_host', 'Open the dashboard as localhost or 127.0.0.1.');
  const origin = c.req.header('Origin');
  // A script or image tag sends no Origin. A link from elsewhere is welcome, and it leads to the page.
  const embedded = c.req.header('Sec-Fetch-Site') === 'cross-site' && c.req.header('Sec-Fetch-Mode') !== 'navigate';
  if (embedded || (origin !== undefined && origin !== `http://${host}`))
    throw new HttpError(403, 'foreign_origin', 'The dashboard answers only its own page.');
  // Refused before any body is read, so there is none to limit.
  if (c.req.method !== 'GET' && c.req.method !== 'HEAD')
    throw new HttpError(405, 'read_only', 'The dashboard only shows runs. To collect them, use `neuralrelay serve`.');
  await next();
};
