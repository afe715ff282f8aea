import { Hono } from 'hono';
import { buildReport } from '../analytics/report.ts';
import type { ProjectsAnswer, ReportAnswer } from './api.ts';
import { HttpError } from './http-error.ts';
import { readPeriod, readRunQuery } from './query.ts';
import type { Source } from './source.ts';

/** The routes that read runs, the same for one's own machine and for a team. */
export function readingRoutes(source: Source): Hono {
  const routes = new Hono();
  routes.get('/report', async (c) => {
    const period = readPeriod(c.req.query(), Date.now());
    const projects = await source.projects(period);
    if (period.project !== undefined && projects.length === 0) throw notFound('project');
    return c.json<ReportAnswer>(buildReport(projects.flatMap(({ days }) => days)));
  });
  routes.get('/projects', async (c) => {
    const found = await source.projects(readPeriod(c.req.query(), Date.now()));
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
  routes.get('/runs', async (c) => c.json(await source.runs(readRunQuery(c.req.query(), Date.now()))));
  routes.get('/projects/:project/runs/:key', async (c) => {
    const run = await source.run(c.req.param('project'), c.req.param('key'));
    if (run === undefined) throw notFound('run');
    return c.json(run);
  });
  routes.get('/projects/:project/runs/:key/diff', async (c) => {
    const diff = await source.diff(c.req.param('project'), c.req.param('key'));
    if (diff === undefined) throw notFound('run');
    return c.json(diff);
  });
  return routes;
}

function notFound(what: string): HttpError {
  return new HttpError(404, 'not_found', `There is no such ${what} here.`);
}
