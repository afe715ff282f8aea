import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CompiledQuery, type DatabaseConnection, Kysely, SqliteDialect, SqliteDriver } from 'kysely';
import Libsql from 'libsql';
import { errorCode } from '../../../support/errors.ts';
import type { Connection, Tables } from './connection.ts';

const BUSY_TIMEOUT_MS = 15_000;

/** A plain `begin` takes the write lock only at the first write, when what it has read may be out of date. */
class LockingDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }
}

export async function connectSqlite(file: string): Promise<Connection> {
  // SQLite would make the file readable by every user, and its errors do not say what is wrong with a path.
  mkdirSync(dirname(file), { recursive: true });
  closeSync(openSync(file, 'a', 0o600));

  const database = new Libsql(file, { timeout: BUSY_TIMEOUT_MS });
  await useWriteAheadLog(database);
  // Without secure_delete, the title of a removed run would stay in the file's free pages.
  database.exec('pragma synchronous = full; pragma foreign_keys = on; pragma secure_delete = on');
  const dialect = new SqliteDialect({ database });
  dialect.createDriver = () => new LockingDriver({ database });
  const sql = new Kysely<Tables>({ dialect });
  return {
    read: sql,
    write: (work) => sql.transaction().execute(work),
    async close() {
      // libsql keeps the file open until its statements are collected, so closing alone would leave data in the log.
      await sql.executeQuery(CompiledQuery.raw('pragma wal_checkpoint(truncate)'));
      await sql.destroy();
    },
  };
}

/** Where two processes switch a new file at once, one is refused without the usual wait. */
async function useWriteAheadLog(database: Libsql.Database): Promise<void> {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      database.exec('pragma journal_mode = wal');
      return;
    } catch (error) {
      if (errorCode(error) !== 'SQLITE_BUSY' || Date.now() > deadline) throw error;
      await sleep(20);
    }
  }
}
