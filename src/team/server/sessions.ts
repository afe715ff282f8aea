// A browser holds a session in place of the token, so its cookie can only read, and is worthless after signing out.
import type { Connection, Sql } from './database/connection.ts';
import { findToken, hashOf, newSecret, type Token } from './tokens.ts';

export const SESSION_SECONDS = 30 * 24 * 60 * 60;

/** Returns the session's secret. */
export function openSession(database: Connection, token: string): Promise<string> {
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

export async function closeSession(database: Connection, secret: string): Promise<void> {
  await database.write((sql) => sql.deleteFrom('sessions').where('hash', '=', hashOf(secret)).execute());
}

/** The token that opened a session, while both last. */
export async function tokenOfSession(sql: Sql, secret: string): Promise<Token | undefined> {
  const session = await sql
    .selectFrom('sessions')
    .select('token_hash')
    .where('hash', '=', hashOf(secret))
    .where('expires_at', '>', new Date().toISOString())
    .executeTakeFirst();
  return session && findToken(sql, session.token_hash);
}
