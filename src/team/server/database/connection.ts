import type { Kysely } from 'kysely';
import type { Tables } from './tables.ts';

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
