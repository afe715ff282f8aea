import { sql } from 'kysely';
import { describe, expect, it } from 'vitest';
import { MOST_BODY_BYTES } from '../../../src/team/push/wire.ts';
import { createToken, listTokens, parseTokenRequest, revokeToken } from '../../../src/team/server/tokens.ts';
import { onEachDatabase, serverOn } from './databases.ts';
import { sqliteFile, type TeamServer } from './servers.ts';

const NO_RUNS = JSON.stringify({ project: 'p', runs: [] });
const READS = ['report', 'projects', 'runs', 'projects/a/runs/b', 'projects/a/runs/b/diff'];

const bearer = (token: string) => ({ Authorization: `Bearer ${token}` });

function ask(team: TeamServer, request: string, headers: Record<string, string> = {}, body?: string) {
  const [method, path] = request.split(' ');
  return fetch(`${team.server}/api/v1/${path}`, { method, headers, body });
}

async function statuses(team: TeamServer, headers: Record<string, string>) {
  const [reading, writing] = [await ask(team, 'GET runs', headers), await ask(team, 'POST runs', headers, NO_RUNS)];
  return { read: reading.status, write: writing.status };
}

function signIn(team: TeamServer, token: string, headers: Record<string, string> = {}) {
  return ask(team, 'POST session', headers, JSON.stringify({ token }));
}

async function cookieFor(team: TeamServer) {
  return { Cookie: (await signIn(team, team.token)).headers.getSetCookie()[0].split(';')[0] };
}

onEachDatabase((newDatabase) => {
  const aServer = async () => serverOn(await newDatabase());

  it('shows a stranger the page, its health and nothing else', async () => {
    const team = await aServer();
    for (const path of READS) {
      const answer = await ask(team, `GET ${path}`);
      expect([path, answer.status, (await answer.json()).error.code]).toEqual([path, 401, 'unauthorized']);
    }
    expect(await statuses(team, bearer('nrt_unknown'))).toEqual({ read: 401, write: 401 });
    expect((await fetch(`${team.server}/%61pi/v1/runs`)).status).toBe(401);
    expect((await fetch(team.server)).status).toBe(200);
    expect(await (await ask(team, 'GET health')).json()).toEqual({ status: 'ok' });
    expect(await (await ask(team, 'GET about')).json()).toMatchObject({ mode: 'team', signed_in: false });
  });

  it('holds each token to its scopes', async () => {
    const team = await aServer();
    const make = async (scope: string) => (await createToken(team.database, parseTokenRequest(scope, scope))).token;
    const [reader, writer] = [await make('read'), await make('write')];
    expect(await statuses(team, bearer(reader))).toEqual({ read: 200, write: 403 });
    expect(await statuses(team, bearer(writer))).toEqual({ read: 403, write: 200 });
    expect((await signIn(team, writer)).status).toBe(403);
    expect((await signIn(team, 'nrt_\0')).status).toBe(401);
  });

  it('gives a browser a cookie that only reads, until it signs out or the cookie expires', async () => {
    const team = await aServer();
    const cookie = await cookieFor(team);
    expect(await statuses(team, cookie)).toEqual({ read: 200, write: 401 });
    expect(await (await ask(team, 'GET about', cookie)).json()).toMatchObject({ signed_in: true });
    expect((await ask(team, 'DELETE session', cookie)).headers.get('Set-Cookie')).toContain('Max-Age=0');
    expect((await statuses(team, cookie)).read).toBe(401);

    const another = await cookieFor(team);
    const expired = { expires_at: new Date(Date.now() - 1000).toISOString() };
    await team.database.write((transaction) => transaction.updateTable('sessions').set(expired).execute());
    expect((await statuses(team, another)).read).toBe(401);
  });

  it('ends a revoked token and its cookies at once on every server, and stays shut with none left', async () => {
    const location = await newDatabase();
    const team = await serverOn(location);
    const cookie = await cookieFor(team);
    await revokeToken((await serverOn(location, team.token)).database, 'everything');
    for (const headers of [bearer(team.token), cookie, {}]) {
      expect(await statuses(team, headers)).toEqual({ read: 401, write: 401 });
    }
    await createToken(team.database, { name: 'everything', scopes: ['read'] });
    expect((await statuses(team, cookie)).read).toBe(401);
  });

  it('keeps no token or cookie that could be used, and one token in use to a name', async () => {
    const team = await aServer();
    const { Cookie } = await cookieFor(team);
    const { rows } =
      await sql`select * from tokens cross join (select hash as session, token_hash from sessions) as s`.execute(
        team.database.read,
      );
    expect(rows).toHaveLength(1);
    for (const secret of [team.token.slice(4), Cookie.split('=')[1]])
      expect(JSON.stringify(rows)).not.toContain(secret);
    await expect(createToken(team.database, { name: 'everything', scopes: ['read'] })).rejects.toThrow('already');
    await expect(revokeToken(team.database, 'evrything')).rejects.toThrow('Those in use are everything.');
    expect(await listTokens(team.database.read)).toMatchObject([{ name: 'everything', revoked_at: null }]);
  });
});

describe('a cookie', () => {
  it('is hidden from scripts and other sites, and kept to TLS where it came by TLS', async () => {
    const team = await serverOn(sqliteFile());
    const plain = (await signIn(team, team.token)).headers.get('Set-Cookie');
    expect(plain).toMatch(/; HttpOnly; SameSite=Strict$/);
    const proxied = { Origin: 'https://relay.example', 'X-Forwarded-Host': 'relay.example' };
    expect((await signIn(team, team.token, proxied)).headers.get('Set-Cookie')).toContain('; Secure');
  });

  it("works only from the server's own page", async () => {
    const team = await serverOn(sqliteFile());
    const cookie = await cookieFor(team);
    for (const foreign of [{ Origin: 'http://127.0.0.1:1' }, { Origin: 'null' }, { 'Sec-Fetch-Site': 'same-site' }]) {
      const answers = [
        await ask(team, 'GET runs', { ...cookie, ...foreign }),
        await ask(team, 'DELETE session', { ...cookie, ...foreign }),
        await signIn(team, team.token, foreign),
      ];
      expect(answers.map(({ status }) => status)).toEqual([403, 403, 403]);
    }
    for (const own of [{ Origin: team.server }, { Origin: 'https://relay.example', 'Sec-Fetch-Site': 'same-origin' }]) {
      expect((await ask(team, 'GET runs', { ...cookie, ...own })).status).toBe(200);
    }
  });
});

describe('a body', () => {
  it('may reach the limit and not pass it, whether or not it gives its length', async () => {
    const team = await serverOn(sqliteFile());
    const send = async (bytes: number, chunked: boolean) => {
      const text = NO_RUNS.padEnd(bytes);
      const body = chunked ? new Blob([text]).stream() : text;
      const request = { method: 'POST', headers: bearer(team.token), body, duplex: 'half' as const };
      return (await fetch(`${team.server}/api/v1/runs`, request)).status;
    };
    for (const chunked of [false, true]) {
      expect([await send(MOST_BODY_BYTES + 1, chunked), await send(MOST_BODY_BYTES, chunked)]).toEqual([413, 200]);
    }
    expect((await signIn(team, 'x'.repeat(2000))).status).toBe(413);
    expect((await ask(team, 'POST runs', bearer(team.token), '{"project":')).status).toBe(400);
    expect((await ask(team, 'POST session')).status).toBe(400);
    expect(team.log).toEqual([]);
  });
});
