import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { errorCode, errorMessage, UserError } from '../../../support/errors.ts';
import { oneLine } from '../../../support/text.ts';
import { userFolder } from '../../../support/user-folder.ts';
import type { Connection } from './connection.ts';
import { migrate } from './migrations.ts';

/** `label` is for people, and never holds a password. */
type DatabaseLocation = { label: string } & ({ kind: 'sqlite'; file: string } | { kind: 'postgres'; url: string });

// An "@" after the host means that a password has an unescaped "/", "?" or "#", and its tail would be shown as the path.
const POSTGRES_URL = /^postgres(?:ql)?:\/\/(?:[^/?#]*@)?(?<place>[^@?#]*)(?:\?[^@#]*)?$/;
const OTHER_CONNECTION = /^\w[\w+:-]+:\/|:[^/\\]*@|password *=/i;

/** From `--database`, else from the environment, else a file in the user's data folder. */
export function locateDatabase(flag: string | undefined, env: NodeJS.ProcessEnv): DatabaseLocation {
  const origin = flag === undefined ? 'NEURALRELAY_DATABASE' : '--database';
  const given = (flag ?? (env.NEURALRELAY_DATABASE || userFolder('team.db'))).trim();
  const place = POSTGRES_URL.exec(given)?.groups?.place;
  if (place !== undefined) return { kind: 'postgres', url: given, label: oneLine(`postgres://${place}`) };
  if (given === '' || given === ':memory:' || OTHER_CONNECTION.test(given)) {
    throw new UserError(
      `${origin}: expected the path of a SQLite file, or postgres://USER:PASSWORD@HOST:PORT/DATABASE. In a URL, percent-encode any @, /, ? or # of the password.`,
    );
  }
  const file = resolve(given);
  return { kind: 'sqlite', file, label: oneLine(file) };
}

/** Opening would create it, and so leave a database at every mistyped path. */
export function isMissing(location: DatabaseLocation): boolean {
  return location.kind === 'sqlite' && !existsSync(location.file);
}

export function locateExisting(flag: string | undefined, env: NodeJS.ProcessEnv): DatabaseLocation {
  const location = locateDatabase(flag, env);
  if (isMissing(location)) throw new UserError(`There is no database at ${location.label}. Name it with --database.`);
  return location;
}

/** Brings the schema up to date. Only the driver that is needed is loaded. */
export async function openDatabase(location: DatabaseLocation): Promise<Connection> {
  let connection: Connection | undefined;
  try {
    connection =
      location.kind === 'sqlite'
        ? await (await import('./sqlite.ts').catch(noSqlite)).connectSqlite(location.file)
        : await (await import('./postgres.ts')).connectPostgres(location.url);
    await migrate(connection);
    return connection;
  } catch (error) {
    await connection?.close().catch(() => {});
    const advice = error instanceof UserError ? '' : '. Check --database or NEURALRELAY_DATABASE.';
    throw new UserError(`Cannot use the database at ${location.label}: ${reasonOf(error)}${advice}`);
  }
}

/** Its native module is an optional dependency, which npm leaves out without a word where it cannot be installed. */
function noSqlite(error: unknown): never {
  throw new UserError(
    `SQLite's module, libsql, did not load. Install NeuralRelay again with --include=optional, or give --database a postgres:// URL. (${reasonOf(error)})`,
  );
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
