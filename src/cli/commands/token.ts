import { isMissing, locateDatabase, locateExisting, withDatabase } from '../../team/server/database/open.ts';
import { createToken, listTokens, parseTokenRequest, revokeToken, type Token } from '../../team/server/tokens.ts';
import { nextSection, paragraph, section, table } from '../../views/layout/compose.ts';
import type { Document } from '../../views/layout/document.ts';
import { type JsonFlag, show, warn } from '../output.ts';

interface TokenFlags extends JsonFlag {
  database?: string;
}

export async function tokenCreate(name: string, flags: TokenFlags & { scope: string }): Promise<void> {
  const request = parseTokenRequest(name, flags.scope);
  const location = locateDatabase(flags.database, process.env);
  const created = await withDatabase(location, (database) => createToken(database, request));
  const said = `Created "${name}" (${created.scopes.join(', ')}) in ${location.label}. Copy it now: it is shown only once.`;
  // The token is alone on stdout, for `$(...)`.
  if (!flags.json) warn(said);
  show(flags, created, created.token);
}

export async function tokenList(flags: TokenFlags): Promise<void> {
  const location = locateDatabase(flags.database, process.env);
  const tokens = isMissing(location) ? [] : await withDatabase(location, ({ read }) => listTokens(read));
  show(flags, { database: location.label, tokens }, tokensDocument(tokens, location.label));
}

function tokensDocument(tokens: readonly Token[], database: string): Document {
  if (tokens.length === 0) {
    return [
      { blocks: [paragraph(`There are no tokens in ${database}.`)] },
      ...nextSection([{ command: 'neuralrelay token create NAME --scope read,write', why: 'make one' }]),
    ];
  }
  const rows = tokens.map(({ name, scopes, created_at, revoked_at }) => [
    name,
    scopes.join(','),
    created_at.slice(0, 10),
    revoked_at?.slice(0, 10) ?? '',
  ]);
  return section(`Tokens in ${database}`, table(['Name', 'Scope', 'Created', 'Revoked'], rows));
}

export async function tokenRevoke(name: string, flags: TokenFlags): Promise<void> {
  const location = locateExisting(flags.database, process.env);
  const revoked = await withDatabase(location, (database) => revokeToken(database, name));
  show(flags, revoked, `Revoked "${revoked.name}", and signed out the browsers that used it.`);
}
