import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { projectAt, rememberProject } from '../../../src/chain/known-projects.ts';
import { NOTES_FOLDER } from '../../../src/chain/layout.ts';
import { serveLocally } from '../../../src/dashboard/local/serve.ts';
import { readingPart } from '../../../src/dashboard/reading-key.ts';
import { TASK, WITH_REWORK } from '../../support/calculator.ts';
import { folderWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { calculator, NODE_TEST } from '../../support/runs.ts';
import { halt, ID, journalText, opening, writeChain } from '../../views/runs.ts';

process.env.XDG_DATA_HOME = scratchFolder();
const play = calculator(NODE_TEST, WITH_REWORK);
const legacy = folderWith({
  '.neuralrelay/handoffs/20260301-101500/01-ba-agent.json': '{"task_summary":"Old work","tokens_used":900}',
});
const own = projectAt(play.root).id;
const logged = [];
let server, run;

/** Not `fetch`, which would put its own Host in place of ours. */
function ask(path, { headers = {}, method = 'GET', body = '' } = {}) {
  return new Promise((resolve, reject) => {
    request(
      `${server.url}${path}`,
      { headers: { Authorization: `Bearer ${server.key}`, ...headers }, method },
      async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        const json = text && response.headers['content-type']?.includes('json') ? JSON.parse(text) : undefined;
        resolve({ status: response.statusCode, headers: response.headers, text, json });
      },
    )
      .on('error', reject)
      .end(body);
  });
}
const api = async (path) => (await ask(`/api/v1/${path}`)).json;
const titles = async (query) => (await api(`runs?${query}`)).runs.map(({ summary }) => summary.title);

/** A copy of the project with the run, known for the length of `work`. */
async function inCopy(work) {
  const root = scratchFolder();
  cpSync(play.root, root, { recursive: true });
  rememberProject(root);
  await work(root, projectAt(root).id).finally(() => rmSync(root, { recursive: true }));
}

beforeAll(async () => {
  run = await play.start(TASK);
  rememberProject(play.root);
  server = await serveLocally({ port: 0, roots: [legacy], log: (line) => logged.push(line) });
});
afterAll(() => server.close());

describe('runs', () => {
  test('reports on all projects, or on one', async () => {
    expect(await api('report')).toMatchObject({ runs: 1, legacy: { runs: 1 } });
    expect(await api(`report?project=${own}`)).toMatchObject({ runs: 1, legacy: null });
    expect(await api('report?since=7d')).toMatchObject({ runs: 1, legacy: null });
    expect((await api('projects')).projects.map(({ path }) => path)).toEqual([play.root, legacy]);
  });

  test.each([
    ['', [TASK, 'Old work']],
    ['q=&status=&model=', [TASK, 'Old work']],
    ['q=DOUBLE(+add', [TASK]],
    ['q=20260301', ['Old work']],
    ['q=%25', []],
    ['status=approved', [TASK]],
    ['model=opus', [TASK]],
    ['since=2026-03-05', [TASK]],
    ['limit=1&offset=1', ['Old work']],
  ])('lists the runs for "%s"', async (query, expected) => {
    expect(await titles(query)).toEqual(expected);
  });

  test('gives one run with its timeline, handoffs, claims and diff', async () => {
    const { detail } = await api(`projects/${own}/runs/${run.id}`);
    expect(detail.timeline.filter(({ kind }) => kind === 'heading').map(({ text }) => text)).toContain('Rework 1 of 2');
    expect(detail.handoffs.map(({ stage }) => stage)).toEqual(run.stages.map(({ name }) => name));
    expect(detail.claims).toContainEqual(expect.objectContaining({ id: 'B1', status: 'pass', verified: true }));
    const { files } = await api(`projects/${own}/runs/${run.id}/diff`);
    expect(files.find(({ path }) => path === 'src/double.js').text).toContain('+exports.double = (n) => n * 2;');
  });

  test('says why a 1.2 chain has no diff', async () => {
    const path = `projects/${projectAt(legacy).id}/runs/20260301-101500`;
    expect((await api(path)).detail.handoffs).toHaveLength(1);
    expect(await api(`${path}/diff`)).toEqual({ files: null, why_not: expect.stringContaining('1.2') });
  });

  test('sends no body for a run that has not changed', async () => {
    const path = `/api/v1/projects/${own}/runs/${run.id}`;
    const { headers } = await ask(path);
    expect(await ask(path, { headers: { 'If-None-Match': headers.etag } })).toMatchObject({ status: 304, text: '' });
  });

  test('hides usage everywhere once the project does', () =>
    inCopy(async (root, id) => {
      const figures = /\$\d|"(cost_usd|tokens_used|total_tokens)":[\d.]*[1-9]/;
      const one = `projects/${id}/runs/${run.id}`;
      const paths = [one, `${one}/review`, `runs?project=${id}`, `report?project=${id}`];
      for (const path of paths) expect((await ask(`/api/v1/${path}`)).text).toMatch(figures);
      writeFiles(root, { 'neuralrelay.yaml': 'settings:\n  token_tracking: false\n' });
      for (const path of paths) expect((await ask(`/api/v1/${path}`)).text).not.toMatch(figures);
    }));

  test('gives a cost that is not known as null', () =>
    inCopy(async (root, id) => {
      const journal = join(root, '.neuralrelay/handoffs', run.id, 'journal.jsonl');
      writeFileSync(journal, readFileSync(journal, 'utf8').replace(/"cost_usd":[\d.]+/g, '"cost_usd":0'));
      for (const path of [`runs?project=${id}`, `report?project=${id}`]) {
        const { text } = await ask(`/api/v1/${path}`);
        expect(text).toContain('"cost_usd":null');
        expect(text).not.toMatch(/usd":0[,}]/);
      }
      expect((await api(`projects/${id}/runs/${run.id}`)).summary.cost.usage.cost_usd).toBeNull();
    }));

  test('names a damaged chain, and shows the rest', () =>
    inCopy(async (root, id) => {
      appendFileSync(join(root, '.neuralrelay/handoffs', run.id, 'journal.jsonl'), 'nonsense\n{}\n');
      const { projects } = await api('projects');
      expect(projects.find((project) => project.id === id).skipped).toEqual([
        { id: run.id, problem: expect.stringContaining('journal.jsonl') },
      ]);
      expect(await titles('')).toEqual([TASK, 'Old work']);
      expect((await api(`projects/${id}/runs/${run.id}`)).error.code).toBe('unreadable');
    }));
});

describe('bad requests', () => {
  test.each([
    ['runs?limit=0', 400, 'limit: "0" is not a whole number from 1 to 200.'],
    ['runs?offset=-1', 400, 'offset: "-1" is not a whole number'],
    ['report?since=2026-02-30', 400, 'since: "2026-02-30" is not an age'],
    ['report?project=nope', 404, 'no such project'],
    [`projects/${own}/runs/20200101-000000`, 404, 'no such run'],
    [`projects/${own}/runs/..%2F..%2Fsrc`, 404, 'no such run'],
    ['nothing', 404, 'no such route'],
  ])('%s', async (path, status, message) => {
    expect(await ask(`/api/v1/${path}`)).toMatchObject({
      status,
      json: { error: { message: expect.stringContaining(message) } },
    });
    expect(logged).toEqual([]);
  });

  test.each([
    [{ Host: 'rebound.example' }, 'foreign_host'],
    [{ Host: 'localhost.rebound.example' }, 'foreign_host'],
    [{ Origin: 'https://elsewhere.example' }, 'foreign_origin'],
    [{ Origin: 'http://127.0.0.1:1' }, 'foreign_origin'],
    [{ Origin: 'null' }, 'foreign_origin'],
    [{ 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Mode': 'no-cors' }, 'foreign_origin'],
  ])('refuses %j', async (headers, code) => {
    for (const path of ['/', '/api/v1/runs'])
      expect(await ask(path, { headers })).toMatchObject({ status: 403, json: { error: { code } } });
  });

  test.each(['', 'Bearer', 'Bearer 0123'])('shows no run to a request with "%s" for its key', async (Authorization) => {
    const headers = { Authorization };
    const one = `projects/${own}/runs/${run.id}`;
    for (const path of ['report', 'projects', 'runs', one, `${one}/diff`].map((route) => `/api/v1/${route}`))
      expect(await ask(path, { headers })).toMatchObject({ status: 401, json: { error: { code: 'unauthorized' } } });
    for (const path of ['/%61pi/v1/runs', '//api/v1/runs', '/api/v1/about/../runs', '/API/v1/runs'])
      expect((await ask(path, { headers })).text).not.toContain(TASK);
    expect((await ask('/api/v1/about', { headers })).json.signed_in).toBe(false);
  });

  test('takes nothing in', async () => {
    expect((await ask('/api/v1/runs', { method: 'POST' })).status).toBe(405);
  });
});

describe('actions', () => {
  const act = async (order, headers = {}, route = `projects/${own}/runs/${run.id}`) => {
    const { as_of } = (await api(`${route}/review`)).steering;
    const ofThePage = { Origin: server.url, 'Sec-Fetch-Site': 'same-origin', 'Content-Type': 'application/json' };
    const body = JSON.stringify({ action: 'undo', dry_run: true, as_of, ...order });
    return ask(`/api/v1/${route}/actions`, { method: 'POST', headers: { ...ofThePage, ...headers }, body });
  };

  test('are taken from the page', async () => {
    expect((await act({})).json).toEqual({ done: true, said: expect.stringContaining('delete  src/double.js') });
  });

  test.each([
    [{ Authorization: '' }, 'unauthorized'],
    [{ Host: 'rebound.example' }, 'foreign_host'],
    [{ Origin: 'http://127.0.0.1:1' }, 'foreign_origin'],
    [{ 'Sec-Fetch-Site': 'same-site' }, 'foreign_origin'],
    [{ 'Sec-Fetch-Site': '' }, 'foreign_origin'],
    [{ 'Content-Type': 'text/plain' }, 'not_json'],
  ])('are refused with %j', async (headers, code) => {
    expect((await act({}, headers)).json.error.code).toBe(code);
  });

  test.each(['', '0'.repeat(32)])('are refused to the key that reads, with "%s" after it', async (rest) => {
    const Authorization = `Bearer ${readingPart(server.key)}${rest}`;
    expect((await act({}, { Authorization })).json.error.code).toBe('reading_key');
  });

  test.each([
    ['that is not listed', { action: 'clean' }, 400],
    ['that has no dry run', { action: 'rework' }, 400],
    ['with a null character', { text: 'a\0' }, 400],
    ['with too long a text', { action: 'commit', text: 'a'.repeat(30_001) }, 400],
    ['that is not offered', { action: 'approve', dry_run: false }, 409],
    ['with a rule that is not offered', { allow: ['curl'] }, 409],
    ['for an earlier state', { as_of: 'running 1 0' }, 409],
  ])('refuses one %s', async (_, order, status) => {
    expect((await act(order)).status).toBe(status);
  });

  test('carries out one of two that come together', async () => {
    const root = scratchFolder();
    writeChain(root, ID, { 'journal.jsonl': journalText(opening(), halt('stopped')) });
    rememberProject(root);
    onTestFinished(() => rmSync(root, { recursive: true }));
    const route = `projects/${projectAt(root).id}/runs/${ID}`;
    const { as_of } = (await api(`${route}/review`)).steering;
    const twice = await Promise.all(
      [1, 2].map(() => act({ action: 'tell', text: 'Once', dry_run: false, as_of }, {}, route)),
    );
    expect(twice.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([200, 409]);
    expect(readdirSync(join(root, '.neuralrelay/handoffs', ID, NOTES_FOLDER))).toHaveLength(1);
  });
});

test('serves the page at any of its paths, to a link from elsewhere and through a tunnel', async () => {
  const headers = { Host: 'localhost:9000', 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Mode': 'navigate' };
  const page = await ask('/runs?status=failed', { headers });
  expect(page.headers['content-type']).toContain('text/html');
  expect(page.headers['content-security-policy']).toContain("default-src 'self'");
  expect((await ask('/assets/..%2Fcli.js')).status).toBe(404);
});
