import type { Kysely } from 'kysely';

/** The schema as the latest migration leaves it. Times are ISO 8601 in UTC, and so sort as text. */
export interface Tables {
  schema_version: { version: number };
  tokens: { hash: string; name: string; scopes: string; created_at: string; revoked_at: string | null };
  sessions: { hash: string; token_hash: string; expires_at: string };
  projects: { id: string; name: string };
  /** What lists filter on. `search` is lowered here, since the two databases lower letters beyond ASCII differently. */
  runs: {
    key: string;
    project_id: string;
    revision: number;
    started_at: string;
    status: string;
    search: string;
    /** The name of the token that first pushed it. */
    pushed_by: string | null;
  };
  /** A `RunSummary` as JSON, apart from `runs` so that a search need not read it. */
  summaries: { run_key: string; summary: string };
  run_models: { run_key: string; model: string };
  /** A `Tally` as JSON, of the runs that a project started on a day. */
  days: { project_id: string; day: string; tally_version: number; tally: string };
  /** Refused from then on, since their owners' next push would bring them back. */
  removed_runs: { key: string };
}

export type Sql = Kysely<Tables>;

/** All that differs between SQLite and PostgreSQL is behind this. */
export interface Connection {
  read: Sql;
  /**
   * A transaction that no other write overlaps, from this process or another, so what it has read stays true until it
   * commits. It resolves once its changes are on disk.
   */
  write<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}
