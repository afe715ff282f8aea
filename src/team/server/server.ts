import { createApp } from '../../dashboard/app.ts';
import { type Listening, listen } from '../../dashboard/listen.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { isLoopback } from '../push/loopback.ts';
import { guard, mayRead } from './access.ts';
import type { Connection } from './database/connection.ts';
import { recountOutdatedDays } from './days.ts';
import { teamRoutes } from './routes.ts';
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
  const app = createApp({
    mode: 'team',
    source: databaseSource(database.read),
    guard: guard(database.read),
    signedIn: (c) => mayRead(c, database.read),
    routes: teamRoutes(database),
    log,
  });
  return listen(app, { host, port });
}
