import { type Expression, type ExpressionBuilder, type SqlBool, sql as template } from 'kysely';
import type { RunSummary } from '../../analytics/summary.ts';
import type { ListedRun, RunsAnswer } from '../../dashboard/api.ts';
import type { Period, ProjectDays, RunQuery, Source } from '../../dashboard/source.ts';
import { RUN_KEY } from '../push/wire.ts';
import type { Sql, Tables } from './database/connection.ts';
import { startOf, tallyIn } from './days.ts';

const NO_DIFF = { files: null, why_not: 'A team server has only summaries. The change stays where the run was made.' };

export function databaseSource(sql: Sql): Source {
  const find = async (project: string, key: string): Promise<ListedRun | undefined> => {
    // It comes from a URL, and PostgreSQL takes a NUL for an error.
    const [run] = RUN_KEY.test(key) ? await runsWithKeys(sql, [key]) : [];
    return run?.project.id === project ? run : undefined;
  };
  return {
    projects: (period) => projectDays(sql, period),
    runs: (query) => matchingRuns(sql, query),
    run: (project, key) => find(project, key).then((run) => run && { ...run, detail: null }),
    diff: (project, key) => find(project, key).then((run) => run && NO_DIFF),
  };
}

async function projectDays(sql: Sql, { project, since }: Period): Promise<ProjectDays[]> {
  const projects = await sql
    .selectFrom('projects')
    .select((each) => [
      'id',
      'name',
      each
        .selectFrom('runs')
        .select('started_at')
        .whereRef('project_id', '=', 'id')
        .orderBy('started_at', 'desc')
        .limit(1)
        .as('lastRunAt'),
    ])
    .where((is) => is.and({ id: project }))
    .execute();
  // A project is left with no run when its runs are pushed again under another name.
  return Promise.all(
    projects
      .filter(({ lastRunAt }) => lastRunAt !== null)
      .map(async ({ id, name, lastRunAt }) => ({
        project: { id, name, path: null },
        lastRunAt,
        days: await daysOf(sql, id, since),
        skipped: [],
      })),
  );
}

async function daysOf(sql: Sql, project: string, since: string | undefined): Promise<ProjectDays['days']> {
  const all = sql.selectFrom('days').selectAll().where('project_id', '=', project);
  const rows = await (since === undefined ? all : all.where('day', '>=', since)).execute();
  return Promise.all(rows.map(async (row) => ({ day: row.day, tally: await tallyIn(sql, row) })));
}

async function matchingRuns(sql: Sql, query: RunQuery): Promise<RunsAnswer> {
  const matching = sql.selectFrom('runs').where((is) => is.and(conditions(is, query)));
  const { total } = await matching.select(({ fn }) => fn.countAll().as('total')).executeTakeFirstOrThrow();
  const page = await matching
    .select('key')
    .orderBy('started_at', 'desc')
    .orderBy('key', 'desc')
    .limit(query.limit)
    .offset(query.offset)
    .execute();
  const keys = page.map(({ key }) => key);
  // pg gives a count as text.
  return { runs: keys.length > 0 ? await runsWithKeys(sql, keys) : [], total: Number(total) };
}

function conditions(is: ExpressionBuilder<Tables, 'runs'>, query: RunQuery): Expression<SqlBool>[] {
  const { project, since, status, model, words } = query;
  const all: Expression<SqlBool>[] = words.map(searchHas);
  if (project !== undefined) all.push(is('project_id', '=', project));
  if (since !== undefined) all.push(is('started_at', '>=', startOf(since)));
  if (status !== undefined) all.push(is('status', '=', status));
  if (model !== undefined)
    all.push(is('key', 'in', is.selectFrom('run_models').select('run_key').where('model', '=', model)));
  return all;
}

function searchHas(word: string): Expression<SqlBool> {
  const pattern = `%${word.replace(/[!%_]/g, '!$&')}%`;
  return template<SqlBool>`(search like ${pattern} escape '!' or lower(pushed_by) like ${pattern} escape '!')`;
}

async function runsWithKeys(sql: Sql, keys: string[]): Promise<ListedRun[]> {
  const rows = await sql
    .selectFrom('runs')
    .innerJoin('summaries', 'run_key', 'key')
    .innerJoin('projects', 'id', 'project_id')
    .select(['key', 'id', 'name', 'summary', 'pushed_by'])
    .where('key', 'in', keys)
    .orderBy('started_at', 'desc')
    .orderBy('key', 'desc')
    .execute();
  return rows.map(({ key, id, name, summary, pushed_by }) => ({
    project: { id, name, path: null },
    key,
    summary: JSON.parse(summary) as RunSummary,
    pushed_by,
  }));
}
