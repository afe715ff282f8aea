import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { projectAt } from '../../../src/chain/known-projects.ts';
import { serveLocally } from '../../../src/dashboard/local/serve.ts';
import { launchBrowser, settled, textOf, visit } from '../../support/browser.ts';
import { scratchFolder } from '../../support/project.ts';
import { aStage, aSummary } from '../../support/summaries.ts';
import { lacks } from '../../support/tools.ts';
import { halt, journalText, opening, writeChain } from '../../views/runs.ts';
import { type TeamSite, teamSite } from './team-site.ts';

process.env.XDG_DATA_HOME = scratchFolder();

const today = (id: string, title: string, fields = {}) =>
  aSummary({ id, title, started_at: new Date().toISOString(), ...fields });
const RUNS = [
  today('1', 'Proven', {
    claims: [{ kind: 'AC', status: 'pass', count: 1, verified: 1 }],
    stages: [aStage({ claims_checked: 25, claims_contradicted: 2 })],
  }),
  today('2', 'No checks', { untested: true, claims: [], stages: [] }),
  today('3', 'Reviewed with no checks', { command: 'verify', untested: true, claims: [], stages: [] }),
  today('4', 'On its own word', { self_reported: true, claims: [], stages: [] }),
  aSummary({ id: '5', title: 'Long ago', started_at: '2020-01-06T10:00:00.000Z' }),
];
const PLAN = today('6', 'Only thought of', { command: 'plan', status: 'passed', claims: [], stages: [aStage()] });

describe.skipIf(lacks('chromium'))('lists of runs in a browser', () => {
  let browser: Browser;
  let site: TeamSite;
  const onTeam = (path: string, options = {}) =>
    visit(browser, site.url + path, { extraHTTPHeaders: { Authorization: `Bearer ${site.token}` }, ...options });

  /** A local dashboard of two projects, each with a run. `add` makes a newer one. */
  async function locally(path: string) {
    const roots = [scratchFolder(), scratchFolder()];
    let day = 0;
    const add = (task: string, root = roots[0]) => {
      const journal = journalText(opening({ task }), halt('failed')).replaceAll('2026-03-01', `2026-03-0${++day}`);
      writeChain(root, `2026030${day}-120000`, { 'journal.jsonl': journal });
    };
    add('First', roots[0]);
    add('Second', roots[1]);
    const server = await serveLocally({ port: 0, roots, log: console.error });
    onTestFinished(() => server.close());
    const page = await visit(browser, `${server.url}${path}#key=${server.key}`);
    const names = () => page.locator('tbody th a').allInnerTexts();
    const focused = () => page.evaluate(() => document.activeElement.textContent);
    /** As coming back to the tab does, without the wait for the next poll. */
    const refresh = () => page.evaluate(() => document.dispatchEvent(new Event('visibilitychange', { bubbles: true })));
    return { page, roots, add, names, focused, refresh };
  }

  beforeAll(async () => {
    [browser, site] = await Promise.all([launchBrowser(), teamSite({ shop: RUNS, drafts: [PLAN] })]);
  });
  afterAll(() => Promise.all([browser?.close(), site?.close()]));

  test.each(['/', '/runs'])('%s lists a new run, and the focus stays on its own', async (path) => {
    const { page, roots, add, names, focused } = await locally(path);
    await page.getByRole('link', { name: 'Second' }).focus();
    add('Third');
    await expect.poll(names, { timeout: 60_000 }).toEqual(['Third', 'Second', 'First']);
    expect(await focused()).toBe('Second');
    await page.keyboard.press('Enter');
    await page.waitForURL(`**/projects/${projectAt(roots[1]).id}/runs/20260302-120000`);
  });

  test.each([0, 1])('the focus follows project %d when the two change places', async (place) => {
    const { page, add, names, focused, refresh } = await locally('/projects');
    const before = await names();
    await page.getByRole('link', { name: before[place], exact: true }).focus();
    add('Third');
    await expect.poll(() => refresh().then(names), { timeout: 60_000 }).toEqual(before.toReversed());
    expect(await focused()).toBe(before[place]);
  });

  test('the outcomes set a run with no checks apart from an approved one', async () => {
    const outcomes = (await onTeam('/')).locator('.card', { hasText: 'Where each run stands' });
    expect((await outcomes.innerText()).replace(/\s+/g, ' ')).toContain('Approved 1 Approved, not verified 1');
  });

  test('no row moves while the pointer is finding one', async () => {
    const { page, add, names, refresh } = await locally('/runs');
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 600_000);
    await page.getByRole('link', { name: 'Second' }).hover();
    add('Third');
    const pager = async () => {
      await refresh();
      await page.clock.runFor(1);
      return page.getByRole('navigation', { name: 'Pages' }).innerText();
    };
    await expect.poll(pager, { timeout: 60_000 }).toBe('3 runs');
    expect(await names()).toEqual(['Second', 'First']);
    await page.clock.runFor(2000);
    await expect.poll(names).toEqual(['Third', 'Second', 'First']);
  });

  test('a search covers all time unless a period is chosen, and says what it covers', async () => {
    const page = await onTeam('/runs');
    expect(await textOf(page)).not.toContain('Long ago');
    await page.getByRole('searchbox').fill('ago');
    await page.getByRole('link', { name: 'Long ago' }).waitFor();
    expect(await page.getByRole('combobox', { name: 'Period' }).inputValue()).toBe('all');
    expect(await textOf(page)).toContain('the first line of its task, which is all that a team server has');

    await page.getByRole('combobox', { name: 'Period' }).selectOption('90d');
    await page.getByText('No run matches').waitFor();
    expect(await textOf(page)).toContain('Runs before this period are left out.');
    await page.getByRole('link', { name: 'Show all time' }).click();
    await page.getByRole('link', { name: 'Long ago' }).waitFor();
  });

  test.each(['/?', '/agents?', '/runs?', '/runs?q=proven&'])('%sproject=gone says that there is none', async (path) => {
    const page = await onTeam(`${path}project=gone`, { expected: /404/ });
    await page.getByRole('heading', { name: 'There is no such project' }).waitFor();
    expect(await textOf(page)).not.toMatch(/No runs? /);
    await page.getByRole('link', { name: 'See all projects' }).click();
    await page.getByRole('link', { name: 'shop' }).waitFor();
  });

  test('a row says who pushed the run, and is green only where tests stand behind any change', async () => {
    const page = await onTeam('/runs');
    await settled(page);
    const rowsWith = (badge: string) => page.locator(`tr:has(${badge}) th a`).allInnerTexts();
    expect((await rowsWith('.badge.good')).toSorted()).toEqual(['Only thought of', 'Proven']);
    expect((await rowsWith('.badge:text("Approved, not verified")')).toSorted()).toEqual([
      'No checks',
      'Reviewed with no checks',
    ]);
    expect(await textOf(page)).toContain('Proven shop · by ada · 1');
  });

  test('a project with only a plan shows it as planned, and what it cost', async () => {
    const page = await onTeam('/projects');
    await page.getByRole('link', { name: 'drafts' }).click();
    await page.getByRole('link', { name: PLAN.title }).waitFor();
    expect(await textOf(page)).toMatch(/ Planned .* 1 plan \$1\.00, which is in no other figure/);
  });

  test('a slash typed into a text box stays there', async () => {
    const page = await onTeam('/');
    await page.evaluate(() => document.querySelector('main').append(document.createElement('textarea')));
    await page.locator('textarea').pressSequentially('src/a.js');
    expect([await page.locator('textarea').inputValue(), page.url()]).toEqual(['src/a.js', `${site.url}/`]);
  });

  test('the bar of a rate is that share of its track', async () => {
    const page = await onTeam('/agents');
    const track = page.locator('.bars li', { hasText: '2 of 25' }).locator('.track');
    const [whole, bar] = await Promise.all([track.boundingBox(), track.locator('span').boundingBox()]);
    expect(bar.width / whole.width).toBeCloseTo(0.08);
  });
});
