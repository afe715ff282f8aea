import { type Context, Hono } from 'hono';
import { withUnknownCosts } from '../analytics/cost-json.ts';
import { firstDay } from '../analytics/period.ts';
import { buildReport } from '../analytics/report.ts';
import { withWholeCost } from '../analytics/summary.ts';
import { oneLine } from '../support/text.ts';
import type { ListedRun, ProjectsAnswer } from './api.ts';
import { badRequest, noSuch } from './http-error.ts';
import type { Period, RunQuery, Source } from './source.ts';

type Parameters = Record<string, string | undefined>;

const RUN = '/projects/:project/runs/:key';
const USUAL_PAGE = 50;
const LONGEST_PAGE = 200;
const LAST_OFFSET = 100_000_000;
const LONGEST_TEXT = 200;

/** The routes that read runs, the same for one's own machine and for a team. */
export function readingRoutes(source: Source): Hono {
  const routes = new Hono();
  routes.get('/report', async (c) => {
    const period = readPeriod(c.req.query());
    const projects = await source.projects(period);
    if (period.project !== undefined && projects.length === 0) throw noSuch('project');
    return answer(c, buildReport(projects.flatMap(({ days }) => days)));
  });
  routes.get('/projects', async (c) => {
    const found = await source.projects(readPeriod(c.req.query()));
    const projects = found
      .toSorted((a, b) => (b.lastRunAt ?? '').localeCompare(a.lastRunAt ?? ''))
      .map(({ project, lastRunAt, days, skipped, copies }) => ({
        ...project,
        last_run_at: lastRunAt,
        report: buildReport(days),
        skipped,
        copied_runs: copies,
      }));
    return answer(c, { projects } satisfies ProjectsAnswer);
  });
  routes.get('/runs', async (c) => {
    const found = await source.runs(readRunQuery(c.req.query()));
    return answer(c, { ...found, runs: found.runs.map(shownRun) });
  });
  routes.get(RUN, async (c) => {
    const run = await source.run(c.req.param('project'), c.req.param('key'));
    if (run === undefined) throw noSuch('run');
    return answer(c, shownRun(run));
  });
  routes.get(`${RUN}/diff`, async (c) => {
    const diff = await source.diff(c.req.param('project'), c.req.param('key'));
    if (diff === undefined) throw noSuch('run');
    return c.json(diff);
  });
  return routes;
}

function answer(c: Context, value: object): Response {
  return c.body(JSON.stringify(value, withUnknownCosts), 200, { 'Content-Type': 'application/json' });
}

function shownRun(run: ListedRun): ListedRun {
  return { ...run, summary: withWholeCost(run.summary) };
}

function readPeriod(given: Parameters): Period {
  const since = text(given, 'since');
  const expected = 'an age, such as 30d, or a date, such as 2026-03-01';
  const day = since && (firstDay(since, Date.now()) ?? refuse('since', since, expected));
  return { project: text(given, 'project'), since: day };
}

function readRunQuery(given: Parameters): RunQuery {
  return {
    ...readPeriod(given),
    status: text(given, 'status'),
    model: text(given, 'model'),
    words: text(given, 'q')?.toLowerCase().split(' ') ?? [],
    limit: wholeNumber(given, 'limit', 1, LONGEST_PAGE) ?? USUAL_PAGE,
    offset: wholeNumber(given, 'offset', 0, LAST_OFFSET) ?? 0,
  };
}

function refuse(name: string, written: string, expected: string): never {
  throw badRequest(`${name}: "${oneLine(written, 40)}" is not ${expected}.`);
}

/** A form sends a field that was left empty, which means no filter. */
function text(given: Parameters, name: string): string | undefined {
  const value = oneLine(given[name] ?? '');
  if (value.length > LONGEST_TEXT) refuse(name, value, `within ${LONGEST_TEXT} characters`);
  return value === '' ? undefined : value;
}

function wholeNumber(given: Parameters, name: string, least: number, most: number): number | undefined {
  const written = text(given, name);
  if (written === undefined) return undefined;
  const value = /^\d+$/.test(written) ? Number(written) : Number.NaN;
  return value >= least && value <= most ? value : refuse(name, written, `a whole number from ${least} to ${most}`);
}
