// A tally for each project and day, so that an overview reads no run. It changes in the transaction that changes its runs.
import type { RunSummary } from '../../analytics/summary.ts';
import { sumTallies, TALLY_VERSION, type Tally, tallyOfAll } from '../../analytics/tally.ts';
import type { Connection, Sql, Tables } from './database/connection.ts';

type Day = Pick<Tables['days'], 'project_id' | 'day'>;

export function startOf(day: string): string {
  return `${day}T00:00:00.000Z`;
}

/** A row that a server of another release wrote, as in a rolling upgrade, is worked out afresh. */
export async function tallyIn(sql: Sql, row: Tables['days']): Promise<Tally> {
  return row.tally_version === TALLY_VERSION
    ? (JSON.parse(row.tally) as Tally)
    : tallyOfAll(await summariesOn(sql, row));
}

/** For runs that have just been stored, and are new to the day. */
export async function addToDay(sql: Sql, day: Day, added: readonly RunSummary[]): Promise<void> {
  const row = await sql
    .selectFrom('days')
    .selectAll()
    .where((is) => is.and(day))
    .executeTakeFirst();
  if (row?.tally_version !== TALLY_VERSION) return recountDay(sql, day);
  await saveDay(sql, day, sumTallies([JSON.parse(row.tally) as Tally, tallyOfAll(added)]));
}

export async function recountDay(sql: Sql, day: Day): Promise<void> {
  const summaries = await summariesOn(sql, day);
  if (summaries.length > 0) return saveDay(sql, day, tallyOfAll(summaries));
  await sql
    .deleteFrom('days')
    .where((is) => is.and(day))
    .execute();
}

/** A transaction for each day, so that other servers' pushes go on meanwhile and a crash loses no progress. */
export async function recountOutdatedDays(database: Connection): Promise<void> {
  const outdated = await database.read
    .selectFrom('days')
    .select(['project_id', 'day'])
    .where('tally_version', '!=', TALLY_VERSION)
    .execute();
  for (const day of outdated) await database.write((sql) => recountDay(sql, day));
}

async function summariesOn(sql: Sql, { project_id, day }: Day): Promise<RunSummary[]> {
  const rows = await sql
    .selectFrom('runs')
    .innerJoin('summaries', 'run_key', 'key')
    .select('summary')
    .where('project_id', '=', project_id)
    .where((is) => is.between('started_at', startOf(day), `${day}T23:59:59.999Z`))
    .execute();
  return rows.map(({ summary }) => JSON.parse(summary) as RunSummary);
}

async function saveDay(sql: Sql, day: Day, tally: Tally): Promise<void> {
  const contents = { tally_version: TALLY_VERSION, tally: JSON.stringify(tally) };
  await sql
    .insertInto('days')
    .values({ ...day, ...contents })
    .onConflict((conflict) => conflict.columns(['project_id', 'day']).doUpdateSet(contents))
    .execute();
}
