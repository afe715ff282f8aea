import { Hono } from 'hono';
import { buildReport } from '../analytics/report.ts';
import type { ProjectsAnswer } from './api.ts';
import { HttpError } from './http-error.ts';
import { readPeriod, readRunQuery } from './query.ts';
import type { Source } from './source.ts';

const RUN = '/projects/:project/runs/:key';

/** The routes that read runs, the same for one's own machine and for a team. */
export function readingRoutes(source: Source): Hono {
  const routes = new Hono();
  routes.get('/report', async (c) => {
    const period = readPeriod(c.req.query());
    const projects = await source.projects(period);
    if (period.project !== undefined && projects.length === 0) notFound('project');
    return c.json(buildReport(projects.flatMap(({ days }) => days)));
  });
  routes.get('/projects', async (c) => {
    const found = await source.projects(readPeriod(c.req.query()));
    const projects = found
      .toSorted((a, b) => (b.lastRunAt ?? '').localeCompare(a.lastRunAt ?? ''))
      .map(({ project, lastRunAt, days, skipped }) => ({
        ...project,
        last_run_at: lastRunAt,
        report: buildReport(days),
        skipped,
      }));
    return c.json<ProjectsAnswer>({ projects });
  });
  routes.get('/runs', async (c) => c.json(await source.runs(readRunQuery(c.req.query()))));
  routes.get(RUN, async (c) => {
    return c.json((await source.run(c.req.param('project'), c.req.param('key'))) ?? notFound('run'));
  });
  routes.get(`${RUN}/diff`, async (c) => {
    return c.json((await source.diff(c.req.param('project'), c.req.param('key'))) ?? notFound('run'));
  });
  return routes;
}

function notFound(what: string): never {
  throw new HttpError(404, 'not_found', `There is no such ${what} here.`);
}
