import { describe, expect, it } from 'vitest';
import { crashTrial } from '../../../bench/team/crash.ts';
import { withUnknownCosts } from '../../../src/analytics/cost-json.ts';
import { buildReport } from '../../../src/analytics/report.ts';
import type { RunSummary } from '../../../src/analytics/summary.ts';
import { TALLY_VERSION, tallyByDay } from '../../../src/analytics/tally.ts';
import type { ProjectsAnswer, RunsAnswer } from '../../../src/dashboard/api.ts';
import { postBatch } from '../../../src/team/push/request.ts';
import { aStage, aSummary, inventSummaries } from '../../support/summaries.ts';
import { onEachDatabase, serverOn } from './databases.ts';
import { fullToken, pushed, read, type TeamServer } from './servers.ts';

function post(team: TeamServer, body: unknown) {
  const headers = { Authorization: `Bearer ${team.token}` };
  return fetch(`${team.server}/api/v1/runs`, { method: 'POST', headers, body: JSON.stringify(body) });
}

async function push(team: TeamServer, runs: ReturnType<typeof pushed>[], project = 'acme/shop') {
  return (await postBatch(team, { project, runs })).map(({ outcome }) => outcome);
}

async function titles(team: TeamServer, query: Record<string, string> = {}) {
  const { runs } = await read<RunsAnswer>(team, `runs?${new URLSearchParams(query)}`);
  return runs.map(({ summary }) => summary.title);
}

function reportOf(summaries: RunSummary[]) {
  return JSON.parse(JSON.stringify(buildReport(tallyByDay(summaries)), withUnknownCosts));
}

const titled = (title: string, given: Partial<RunSummary> = {}) =>
  pushed(aSummary({ title, ...given }), { who: title });

onEachDatabase((newDatabase) => {
  const emptyServer = async () => serverOn(await newDatabase());

  describe('a push', () => {
    it('can be repeated, and keeps apart two runs with the same id', async () => {
      const team = await emptyServer();
      const runs = [titled('Mine'), titled('Yours')];
      expect(await push(team, runs)).toEqual(['created', 'created']);
      expect(await push(team, runs)).toEqual(['unchanged', 'unchanged']);
      expect(await read(team, 'report')).toEqual(reportOf(runs.map(({ summary }) => summary)));
    });

    it('is known by the token that first sent it', async () => {
      const location = await newDatabase();
      const team = await serverOn(location, await fullToken(location, 'Ada'));
      const colleague = { ...team, token: await fullToken(location, 'bob') };
      await push(team, [titled('Mine')]);
      expect(await push(colleague, [{ ...titled('Mine'), revision: 2 }, titled('Yours')])).toEqual([
        'updated',
        'created',
      ]);
      const { runs } = await read<RunsAnswer>(team, 'runs?q=ada');
      expect(runs).toMatchObject([{ pushed_by: 'Ada', summary: { title: 'Mine' } }]);
      expect(await read(team, `projects/${runs[0].project.id}/runs/${runs[0].key}`)).toMatchObject({
        pushed_by: 'Ada',
      });
      expect(await titles(team, { q: 'bob' })).toEqual(['Yours']);
    });

    it('replaces a state with a later one, and never with an earlier, even within a batch', async () => {
      const team = await emptyServer();
      const state = (revision: number, status: string, model: string) =>
        pushed(aSummary({ status, stages: [aStage({ model })] }), { revision });
      const [paused, failed, approved] = [state(3, 'paused', 'a'), state(5, 'failed', 'b'), state(9, 'approved', 'c')];
      expect(await push(team, [paused])).toEqual(['created']);
      expect(await push(team, [approved, failed, approved])).toEqual(['updated', 'outdated', 'unchanged']);
      expect(await push(team, [paused])).toEqual(['outdated']);
      expect(await read(team, 'report')).toEqual(reportOf([approved.summary]));
      expect(await titles(team, { model: 'a' })).toEqual([]);
    });

    it('moves a run that comes again under another project or day, and leaves nothing behind', async () => {
      const team = await emptyServer();
      await push(team, [pushed(aSummary({ started_at: '2026-03-01T23:59:59.999Z' }))], 'old name');
      const moved = aSummary({ started_at: '2026-03-02T00:00:00.000Z' });
      expect(await push(team, [pushed(moved)], 'new name')).toEqual(['updated']);
      const { projects } = await read<ProjectsAnswer>(team, 'projects');
      expect(projects).toMatchObject([{ name: 'new name', last_run_at: moved.started_at, report: reportOf([moved]) }]);
      expect(await team.database.read.selectFrom('days').select('day').execute()).toEqual([{ day: '2026-03-02' }]);
    });

    it('takes the good runs around the bad ones, and says what is wrong with each', async () => {
      const team = await emptyServer();
      const bad = [
        titled('a \0 b'),
        titled('half \ud83d'),
        { ...titled('x'), key: "'; drop table runs; --" },
        { ...titled('x'), revision: 2 ** 31 },
        titled('x', { started_at: 'yesterday' }),
        null,
      ];
      const { results } = await (await post(team, { project: 'p', runs: [...bad, titled('Good 🙂')] })).json();
      const faults = ['summary.title', 'summary.title', 'key', 'revision', 'summary.started_at', 'The value'];
      expect(results).toEqual([
        ...faults.map((field) => ({ outcome: 'rejected', problem: expect.stringContaining(`${field}: `) })),
        { outcome: 'created' },
      ]);
      expect(await titles(team)).toEqual(['Good 🙂']);
      expect(await push(team, bad.slice(0, 1))).toEqual(['rejected']);
    });

    it('is refused whole where it names no usable project, or has too many runs', async () => {
      const team = await emptyServer();
      const bodies = [[], { runs: [] }, ...['', ' ', 'a\0', '\ud800'].map((project) => ({ project, runs: [] }))];
      for (const body of [...bodies, { project: 'p', runs: Array(101).fill(null) }]) {
        expect(await (await post(team, body)).json()).toMatchObject({ error: { code: 'bad_request' } });
      }
    });

    it('stores nothing of a batch that fails part way, and does not acknowledge it', async () => {
      const team = await emptyServer();
      await team.database.write((sql) => sql.schema.alterTable('days').renameTo('elsewhere').execute());
      await expect(push(team, [titled('Lost')])).rejects.toMatchObject({ code: 'unreachable' });
      await team.database.write((sql) => sql.schema.alterTable('elsewhere').renameTo('days').execute());
      expect(await push(team, [titled('Lost')])).toEqual(['created']);
    });

    it('loses and doubles nothing when the server is killed among many pushers', async () => {
      const result = await crashTrial(await newDatabase(), { pushers: 8, runsEach: 9 });
      expect(result).toMatchObject({ runs: 72, lost: 0, doubled: 0, overviewIsExact: true });
      expect(result.failedPushes).toBeGreaterThan(0);
    });
  });

  describe('the overview', () => {
    const summaries = [...inventSummaries({ runs: 60, days: 6, legacy: 0.1 })];
    const runs = summaries.map((summary) => pushed(summary));

    it('equals the report of the same runs, by project and period, with no run read', async () => {
      const team = await emptyServer();
      await push(team, runs.slice(0, 25), 'early');
      await push(team, runs.slice(25, 45), 'late');
      await push(team, runs.slice(45), 'late');
      await team.database.write((sql) => sql.deleteFrom('summaries').execute());
      const { projects } = await read<ProjectsAnswer>(team, 'projects');
      expect(projects.map(({ name }) => name)).toEqual(['late', 'early']);
      expect(await read(team, 'report')).toEqual(reportOf(summaries));
      expect(await read(team, `report?project=${projects[0].id}`)).toEqual(reportOf(summaries.slice(25)));
      const recent = summaries.filter(({ started_at }) => started_at >= '2026-05-30');
      expect(await read(team, 'report?since=2026-05-30')).toEqual(reportOf(recent));
    });

    it('never trusts the tallies of another release, and rebuilds them at the start', async () => {
      const location = await newDatabase();
      const team = await serverOn(location);
      await push(team, runs.slice(0, -1));
      const foreign = { tally_version: TALLY_VERSION + 1, tally: '{"runs":1000}' };
      await team.database.write((sql) => sql.updateTable('days').set(foreign).execute());
      await push(team, runs.slice(-1));
      expect(await read(team, 'report')).toEqual(reportOf(summaries));

      const restarted = await serverOn(location, team.token);
      await team.database.write((sql) => sql.deleteFrom('summaries').execute());
      expect(await read(restarted, 'report')).toEqual(reportOf(summaries));
    });
  });

  describe('the list of runs', () => {
    it('searches for words as they are typed, in any case', async () => {
      const team = await emptyServer();
      const all = ['100% done', 'snake_case', 'snakeXcase', 'C:\\temp!', 'ÉCOLE Привет', "it's; --"];
      await push(
        team,
        all.map((title) => titled(title)),
      );
      const found = { '%': [0], e_c: [1], '\\': [3], '!': [3], 'приВЕТ école': [4], "'": [5], 'snake done': [] };
      for (const [q, places] of Object.entries(found)) {
        expect({ q, found: await titles(team, { q }) }).toEqual({ q, found: places.map((place) => all[place]) });
      }
      expect(await titles(team, { q: '20260302-1\0' })).toHaveLength(all.length);
    });

    it('filters and pages, newest first', async () => {
      const team = await emptyServer();
      const on = (day: number, status: string, model: string) =>
        titled(`Day ${day}`, { started_at: `2026-03-0${day}T00:00:00.000Z`, status, stages: [aStage({ model })] });
      await push(team, [on(2, 'failed', 'opus'), on(1, 'approved', 'opus'), on(3, 'approved', 'Opus')]);
      await push(team, [on(4, 'approved', 'haiku')], 'other');
      const page = await read<RunsAnswer>(team, 'runs?limit=2&offset=1');
      expect(page).toMatchObject({
        total: 4,
        runs: [{ summary: { title: 'Day 3' } }, { summary: { title: 'Day 2' } }],
      });
      expect(await titles(team, { model: 'opus' })).toEqual(['Day 2', 'Day 1']);
      expect(await titles(team, { status: 'approved', since: '2026-03-03' })).toEqual(['Day 4', 'Day 3']);
      expect(await titles(team, { project: page.runs[0].project.id })).toEqual(['Day 3', 'Day 2', 'Day 1']);
    });

    it('gives one run with no detail or diff, and nothing for a key that is not one', async () => {
      const team = await emptyServer();
      await push(team, [titled('One')]);
      const [run] = (await read<RunsAnswer>(team, 'runs')).runs;
      const path = `projects/${run.project.id}/runs/${run.key}`;
      expect(await read(team, path)).toEqual({ ...run, detail: null });
      expect(await read(team, `${path}/diff`)).toMatchObject({ files: null });
      for (const missing of [`projects/%00/runs/${run.key}`, `${path}%00`, 'report?project=none']) {
        await expect(read(team, missing)).rejects.toThrow('answered 404');
      }
    });
  });
});
