import { afterAll, beforeAll, describe, onTestFinished } from 'vitest';
import { type Postgres, postgresProgram, startPostgres } from '../../support/postgres.ts';
import { lacks } from '../../support/tools.ts';
import { fullToken, serveHere, sqliteFile, type TeamServer } from './servers.ts';

/** Gives a value for `--database` at which there is nothing yet. */
type NewDatabase = () => Promise<string>;

export function onPostgres(define: (cluster: () => Postgres) => void): void {
  describe.skipIf(lacks(postgresProgram('initdb')))('on PostgreSQL', () => {
    let cluster: Postgres;
    beforeAll(async () => {
      cluster = await startPostgres();
    });
    afterAll(() => cluster.remove());
    define(() => cluster);
  });
}

export function onEachDatabase(define: (newDatabase: NewDatabase) => void): void {
  describe('on SQLite', () => {
    define(async () => sqliteFile());
  });
  onPostgres((cluster) => define(() => cluster().createDatabase()));
}

/** A server that lasts for the current test, with a token that reads and writes. */
export async function serverOn(location: string, token?: string): Promise<TeamServer> {
  const server = await serveHere(location, token ?? (await fullToken(location)));
  onTestFinished(() => server.close());
  return server;
}
