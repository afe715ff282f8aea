import { type Context, Hono } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import * as z from 'zod';
import { HttpError } from '../../dashboard/http-error.ts';
import { MOST_BODY_BYTES, type PushAnswer } from '../push/wire.ts';
import {
  closeSession,
  openSession,
  requireSameOrigin,
  requireScope,
  SESSION_COOKIE,
  SESSION_SECONDS,
} from './access.ts';
import { readBody } from './body.ts';
import type { Connection } from './database/connection.ts';
import { pushSchema, receiveRuns } from './receive.ts';
import { findToken, hashOf } from './tokens.ts';

const MOST_SIGN_IN_BYTES = 1024;

/** What a team server has beyond the routes that read runs. */
export function teamRoutes(database: Connection): Hono {
  const routes = new Hono();
  routes.get('/health', async (c) => {
    try {
      await database.read.selectFrom('schema_version').select('version').execute();
    } catch {
      throw new HttpError(503, 'unavailable', 'The database does not answer.');
    }
    return c.json({ status: 'ok' });
  });
  routes.post('/runs', async (c) => {
    const push = await readBody(c, pushSchema, MOST_BODY_BYTES);
    return c.json<PushAnswer>({ results: await receiveRuns(database, push) });
  });
  routes.post('/session', async (c) => {
    requireSameOrigin(c);
    const { token } = await readBody(c, z.object({ token: z.string().trim() }), MOST_SIGN_IN_BYTES);
    requireScope(c, await findToken(database.read, hashOf(token)), 'read');
    setCookie(c, SESSION_COOKIE, await openSession(database, token), {
      httpOnly: true,
      sameSite: 'Strict',
      secure: cameOverTls(c),
      maxAge: SESSION_SECONDS,
    });
    return c.json({ signed_in: true });
  });
  routes.delete('/session', async (c) => {
    requireSameOrigin(c);
    const session = getCookie(c, SESSION_COOKIE);
    if (session !== undefined) await closeSession(database, session);
    deleteCookie(c, SESSION_COOKIE);
    return c.json({ signed_in: false });
  });
  return routes;
}

function cameOverTls(c: Context): boolean {
  return c.req.header('Origin')?.startsWith('https:') === true || c.req.header('X-Forwarded-Proto') === 'https';
}
