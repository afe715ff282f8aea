import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { buildReport } from '../../../src/analytics/report.ts';
import { tallyByDay } from '../../../src/analytics/tally.ts';
import { createToken, revokeToken } from '../../../src/team/server/tokens.ts';
import { accessibilityFaults, faultsOfLayout, launchBrowser, settled, textOf, visit } from '../../support/browser.ts';
import { aCost, aStage, aSummary, inventSummaries } from '../../support/summaries.ts';
import { lacks } from '../../support/tools.ts';
import { type TeamSite, teamSite } from './team-site.ts';

const BILLING = [...inventSummaries({ runs: 80, days: 80, until: new Date(), legacy: 0.1 })];
const ODD_NAME = `<b>odd</b>${'W'.repeat(70)}`;
const ROUGH_COST = aCost(2, { cost_estimated: true, cost_incomplete: true });
const ODD_RUN = aSummary({
  title: 'Price the unknown',
  claims: [{ kind: 'B', status: 'pass', count: 3, verified: 3, fixed: 2 }],
  started_at: new Date().toISOString(),
  stages: [aStage({ name: ODD_NAME, agent: ODD_NAME, model: ODD_NAME, cost: ROUGH_COST, claims_checked: 1 })],
});
const OLD_RUN = aSummary({ title: 'Long ago', started_at: '2020-01-06T10:00:00.000Z' });

describe.skipIf(lacks('chromium'))("a team's dashboard in a browser", () => {
  let browser: Browser;
  let site: TeamSite;
  const open = (path: string, options = {}) =>
    visit(browser, `${site.url}${path}`, { extraHTTPHeaders: { Authorization: `Bearer ${site.token}` }, ...options });
  const choose = async (page: Page, filter: string, label: string) => {
    await page.getByRole('combobox', { name: filter }).selectOption({ label });
    await settled(page);
  };
  const follow = async (page: Page, name: string) => {
    await page.getByRole('link', { name, exact: true }).first().click();
    await settled(page);
  };
  const queryOf = (page: Page) => Object.fromEntries(new URL(page.url()).searchParams);

  beforeAll(async () => {
    [browser, site] = await Promise.all([
      launchBrowser(),
      teamSite({ billing: BILLING, [ODD_NAME]: [ODD_RUN], archive: [OLD_RUN] }),
    ]);
  });
  afterAll(() => Promise.all([browser?.close(), site?.close()]));

  test('signs in where the link led, and out again when the token is revoked or the user asks', async () => {
    const { token } = await createToken(site.database, { name: 'brief', scopes: ['read'] });
    const page = await visit(browser, `${site.url}/runs?q=unknown`, { expected: /401/ });
    const signIn = async (typed: string) => {
      await page.getByLabel('Token').fill(typed);
      await page.keyboard.press('Enter');
    };
    await signIn('nrt_wrong');
    await page.getByRole('alert').getByText('unknown or revoked').waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);

    await signIn(token);
    await page.getByRole('link', { name: ODD_RUN.title }).waitFor();
    await page.reload();
    await page.getByRole('link', { name: ODD_RUN.title }).waitFor();
    expect(await page.evaluate(() => [document.cookie, localStorage.length, sessionStorage.length])).toEqual([
      '',
      0,
      0,
    ]);

    await revokeToken(site.database, 'brief');
    // Going back to the tab asks again, without the minute's wait.
    await expect
      .poll(
        async () => {
          await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange', { bubbles: true })));
          return page.getByLabel('Token').count();
        },
        { timeout: 60_000 },
      )
      .toBe(1);
    await signIn(site.token);
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByLabel('Token').waitFor();
    await page.reload();
    await page.getByLabel('Token').waitFor();
  });

  test.each(['/', '/projects', '/agents', '/runs'])(
    '%s is for everyone, in both themes and at any width',
    async (path) => {
      const page = await open(path);
      expect(await textOf(page)).toContain(ODD_NAME);
      expect(await accessibilityFaults(page)).toEqual([]);
      expect(await faultsOfLayout(page)).toEqual([]);
    },
  );

  test("shows the report's figures for a project, as charts and as tables", async () => {
    const report = buildReport(tallyByDay(BILLING));
    const { count, of } = report.first_pass_approval;
    const page = await open('/projects');
    await follow(page, 'billing');
    const text = await textOf(page);
    expect(text).toContain(`Runs 72 ${report.approved} approved Cost $${report.usage.cost_usd.toFixed(2)}`);
    expect(text).toContain(`${Math.round((100 * count) / of)}% ${count} of ${of} reviewed runs`);
    expect(text).toContain(report.recommendations[0].finding);
    expect(text).toContain("8 chains of NeuralRelay 1.2 On the agents' own word");

    const weeks = report.trend.points.filter(({ runs }) => runs > 0);
    const chart = page.getByRole('img', { name: 'Bar chart of cost by week' });
    expect(await chart.locator('[aria-label="bar"] > *').count()).toBe(weeks.length);
    await chart.hover();
    await chart
      .getByText(/Week of/)
      .first()
      .waitFor();
    await page.getByRole('button', { name: /^Table ?: Cost$/ }).click();
    const rows = await page.getByRole('group', { name: /^Cost/ }).locator('tbody tr').allInnerTexts();
    expect(rows).toEqual(weeks.map(({ cost_usd }) => expect.stringContaining(`$${cost_usd.toFixed(2)}`)));

    await follow(page, 'Agents');
    const { false_rate: wrong } = report.calibration.low;
    expect(await textOf(page)).toContain(`Low confidence ${wrong.count} of ${wrong.of}`);
  });

  test('marks a cost that is estimated or incomplete, and says why a run has only its summary', async () => {
    const page = await open('/');
    expect(await textOf(page)).toMatch(
      /Cost ~\$[\d.]+\+ .*Per approved task ~\$[\d.]+ Over \d+ with a known cost, .*partly estimated/,
    );
    await page.goto(`${site.url}/runs?q=unknown`);
    await follow(page, ODD_RUN.title);
    expect(await textOf(page)).toMatch(
      /Cost ~\$2\.00\+ Partly estimated, .*no known price .*A team server has only a run's summary/,
    );
    expect(await textOf(page)).toMatch(/pushed by ada .* Verified by tests Fixed Bug, pass 3 1 2/);
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(await faultsOfLayout(page)).toEqual([]);
  });

  test('keeps search, filters and page in the URL, through reload and the back button', async () => {
    const page = await open('/runs');
    const pager = () => page.getByRole('navigation', { name: 'Pages' }).getByRole('status').innerText();
    await follow(page, 'Older');
    expect([queryOf(page), await pager()]).toEqual([{ page: '2' }, '26–50 of 81 runs']);

    await choose(page, 'Status', 'Approved');
    await page.getByRole('searchbox').fill('Audit Log');
    await page.waitForURL(/q=Audit\+Log/);
    await page.reload();
    await settled(page);
    const matching = BILLING.filter(({ status, title }) => status === 'approved' && title.includes('audit log'));
    expect([queryOf(page), await pager()]).toEqual([{ status: 'approved', q: 'Audit Log' }, `${matching.length} runs`]);
    expect(await page.getByRole('searchbox').inputValue()).toBe('Audit Log');

    await choose(page, 'Model', ODD_NAME);
    expect(await textOf(page)).toContain('No run matches');
    for (let step = 0; step < 3; step++) await page.goBack();
    await settled(page);
    expect(await pager()).toBe('26–50 of 81 runs');
    expect(await page.getByRole('searchbox').inputValue()).toBe('');
    expect(await page.getByRole('combobox', { name: 'Status' }).inputValue()).toBe('');
  });

  test('shows the last 90 days until all time is asked for', async () => {
    const page = await open('/projects');
    await follow(page, 'archive');
    expect(await page.getByRole('combobox', { name: 'Period' }).inputValue()).toBe('90d');
    expect(await textOf(page)).toContain('No runs in this period');
    await follow(page, 'Show all time');
    await follow(page, 'Runs');
    expect(await textOf(page)).toContain(OLD_RUN.title);
  });

  test('can be used with the keyboard alone', async () => {
    const page = await open('/?since=30d');
    const focused = () => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);
    await page.keyboard.press('Tab');
    expect(await focused()).toBe('Skip to content');
    await page.keyboard.press('Enter');
    expect(await focused()).toBe('main');

    await page.getByRole('link', { name: 'Agents' }).press('Enter');
    await settled(page);
    expect([await focused(), await page.title()]).toEqual(['main', 'Agents and models · NeuralRelay']);

    await page.keyboard.type('/a/b');
    await page.waitForURL('**/runs?since=30d&q=a%2Fb');
    expect(await focused()).toBe('search');
  });

  test("follows the system's theme, until the other is chosen", async () => {
    const page = await open('/projects', { colorScheme: 'dark' });
    const scheme = () => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme);
    expect(await scheme()).toBe('dark');
    await page.getByRole('button', { name: 'Switch to the light theme' }).click();
    await page.reload();
    expect(await scheme()).toBe('light');
  });
});
