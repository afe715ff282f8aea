// For each schema, test/fixtures/team-database has a SQLite file, a PostgreSQL dump and what was put in both.
// They are never made again. A new migration adds its own three.
import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import pg from 'pg';
import { describe, expect, it } from 'vitest';
import { buildReport } from '../../../src/analytics/report.ts';
import { tallyByDay } from '../../../src/analytics/tally.ts';
import type { RunsAnswer } from '../../../src/dashboard/api.ts';
import { packageFile } from '../../../src/support/package-files.ts';
import { postBatch } from '../../../src/team/push/request.ts';
import type { PushBody, PushedRun } from '../../../src/team/push/wire.ts';
import { listTokens } from '../../../src/team/server/tokens.ts';
import { onPostgres, serverOn } from './databases.ts';
import { pushed, read, sqliteFile } from './servers.ts';

interface Contents {
  pushes: PushBody[];
  removed: PushedRun;
  /** The report as it was, less its recommendations. */
  figures: object;
}

const fixture = (name = '') => packageFile('test', 'fixtures', 'team-database', name);
const SCHEMAS = readdirSync(fixture()).flatMap((name) => /^(.*)\.json$/.exec(name)?.[1] ?? []);

function opensWhole(restore: (schema: string) => Promise<string>) {
  it.each(SCHEMAS)('opens a database of %s whole', async (schema) => {
    const { pushes, removed, figures }: Contents = JSON.parse(readFileSync(fixture(`${schema}.json`), 'utf8'));
    const sent = pushes.flatMap(({ project, runs }) =>
      runs.map(({ key, summary }) => ({ project: { name: project }, key, summary })),
    );
    const team = await serverOn(await restore(schema), 'nrt_in-use');
    expect((await read<RunsAnswer>(team, 'runs')).runs).toMatchObject(sent.toReversed());
    expect(await read(team, 'runs?q=ÉCRIRE')).toMatchObject({ total: 1 });
    expect(await read(team, 'runs?model=claude-opus-5-6')).toMatchObject({ total: 3 });
    // This fails where a tally has changed and TALLY_VERSION has not.
    const report = await read(team, 'report');
    expect(report).toEqual(buildReport(tallyByDay(sent.map(({ summary }) => summary))));
    // Both sides of that are today's code, so only the figures of the time can show one that is lost.
    expect(report).toMatchObject(figures);
    expect(await listTokens(team.database.read)).toMatchObject([
      { name: 'old', scopes: ['read'] },
      { name: 'team', scopes: ['read', 'write'], revoked_at: null },
    ]);
    await expect(read({ ...team, token: 'nrt_revoked' }, 'runs')).rejects.toThrow('answered 401');

    // A client of that release still pushes.
    const [{ project, runs }] = pushes;
    const again = [{ ...runs[0], revision: 0 }, runs[1], pushed(runs[1].summary, { who: 'someone else' }), removed];
    const results = await postBatch(team, { project, runs: again });
    // It is `updated` once a later release fills in a field that the client did not send.
    const known = expect.stringMatching(/^(unchanged|updated)$/);
    expect(results.map(({ outcome }) => outcome)).toEqual(['outdated', known, 'created', 'removed']);
    // A run from before names were noted gets one.
    expect(await read(team, `runs?q=team+${runs[1].summary.id}`)).toMatchObject({ total: 2 });
  });
}

describe('on SQLite', () => {
  opensWhole(async (schema) => {
    const file = sqliteFile();
    copyFileSync(fixture(`${schema}.db`), file);
    return file;
  });

  it('has a fixture of every schema', async () => {
    const { database } = await serverOn(sqliteFile());
    const versions = await database.read.selectFrom('schema_version').select('version').execute();
    expect(new Set(SCHEMAS)).toEqual(new Set(versions.map(({ version }) => `schema-${version}`)));
  });
});

onPostgres((cluster) => {
  opensWhole(async (schema) => {
    const url = await cluster().createDatabase();
    const client = new pg.Client(url);
    await client.connect();
    await client.query(readFileSync(fixture(`${schema}.sql`), 'utf8')).finally(() => client.end());
    return url;
  });
});
