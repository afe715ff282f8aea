import { createHash, randomBytes } from 'node:crypto';
import { isName, NAME_RULE } from '../../config/readers.ts';
import { UserError } from '../../support/errors.ts';
import { listSome, oneLine } from '../../support/text.ts';
import type { Connection, Sql, Tables } from './database/connection.ts';

const SCOPES = ['read', 'write'] as const;
export type TokenScope = (typeof SCOPES)[number];

export interface Token {
  name: string;
  scopes: TokenScope[];
  created_at: string;
  revoked_at: string | null;
}

type TokenRequest = Pick<Token, 'name' | 'scopes'>;

export function parseTokenRequest(name: string, scope: string): TokenRequest {
  if (!isName(name)) throw new UserError(`Expected ${NAME_RULE} for the token, got "${oneLine(name, 80)}".`);
  const words = scope.split(',').map((word) => word.trim().toLowerCase());
  const scopes = SCOPES.filter((known) => words.includes(known));
  if (scopes.length !== new Set(words).size) {
    throw new UserError(`--scope: expected read, write or read,write, got "${oneLine(scope, 40)}".`);
  }
  return { name, scopes };
}

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

/** A secret of 256 random bits cannot be guessed from its hash, so it needs no salt and no slow hash. */
export function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

/** The secret is returned here and kept nowhere. */
export function createToken(database: Connection, { name, scopes }: TokenRequest): Promise<Token & { token: string }> {
  return database.write(async (sql) => {
    if ((await activeTokens(sql)).some((token) => token.name === name)) {
      throw new UserError(`There is already a token called "${name}". Choose another name, or revoke that one first.`);
    }
    // The prefix lets people, and scanners for leaked secrets, see what it is.
    const token = `nrt_${newSecret()}`;
    const made = { name, scopes, created_at: new Date().toISOString(), revoked_at: null };
    const row = { ...made, hash: hashOf(token), scopes: scopes.join(',') };
    await sql.insertInto('tokens').values(row).execute();
    return { ...made, token };
  });
}

export function revokeToken(database: Connection, name: string): Promise<Token> {
  return database.write(async (sql) => {
    const row = await sql
      .updateTable('tokens')
      .set({ revoked_at: new Date().toISOString() })
      .where('name', '=', name)
      .where('revoked_at', 'is', null)
      .returningAll()
      .executeTakeFirst();
    if (row !== undefined) return tokenOf(row);
    const names = (await activeTokens(sql)).map((token) => token.name);
    const known = names.length > 0 ? `Those in use are ${listSome(names, 10)}.` : 'This database has none in use.';
    throw new UserError(`No token in use is called "${oneLine(name, 80)}". ${known}`);
  });
}

/** Oldest first, with those that were revoked. */
export async function listTokens(sql: Sql): Promise<Token[]> {
  return (await sql.selectFrom('tokens').selectAll().orderBy('created_at').execute()).map(tokenOf);
}

export async function activeTokens(sql: Sql): Promise<Token[]> {
  return (await listTokens(sql)).filter((token) => token.revoked_at === null);
}

/** Asked of the database every time, so that revoking takes effect at once on every server. */
export async function findToken(sql: Sql, hash: string): Promise<Token | undefined> {
  const row = await sql
    .selectFrom('tokens')
    .selectAll()
    .where('hash', '=', hash)
    .where('revoked_at', 'is', null)
    .executeTakeFirst();
  return row && tokenOf(row);
}

function tokenOf({ name, scopes, created_at, revoked_at }: Tables['tokens']): Token {
  return { name, scopes: SCOPES.filter((scope) => scopes.split(',').includes(scope)), created_at, revoked_at };
}
