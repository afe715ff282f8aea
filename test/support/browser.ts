// Real Chromium, for the dashboard's page.
import axe from 'axe-core';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

export { launchBrowser } from './chromium.ts';

const WIDE = { width: 1280, height: 800 };
const NARROW = { width: 360, height: 740 };

interface Visit extends BrowserContextOptions {
  /** What the console may say. Chromium logs every failed request as an error. */
  expected?: RegExp;
}

/** A page in a new profile. The test fails if it logs an error or a warning, opens a dialog or asks another host. */
export async function visit(browser: Browser, url: string, { expected, ...options }: Visit = {}): Promise<Page> {
  const context = await browser.newContext({ viewport: WIDE, timezoneId: 'UTC', ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(String(error.stack)));
  page.on('dialog', (dialog) => problems.push(`A dialog: ${dialog.message()}`));
  page.on('console', (message) => {
    if (['error', 'warning'].includes(message.type()) && !expected?.test(message.text())) problems.push(message.text());
  });
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) problems.push(`A request to ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(problems).toEqual([]);
  });
  await page.goto(url);
  await settled(page);
  return page;
}

/** Until the page has the answers that it asked for. */
export async function settled(page: Page): Promise<void> {
  await page.waitForFunction(() => document.querySelector('h1') && !document.querySelector('[aria-busy="true"]'));
}

/** What a reader sees of the page's main part, on one line. */
export async function textOf(page: Page): Promise<string> {
  return (await page.getByRole('main').innerText()).replace(/\s+/g, ' ');
}

/** What axe finds in the light theme, and what it finds of colour in the dark one. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const faultsIn = (theme: string, only?: string[]): Promise<string[]> =>
    page.evaluate(
      async ({ theme, runOnly }) => {
        document.documentElement.dataset.theme = theme;
        const { violations } = await window.axe.run({
          resultTypes: ['violations'],
          preload: false,
          ...(runOnly && { runOnly }),
        });
        return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${theme}, ${id}: ${html.slice(0, 160)}`));
      },
      { theme, runOnly: only },
    );
  return [...(await faultsIn('dark', ['color-contrast', 'link-in-text-block'])), ...(await faultsIn('light'))];
}

/** On a phone and on a desk: the page if it scrolls sideways, and any box whose content is wider than itself. */
export async function faultsOfLayout(page: Page): Promise<string[]> {
  const faults: string[] = [];
  for (const size of [NARROW, WIDE]) {
    await page.setViewportSize(size);
    const tooWide = await page.evaluate(() =>
      [...document.querySelectorAll('html, .card, .figures, .table, .diff, .notice')]
        .filter((element) => element.scrollWidth > element.clientWidth)
        .map((element) => element.outerHTML.slice(0, 160)),
    );
    faults.push(...tooWide.map((html) => `at ${size.width}: ${html}`));
  }
  return faults;
}
