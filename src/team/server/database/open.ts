import { errorCode, errorMessage, UserError } from '../../../support/errors.ts';
import { oneLine } from '../../../support/text.ts';
import type { Connection } from './connection.ts';
import type { DatabaseLocation } from './location.ts';
import { migrate } from './migrations.ts';

/** Brings the schema up to date. Only the driver that is needed is loaded. */
export async function openDatabase(location: DatabaseLocation): Promise<Connection> {
  let connection: Connection | undefined;
  try {
    connection =
      location.kind === 'sqlite'
        ? await (await import('./sqlite.ts')).connectSqlite(location.file)
        : await (await import('./postgres.ts')).connectPostgres(location.url);
    await migrate(connection);
    return connection;
  } catch (error) {
    await connection?.close().catch(() => {});
    const advice = error instanceof UserError ? '' : '. Check --database or NEURALRELAY_DATABASE.';
    throw new UserError(`Cannot use the database at ${location.label}: ${reasonOf(error)}${advice}`);
  }
}

function reasonOf(error: unknown): string {
  const message = oneLine(errorMessage(error), 400);
  // pg words it as a fault of the program's: "client password must be a string".
  if (message.includes('client password must be')) return 'it needs a password';
  // Where a host has several addresses and all refuse, the error has a code and no message.
  return message || (errorCode(error) ?? 'no cause given');
}

export async function withDatabase<T>(
  location: DatabaseLocation,
  work: (database: Connection) => Promise<T>,
): Promise<T> {
  const database = await openDatabase(location);
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}
