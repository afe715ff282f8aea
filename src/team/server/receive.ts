// Takes in one push.
import * as z from 'zod';
import { dayOf } from '../../analytics/summary.ts';
import { runSummarySchema } from '../../analytics/summary-schema.ts';
import { LONGEST_PROJECT_NAME } from '../../config/team.ts';
import { groupBy } from '../../support/collections.ts';
import { MOST_RUNS, type PushedRun, type PushResult, RUN_KEY } from '../push/wire.ts';
import { firstProblem } from './body.ts';
import type { Connection, Sql, Tables } from './database/connection.ts';
import { addToDay, recountDay } from './days.ts';
import { hashOf } from './tokens.ts';

/** Each run is checked by itself, so that a bad one does not hold back the others. */
export const pushSchema = z.object({
  project: z
    .string()
    .trim()
    .max(LONGEST_PROJECT_NAME)
    .regex(/^[^\p{Cc}\p{Cs}]+$/u, 'Expected a name with no control characters'),
  runs: z.array(z.unknown()).max(MOST_RUNS),
});

const runSchema: z.ZodType<PushedRun> = z.object({
  key: z.string().regex(RUN_KEY, 'Expected 32 hexadecimal digits, in lower case'),
  revision: z.int32().min(0),
  summary: runSummarySchema,
});

/** A run as the database has it, or is about to. */
type Held = Pick<Tables['runs'], 'project_id' | 'revision'> & { summary: string };
type Stored = Held & Pick<Tables['runs'], 'started_at' | 'pushed_by'>;

export function receiveRuns(
  database: Connection,
  push: z.infer<typeof pushSchema>,
  pusher: string,
): Promise<PushResult[]> {
  const project = { id: hashOf(push.project).slice(0, 16), name: push.project };
  const checked = push.runs.map((run) => runSchema.safeParse(run));
  // PostgreSQL takes no empty list, and no run has the empty key.
  const keys = ['', ...checked.flatMap(({ data }) => data?.key ?? [])];
  return database.write(async (sql) => {
    const stored = await sql
      .selectFrom('runs')
      .innerJoin('summaries', 'run_key', 'key')
      .select(['key', 'project_id', 'revision', 'started_at', 'summary', 'pushed_by'])
      .where('key', 'in', keys)
      .execute();
    const removed = await sql.selectFrom('removed_runs').select('key').where('key', 'in', keys).execute();
    const before = new Map(stored.map((row) => [row.key, row]));
    // One push may have a run twice.
    const held = new Map<string, Held>(before);
    const taken = new Map<string, PushedRun>();
    const results = checked.map(({ data: run, error }): PushResult => {
      if (error) return { outcome: 'rejected', problem: firstProblem(error) };
      if (removed.some(({ key }) => key === run.key)) return { outcome: 'removed' };
      const offered = { project_id: project.id, revision: run.revision, summary: JSON.stringify(run.summary) };
      const outcome = outcomeOf(offered, held.get(run.key));
      if (outcome === 'created' || outcome === 'updated') {
        held.set(run.key, offered);
        taken.set(run.key, run);
      }
      return { outcome };
    });
    if (taken.size > 0) await storeRuns(sql, project, [...taken.values()], before);
    // The first name stays, since anyone who has a copy of the chain may push it again.
    const unnamed = sql.updateTable('runs').where('key', 'in', keys).where('pushed_by', 'is', null);
    await unnamed.set({ pushed_by: pusher }).execute();
    return results;
  });
}

/** The same state may come again under a new project name, or summarised by a later release. It is then taken. */
function outcomeOf(offered: Held, held: Held | undefined): PushResult['outcome'] {
  if (held === undefined) return 'created';
  if (offered.revision !== held.revision) return offered.revision > held.revision ? 'updated' : 'outdated';
  return offered.project_id === held.project_id && offered.summary === held.summary ? 'unchanged' : 'updated';
}

async function storeRuns(
  sql: Sql,
  project: Tables['projects'],
  runs: readonly PushedRun[],
  before: Map<string, Stored>,
): Promise<void> {
  const keys = runs.map(({ key }) => key);
  const rows = runs.map(({ key, revision, summary: { id, title, started_at, status } }) => {
    const search = `${id} ${title}`.toLowerCase();
    return { key, project_id: project.id, revision, started_at, status, search, pushed_by: before.get(key)?.pushed_by };
  });
  const summaries = runs.map(({ key, summary }) => ({ run_key: key, summary: JSON.stringify(summary) }));
  const models = runs.flatMap(({ key, summary }) =>
    [...new Set(summary.stages.map(({ model }) => model))].map((model) => ({ run_key: key, model })),
  );
  await sql
    .insertInto('projects')
    .values(project)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  await sql.deleteFrom('runs').where('key', 'in', keys).execute();
  await sql.insertInto('runs').values(rows).execute();
  await sql.insertInto('summaries').values(summaries).execute();
  if (models.length > 0) await sql.insertInto('run_models').values(models).execute();

  const pushed = runs.map(({ summary }) => summary);
  for (const [day, added] of groupBy(pushed, dayOf)) await addToDay(sql, { project_id: project.id, day }, added);
  // A tally can only grow, so a day that a run has left is counted again, and after the rest.
  const left = keys
    .flatMap((key) => before.get(key) ?? [])
    .map((run) => ({ project_id: run.project_id, day: dayOf(run) }));
  for (const day of new Map(left.map((one) => [`${one.project_id} ${one.day}`, one])).values())
    await recountDay(sql, day);
}
