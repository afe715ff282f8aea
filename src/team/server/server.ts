import { type Context, Hono } from 'hono';
import { every } from 'hono/combine';
import { createApp } from '../../dashboard/app.ts';
import { HttpError } from '../../dashboard/http-error.ts';
import { type Listening, listen } from '../../dashboard/listen.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { isLoopback } from '../push/loopback.ts';
import { MOST_BODY_BYTES } from '../push/wire.ts';
import { type Admitted, guard, mayRead, sessionRoutes } from './access.ts';
import { hearsOut, readBody } from './body.ts';
import type { Connection } from './database/connection.ts';
import { recountOutdatedDays } from './days.ts';
import { RateLimits } from './rate.ts';
import { pushSchema, receiveRuns } from './receive.ts';
import { databaseSource } from './source.ts';
import { activeTokens } from './tokens.ts';

export const FIRST_TOKEN = 'Make one with `neuralrelay token create NAME --scope read,write`, on the same database.';

interface ServerOptions {
  host: string;
  port: number;
  log: (line: string) => void;
}

export async function startServer(database: Connection, { host, port, log }: ServerOptions): Promise<Listening> {
  if (!isLoopback(host) && (await activeTokens(database.read)).length === 0) {
    throw new UserError(`The server will not listen on "${oneLine(host, 80)}" while it has no token. ${FIRST_TOKEN}`);
  }
  await recountOutdatedDays(database);
  const limits = new RateLimits();
  const app = createApp({
    mode: 'team',
    source: databaseSource(database.read),
    guard: every(hearsOut, guard(database.read, limits)),
    signedIn: (c) => mayRead(c, database.read, limits),
    routes: teamRoutes(database, limits),
    log,
  });
  return listen(app, { host, port });
}

/** What a team server has beyond the routes that read runs. */
function teamRoutes(database: Connection, limits: RateLimits): Hono {
  const routes = new Hono();
  routes.get('/health', async (c) => {
    await limits.request(c, undefined);
    try {
      await database.read.selectFrom('schema_version').select('version').execute();
    } catch {
      throw new HttpError(503, 'unavailable', 'The database does not answer.');
    }
    return c.json({ status: 'ok' });
  });
  routes.post('/runs', async (c: Context<Admitted>) => {
    const push = await readBody(c, pushSchema, MOST_BODY_BYTES);
    return c.json({ results: await receiveRuns(database, push, c.var.tokenName) });
  });
  return routes.route('/', sessionRoutes(database, limits));
}
