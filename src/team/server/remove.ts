// Takes out what should never have been pushed.
import { dayOf } from '../../analytics/summary.ts';
import { UserError } from '../../support/errors.ts';
import { listSome, oneLine } from '../../support/text.ts';
import type { Connection, Sql, Tables } from './database/connection.ts';
import { recountDay } from './days.ts';

export interface Removal {
  /** Its name. */
  project: string;
  /** How many. */
  removed: number;
}

/** `project` is a name or an id. */
export function removeRun(database: Connection, project: string, key: string): Promise<Removal> {
  return database.write(async (sql) => {
    const { id, name } = await findProject(sql, project);
    const run = await sql
      .deleteFrom('runs')
      .where((is) => is.and({ project_id: id, key }))
      .returning('started_at')
      .executeTakeFirst();
    if (run === undefined) {
      throw new UserError(
        `${name} has no run with the key "${oneLine(key, 40)}". A key is the 32 characters that end the address of a run's page.`,
      );
    }
    await sql.insertInto('removed_runs').values({ key }).execute();
    await recountDay(sql, { project_id: id, day: dayOf(run) });
    return { project: name, removed: 1 };
  });
}

export function removeProject(database: Connection, project: string): Promise<Removal> {
  return database.write(async (sql) => {
    const { id, name } = await findProject(sql, project);
    const keys = sql.selectFrom('runs').select('key').where('project_id', '=', id);
    await sql.insertInto('removed_runs').columns(['key']).expression(keys).execute();
    const { numDeletedRows } = await sql.deleteFrom('runs').where('project_id', '=', id).executeTakeFirstOrThrow();
    await sql.deleteFrom('days').where('project_id', '=', id).execute();
    await sql.deleteFrom('projects').where('id', '=', id).execute();
    return { project: name, removed: Number(numDeletedRows) };
  });
}

async function findProject(sql: Sql, wanted: string): Promise<Tables['projects']> {
  const projects = await sql.selectFrom('projects').selectAll().orderBy('name').execute();
  const project = projects.find(({ id }) => id === wanted) ?? projects.find(({ name }) => name === wanted);
  if (project !== undefined) return project;
  const names = projects.map(({ name }) => name);
  const known = names.length > 0 ? `It has ${listSome(names, 10)}.` : 'It has none.';
  throw new UserError(`The database has no project "${oneLine(wanted, 100)}". ${known}`);
}
