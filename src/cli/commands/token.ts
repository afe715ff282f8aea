import { isMissing, locateDatabase, locateExisting } from '../../team/server/database/location.ts';
import { withDatabase } from '../../team/server/database/open.ts';
import { tokensDocument } from '../../team/server/token-list.ts';
import { createToken, listTokens, parseTokenRequest, revokeToken } from '../../team/server/tokens.ts';
import { screenOf } from '../../views/layout/screen.ts';
import { terminalText } from '../../views/layout/terminal.ts';
import { print, printJson, warn } from '../output.ts';

interface TokenFlags {
  database?: string;
  json?: boolean;
}

export async function tokenCreate(name: string, flags: TokenFlags & { scope: string }): Promise<number> {
  const request = parseTokenRequest(name, flags.scope);
  const location = locateDatabase(flags.database, process.env);
  const created = await withDatabase(location, (database) => createToken(database, request));
  if (flags.json) printJson(created);
  else {
    // The token is alone on stdout, for `$(...)`.
    warn(`Created "${name}" (${created.scopes.join(', ')}) in ${location.label}. Copy it now: it is shown only once.`);
    print(created.token);
  }
  return 0;
}

export async function tokenList(flags: TokenFlags): Promise<number> {
  const location = locateDatabase(flags.database, process.env);
  const tokens = isMissing(location) ? [] : await withDatabase(location, ({ read }) => listTokens(read));
  if (flags.json) printJson({ database: location.label, tokens });
  else print(terminalText(tokensDocument(tokens, location.label), screenOf(process.stdout)));
  return 0;
}

export async function tokenRevoke(name: string, flags: TokenFlags): Promise<number> {
  const location = locateExisting(flags.database, process.env);
  const revoked = await withDatabase(location, (database) => revokeToken(database, name));
  if (flags.json) printJson(revoked);
  else print(`Revoked "${revoked.name}", and signed out the browsers that used it.`);
  return 0;
}
