import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { sql } from 'kysely';
import { describe, expect, it, onTestFinished } from 'vitest';
import { postBatch } from '../../../src/team/push/request.ts';
import { locateDatabase, withDatabase } from '../../../src/team/server/database/open.ts';
import { scratchFolder } from '../../support/project.ts';
import { aSummary, inventSummaries } from '../../support/summaries.ts';
import { onEachDatabase, onPostgres, serverOn } from './databases.ts';
import { fullToken, launchServer, pushed, read, sqliteFile } from './servers.ts';

function open(location: string, work: Parameters<typeof withDatabase>[1] = async () => {}) {
  return withDatabase(locateDatabase(location, {}), work);
}

describe('where the database is', () => {
  it('is the flag, else the environment, else the data folder', () => {
    const env = { NEURALRELAY_DATABASE: 'from-env.db' };
    expect(locateDatabase('given.db', env).label).toBe(resolve('given.db'));
    expect(locateDatabase(undefined, env).label).toBe(resolve('from-env.db'));
    expect(locateDatabase(undefined, { NEURALRELAY_DATABASE: '' }).label).toMatch(/neuralrelay.*team\.db$/);
  });

  it.each([
    ['postgres://me:secret@db:5432/relay', 'postgres://db:5432/relay'],
    ['postgresql://me:se@cret@db/relay?sslmode=require', 'postgres://db/relay'],
    ['postgres:///relay?host=/run/postgresql&password=secret', 'postgres:///relay'],
  ])('shows %s without its password', (url, label) => {
    expect(locateDatabase(url, {})).toEqual({ kind: 'postgres', url, label });
  });

  it.each([
    'postgres://me:1/secret@db/relay',
    'postgres://me:secret#1@db/relay',
    'postgres:/me:secret@db/relay',
    'me:secret@db/relay',
    'mysql://me:secret@db/relay',
    'host=db password=secret',
    ':memory:',
    '',
  ])('refuses "%s" without repeating it', (given) => {
    expect(() => locateDatabase(given, {})).toThrow(/^--database: expected(?!.*secret)/);
  });
});

describe('a SQLite path that is wrong', () => {
  it('is named, and a file of another kind is left as it was', async () => {
    await expect(open(scratchFolder())).rejects.toThrow(/Cannot use the database at .*EISDIR/);
    const [file, notes] = [sqliteFile(), 'These are my notes.\n'.repeat(50)];
    writeFileSync(file, notes);
    await expect(open(file)).rejects.toThrow(`${file}: file is not a database`);
    expect(readFileSync(file, 'utf8')).toBe(notes);
  });
});

onEachDatabase((newDatabase) => {
  it('is set up once by servers that start together, whose pushes then add up', async () => {
    const location = await newDatabase();
    const servers = await Promise.all([1, 2, 3].map(() => launchServer(location)));
    onTestFinished(() => servers.forEach(({ child }) => void child.kill()));
    const token = await fullToken(location);
    const summaries = [...inventSummaries({ runs: 12, days: 1 })];
    const pushes = servers.flatMap(({ url }) =>
      summaries.map((summary) =>
        postBatch({ server: url, token }, { project: 'p', runs: [pushed(summary), pushed(summary, { who: url })] }),
      ),
    );
    const created = (await Promise.all(pushes)).flat().filter(({ outcome }) => outcome === 'created');
    expect(created).toHaveLength(48);
    expect(await read({ server: servers[0].url, token }, 'report')).toMatchObject({ runs: 48 });
  });

  it('refuses the database of a newer release', async () => {
    const location = await newDatabase();
    await open(location, (database) =>
      database.write((to) => to.insertInto('schema_version').values({ version: 99 }).execute()),
    );
    await expect(open(location)).rejects.toThrow(/a newer release has moved it to schema 99.*Upgrade NeuralRelay/);
  });

  it('leaves no part of a migration that fails', async () => {
    const location = await newDatabase();
    await open(location, async (database) => {
      const ours = ['days', 'run_models', 'summaries', 'runs', 'projects', 'sessions', 'tokens', 'schema_version'];
      for (const table of ['removed_runs', ...ours]) await database.read.schema.dropTable(table).execute();
      await sql`create table runs (theirs text)`.execute(database.read);
      await expect(open(location)).rejects.toThrow(/runs.* already exists/);
      expect((await database.read.introspection.getTables()).map(({ name }) => name)).toEqual(['runs']);
    });
  });
});

onPostgres((cluster) => {
  it('says that it is unwell while PostgreSQL is down, even mid-transaction, and recovers', async () => {
    const team = await serverOn(await cluster().createDatabase());
    const push = () => postBatch(team, { project: 'p', runs: [pushed(aSummary())] });
    await read(team, 'health');
    const interrupted = team.database.write(() => cluster().stop());
    await expect(interrupted).rejects.toThrow(/connection/i);
    await expect(read(team, 'health')).rejects.toThrow('answered 503');
    await expect(push()).rejects.toMatchObject({ code: 'unreachable' });
    await cluster().start();
    expect(await push()).toMatchObject([{ outcome: 'created' }]);
    expect(await read(team, 'health')).toEqual({ status: 'ok' });
    expect(team.log.join()).not.toContain(cluster().password);
  });

  it('says why it cannot connect, without the password', async () => {
    const url = (await cluster().createDatabase()).replace(cluster().password, 'mistaken');
    await expect(open(url)).rejects.toThrow(/^(?!.*mistaken).*password authentication failed/);
    await expect(open(url.replace(':mistaken', ''))).rejects.toThrow('it needs a password');
  });

  it('refuses a database that cannot hold all text', async () => {
    const url = await cluster().createDatabase("encoding 'LATIN1' template template0");
    await expect(open(url)).rejects.toThrow('its encoding is LATIN1, and must be UTF8');
  });
});
