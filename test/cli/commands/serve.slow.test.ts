import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { scratchFolder } from '../../support/project.ts';
import { launchCli, sealedEnv } from '../../support/sealed.ts';
import { launchServer, read, sqliteFile } from '../../team/server/servers.ts';

const cli = (args: string, env = sealedEnv()) => launchCli(args.split(' '), { cwd: scratchFolder(), env }).finished;

it('takes a token that is made while it runs, drops it when revoked, and ends cleanly', async () => {
  const file = sqliteFile();
  const { url, child, finished } = await launchServer(file);
  onTestFinished(() => void child.kill());
  const token = (await cli(`token create laptop --scope read --database ${file}`)).stdout.trim();
  expect(await read({ server: url, token }, 'runs')).toEqual({ runs: [], total: 0 });

  const revoked = JSON.parse((await cli(`token revoke laptop --json --database ${file}`)).stdout);
  expect(revoked).toEqual({
    name: 'laptop',
    scopes: ['read'],
    created_at: expect.any(String),
    revoked_at: expect.any(String),
  });
  await expect(read({ server: url, token }, 'runs')).rejects.toThrow('answered 401');
  expect((await cli(`token list --database ${file}`)).stdout).toMatch(/laptop +read +[\d-]{10} +[\d-]{10}\n$/);

  child.kill('SIGTERM');
  expect(await finished).toMatchObject({ code: 0, stderr: expect.stringContaining('There is no token yet') });
  expect(statSync(`${file}-wal`, { throwIfNoEntry: false })?.size ?? 0).toBe(0);
  expect(await cli(`serve --host 0.0.0.0 --port 0 --database ${file}`)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/will not listen on "0.0.0.0" while it has no token.*token create/),
  });
});

it("keeps its database in the user's data folder, for that user alone", async () => {
  const env = sealedEnv();
  const created = JSON.parse((await cli('token create ci --scope write,read --json', env)).stdout);
  expect(created).toMatchObject({ scopes: ['read', 'write'], token: expect.stringMatching(/^nrt_[\w-]{43}$/) });
  const { database, tokens } = JSON.parse((await cli('token list --json', env)).stdout);
  expect(tokens).toEqual([{ ...created, token: undefined }]);
  expect([database.startsWith(env.HOME), statSync(database).mode & 0o777]).toEqual([true, 0o600]);
});

it.each([
  ['token create ci --scope admin', '--scope: expected read, write or read,write, got "admin"'],
  ['token create ../ci --scope read', 'Expected a name'],
  ['token revoke ci', 'There is no database at'],
  ['serve --host=', '--host: expected an address'],
])('refuses %s, and makes no database', async (args, message) => {
  const file = join(scratchFolder(), 'typo.db');
  expect(await cli(`${args} --database ${file}`)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(existsSync(file)).toBe(false);
});
