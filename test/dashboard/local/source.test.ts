import fs, { appendFileSync, cpSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { projectAt } from '../../../src/chain/known-projects.ts';
import { parseSince } from '../../../src/cli/when.ts';
import { localSource } from '../../../src/dashboard/local/source.ts';
import { readingRoutes } from '../../../src/dashboard/routes.ts';
import { folderWith, scratchFolder } from '../../support/project.ts';
import { begin, billed, finish, halt, ID, journalText, opening, START, writeChain } from '../../views/runs.ts';

const DAY_MS = 86_400_000;
const STAGE = [...begin(1), billed(4321, 0.5), finish({})];

function project(journal = journalText(opening(), ...STAGE, halt('passed'))) {
  const root = scratchFolder();
  writeChain(root, ID, { 'journal.jsonl': journal, '01-dev-agent.json': '{}' });
  return projectAt(root);
}

function api(...projects) {
  const routes = readingRoutes(localSource(() => projects));
  return async (path) => (await routes.request(`/${path}`)).json();
}

it.each([
  ['7d', 6.4, 1],
  ['7d', 6.6, 0],
  ['1w', 6.6, 0],
  ['2026-03-01', 9, 1],
  ['2026-03-02', 9, 0],
])('takes %s as `report` does, %d days after a run at noon', async (since, days, runs) => {
  const now = START + days * DAY_MS;
  vi.spyOn(Date, 'now').mockReturnValue(now);
  expect(await api(project())(`report?since=${since}`)).toMatchObject({ runs });
  expect(Number(START >= Date.parse(parseSince(since, now)))).toBe(runs);
});

it("counts a copied project's run once, where it has got furthest", async () => {
  const original = project();
  const copy = projectAt(scratchFolder());
  cpSync(original.root, copy.root, { recursive: true });
  const ask = api(original, copy, project(journalText(opening({ task: 'Begun in the same second' }), halt('failed'))));
  const holders = async () => (await ask('runs')).runs.map(({ project: { id } }) => id);
  expect(await ask('report')).toMatchObject({ runs: 2, usage: { cost_usd: 0.5 } });
  expect(await holders()).toEqual([original.id, expect.not.stringMatching(copy.id)]);
  expect((await ask('projects')).projects[1]).toMatchObject({ id: copy.id, report: { runs: 0 }, copied_runs: 1 });
  // By itself it has the figures that `report` gives there.
  expect(await ask(`report?project=${copy.id}`)).toMatchObject({ runs: 1 });

  const later = { ...halt('failed'), at: '2026-03-02T00:00:00.000Z' };
  appendFileSync(join(copy.root, '.neuralrelay/handoffs', ID, 'journal.jsonl'), `${JSON.stringify(later)}\n`);
  expect(await holders()).toEqual([copy.id, expect.not.stringMatching(original.id)]);
});

it('searches the whole task, from the cache too', async () => {
  const known = project(
    journalText(opening({ task: `${'Long '.repeat(50)}tail\n\nIt is for Initech.` }), halt('failed')),
  );
  for (const ask of [api(known), api(known)]) {
    expect(await ask('runs?q=INITECH+tail')).toMatchObject({ total: 1 });
    expect(await ask('runs?q=initrode')).toMatchObject({ total: 0 });
  }
});

it.each([
  ['running', []],
  ['passed', [halt('passed')]],
])('reads the journal once for a poll of a run that is %s', async (status, end) => {
  const known = project(journalText(opening(), ...STAGE, ...end));
  const reads = vi.spyOn(fs, 'readFileSync');
  syncBuiltinESMExports();
  onTestFinished(() => {
    reads.mockRestore();
    syncBuiltinESMExports();
  });
  expect(await api(known)(`projects/${known.id}/runs/${ID}`)).toMatchObject({ summary: { status } });
  expect(reads.mock.calls.filter(([file]) => String(file).endsWith('journal.jsonl'))).toHaveLength(1);
});

it('calls a journal damaged whose event lacks a field', async () => {
  const known = project(journalText(opening({ task: undefined }), halt('failed')));
  await expect(localSource(() => [known]).run(known.id, ID)).rejects.toThrow(/is damaged/);
});

it("names a plan's file from its project's folder, wherever the dashboard was started", async () => {
  const { id, root } = projectAt(scratchFolder());
  const plan = { ...opening().plan, output: join(root, 'steps.yaml') };
  writeChain(root, ID, { 'journal.jsonl': journalText(opening({ command: 'plan', plan }), halt('passed')) });
  const { detail } = await api({ id, root })(`projects/${id}/runs/${ID}`);
  expect(detail.next[0].command).toBe('neuralrelay batch steps.yaml --dry-run');
});

it.each([
  ['true', 900],
  ['false', null],
])("gives a 1.2 chain's tokens by token_tracking: %s", async (setting, tokens) => {
  const known = projectAt(folderWith({ 'neuralrelay.yaml': `settings: { token_tracking: ${setting} }` }));
  writeChain(known.root, ID, { '01-ba-agent.json': '{"task_summary":"Old work","tokens_used":900}' });
  const { summary, detail } = await api(known)(`projects/${known.id}/runs/${ID}`);
  expect(summary.self_reported_tokens).toBe(tokens);
  expect(JSON.stringify(detail).includes('900')).toBe(tokens !== null);
});
