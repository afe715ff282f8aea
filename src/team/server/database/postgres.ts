import { Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import type { Connection, Sql, Tables } from './connection.ts';

/** Any number will do, as long as every release uses the same. */
const WRITE_LOCK = 0x6e72_656c;

export async function connectPostgres(url: string): Promise<Connection> {
  // Writers have a pool of their own, so that while they queue for the lock they hold no connection that a reader needs.
  const readers = openPool(url, 8);
  const writer = openPool(url, 1);
  const close = async (): Promise<void> => {
    await Promise.all([readers.destroy(), writer.destroy()]);
  };
  try {
    await requireUnicode(readers);
  } catch (error) {
    await close();
    throw error;
  }
  return {
    read: readers,
    write: (work) =>
      writer
        .transaction()
        // At a stricter level, which may be the database's default, the snapshot would date from before the lock.
        .setIsolationLevel('read committed')
        .execute(async (transaction) => {
          // A server that vanishes without closing its socket must not keep the lock.
          await sql`set local idle_in_transaction_session_timeout = '60s'`.execute(transaction);
          await sql`select pg_advisory_xact_lock(${sql.lit(WRITE_LOCK)})`.execute(transaction);
          return work(transaction);
        }),
    close,
  };
}

function openPool(url: string, size: number): Sql {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'neuralrelay',
    max: size,
    connectionTimeoutMillis: 20_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  });
  // When PostgreSQL restarts, every connection emits an error, which would end the process if nothing listened.
  // A query in flight is rejected as well, and the next one connects afresh.
  const ignore = (): void => {};
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  return new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
}

async function requireUnicode(database: Sql): Promise<void> {
  const { rows } = await sql<{ server_encoding: string }>`show server_encoding`.execute(database);
  const encoding = rows[0]?.server_encoding;
  if (encoding !== 'UTF8') throw new Error(`its encoding is ${encoding}, and must be UTF8`);
}
