// Who may do what: a program shows a token, and a browser the cookie that it got for one.
// That cookie holds a session in place of the token, so it can only read, and is worthless after signing out.

import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import * as z from 'zod';
import { API, bearerOf } from '../../dashboard/app.ts';
import { HttpError } from '../../dashboard/http-error.ts';
import { readBody } from './body.ts';
import type { Connection, Sql } from './database/connection.ts';
import type { RateLimits } from './rate.ts';
import { findToken, hashOf, newSecret, type Token, type TokenScope } from './tokens.ts';

const SESSION_COOKIE = 'neuralrelay_session';
const SESSION_SECONDS = 30 * 24 * 60 * 60;
const MOST_SIGN_IN_BYTES = 1024;

const OPEN_PATHS = ['about', 'health', 'session'].map((name) => `${API}/${name}`);

/** What a route behind the guard knows of its request. */
export type Admitted = { Variables: { tokenName: string } };

/** The page's own files hold no data. Every other route needs a token, unless it is listed above. */
export function guard(sql: Sql, limits: RateLimits): MiddlewareHandler<Admitted> {
  return async (c, next) => {
    if (c.req.path.startsWith(API) && !OPEN_PATHS.includes(c.req.path)) {
      const scope = ['GET', 'HEAD'].includes(c.req.method) ? 'read' : 'write';
      c.set('tokenName', (await admit(c, await tokenOf(c, sql, scope), scope, limits)).name);
    }
    await next();
  };
}

export async function mayRead(c: Context, sql: Sql, limits: RateLimits): Promise<boolean> {
  const token = await tokenOf(c, sql, 'read');
  // A browser whose session has ended is no failure: it must always get as far as the form to sign in.
  if (token) await limits.request(c, token);
  else if (bearerOf(c) !== undefined) await limits.failure(c);
  return token?.scopes.includes('read') ?? false;
}

async function admit(c: Context, token: Token | undefined, scope: TokenScope, limits: RateLimits): Promise<Token> {
  if (token === undefined) {
    await limits.failure(c);
    c.header('WWW-Authenticate', 'Bearer');
    throw new HttpError(401, 'unauthorized', 'The token is missing, unknown or revoked.');
  }
  await limits.request(c, token);
  if (!token.scopes.includes(scope)) {
    throw new HttpError(403, 'forbidden', `The token "${token.name}" lacks the ${scope} scope.`);
  }
  return token;
}

async function tokenOf(c: Context, sql: Sql, scope: TokenScope): Promise<Token | undefined> {
  const bearer = bearerOf(c);
  if (bearer !== undefined) return findToken(sql, hashOf(bearer));
  const session = getCookie(c, SESSION_COOKIE);
  if (session === undefined || scope !== 'read') return undefined;
  requireSameOrigin(c);
  return tokenOfSession(sql, session);
}

/** SameSite is not enough: another port, or a sibling subdomain, is the same site. */
function requireSameOrigin(c: Context): void {
  if (!isSameOrigin(c)) throw new HttpError(403, 'foreign_origin', 'This request came from a page of another origin.');
}

function isSameOrigin(c: Context): boolean {
  // The browser's own word holds even behind a proxy that rewrites Host. It is sent only over TLS and to loopback.
  const site = c.req.header('Sec-Fetch-Site');
  if (site !== undefined) return site === 'same-origin' || site === 'none';
  const origin = c.req.header('Origin');
  if (origin === undefined) return true;
  const host = URL.parse(origin)?.host;
  return host !== undefined && [c.req.header('Host'), c.req.header('X-Forwarded-Host')].includes(host);
}

/** Signing in and out. */
export function sessionRoutes(database: Connection, limits: RateLimits): Hono {
  const routes = new Hono();
  routes.post('/session', async (c) => {
    requireSameOrigin(c);
    const { token } = await readBody(c, z.object({ token: z.string().trim() }), MOST_SIGN_IN_BYTES);
    await admit(c, await findToken(database.read, hashOf(token)), 'read', limits);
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
    if (session !== undefined && (await tokenOfSession(database.read, session)))
      await database.write((sql) => sql.deleteFrom('sessions').where('hash', '=', hashOf(session)).execute());
    deleteCookie(c, SESSION_COOKIE);
    return c.json({ signed_in: false });
  });
  return routes;
}

function cameOverTls(c: Context): boolean {
  return c.req.header('Origin')?.startsWith('https:') === true || c.req.header('X-Forwarded-Proto') === 'https';
}

/** Returns the session's secret. */
function openSession(database: Connection, token: string): Promise<string> {
  return database.write(async (sql) => {
    await sql.deleteFrom('sessions').where('expires_at', '<=', new Date().toISOString()).execute();
    const secret = newSecret();
    const expires_at = new Date(Date.now() + SESSION_SECONDS * 1000).toISOString();
    await sql
      .insertInto('sessions')
      .values({ hash: hashOf(secret), token_hash: hashOf(token), expires_at })
      .execute();
    return secret;
  });
}

/** The token that opened a session, while both last. */
async function tokenOfSession(sql: Sql, secret: string): Promise<Token | undefined> {
  const session = await sql
    .selectFrom('sessions')
    .select('token_hash')
    .where('hash', '=', hashOf(secret))
    .where('expires_at', '>', new Date().toISOString())
    .executeTakeFirst();
  return session && findToken(sql, session.token_hash);
}
