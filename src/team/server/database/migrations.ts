// Kysely's own migrator takes no lock on SQLite, where two servers that start at once would both migrate.
import { sql } from 'kysely';
import { UserError } from '../../../support/errors.ts';
import type { Connection } from './connection.ts';

/** The statements of each version, in SQL that both databases take. Add to the end, and never edit a released one. */
const MIGRATIONS: string[][] = [
  [
    `create table tokens (
      hash text primary key,
      name text not null,
      scopes text not null,
      created_at text not null,
      revoked_at text
    )`,
    'create unique index tokens_in_use on tokens (name) where revoked_at is null',
    `create table sessions (
      hash text primary key,
      token_hash text not null references tokens (hash) on delete cascade,
      expires_at text not null
    )`,
    'create table projects (id text primary key, name text not null)',
    `create table runs (
      key text primary key,
      project_id text not null references projects (id),
      revision integer not null,
      started_at text not null,
      status text not null,
      search text not null
    )`,
    'create index runs_by_start on runs (started_at, key)',
    'create index runs_by_project on runs (project_id, started_at, key)',
    `create table summaries (
      run_key text primary key references runs (key) on delete cascade,
      summary text not null
    )`,
    `create table run_models (
      run_key text not null references runs (key) on delete cascade,
      model text not null,
      primary key (run_key, model)
    )`,
    `create table days (
      project_id text not null references projects (id),
      day text not null,
      tally_version integer not null,
      tally text not null,
      primary key (project_id, day)
    )`,
    'create table removed_runs (key text primary key)',
  ],
  ['alter table runs add column pushed_by text'],
];

/** All or nothing, and under the write lock, so a second server waits and then finds nothing to do. */
export function migrate(database: Connection): Promise<void> {
  return database.write(async (transaction) => {
    await sql`create table if not exists schema_version (version integer primary key)`.execute(transaction);
    const applied = await transaction.selectFrom('schema_version').select('version').execute();
    const current = Math.max(0, ...applied.map(({ version }) => version));
    if (current > MIGRATIONS.length) {
      throw new UserError(
        `a newer release has moved it to schema ${current}, and this one knows up to ${MIGRATIONS.length}. Upgrade NeuralRelay.`,
      );
    }
    for (const [offset, statements] of MIGRATIONS.slice(current).entries()) {
      for (const statement of statements) await sql.raw(statement).execute(transaction);
      await transaction
        .insertInto('schema_version')
        .values({ version: current + offset + 1 })
        .execute();
    }
  });
}
