import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UserError } from '../../../support/errors.ts';
import { oneLine } from '../../../support/text.ts';
import { userFolder } from '../../../support/user-folder.ts';

/** `label` is for people, and never holds a password. */
export type DatabaseLocation = { label: string } & (
  | { kind: 'sqlite'; file: string }
  | { kind: 'postgres'; url: string }
);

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
