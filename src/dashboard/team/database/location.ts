import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { UserError } from '../../../support/errors.ts';
import { oneLine } from '../../../support/text.ts';

/** `label` is for people, and never holds a password. */
export type Location = { label: string } & ({ kind: 'sqlite'; file: string } | { kind: 'postgres'; url: string });

// An "@" after the host means that a password has an unescaped "/", "?" or "#", and its tail would be shown as the path.
const POSTGRES_URL = /^postgres(?:ql)?:\/\/(?:[^/?#]*@)?(?<place>[^@?#]*)(?:\?[^@#]*)?$/;
const OTHER_CONNECTION = /^\w[\w+:-]+:\/|:[^/\\]*@|password *=/i;

/** From `--database`, else from the environment, else a file in the user's data folder. */
export function locateDatabase(flag: string | undefined, env: NodeJS.ProcessEnv): Location {
  const origin = flag === undefined ? 'NEURALRELAY_DATABASE' : '--database';
  const given = (flag ?? (env.NEURALRELAY_DATABASE || defaultFile())).trim();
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

function defaultFile(): string {
  return join(envPaths('neuralrelay', { suffix: '' }).data, 'team.db');
}
