import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { projectAt } from '../../../src/chain/known-projects.ts';
import type { Listening } from '../../../src/dashboard/listen.ts';
import { type Address, linkTo } from '../../../src/dashboard/local/key.ts';
import { serveLocally } from '../../../src/dashboard/local/serve.ts';
import { accessibilityFaults, faultsOfLayout, launchBrowser, settled, textOf, visit } from '../../support/browser.ts';
import { HONEST, requirements, TASK, WITH_REWORK } from '../../support/calculator.ts';
import { folderWith, scratchFolder } from '../../support/project.ts';
import { calculator, NO_CHECKS, NODE_TEST, pipeline } from '../../support/runs.ts';
import { lacks } from '../../support/tools.ts';

const MARKUP = '<img src=x onerror=alert(1)><script>alert(2)</script>';
const HOSTILE = `${MARKUP} \u202eesrever שלום ${'W'.repeat(400)}`;
const REFUSED = /Failed to load resource/;

// The dashboard lists every project known to the user, and other test files make some.
process.env.XDG_DATA_HOME = scratchFolder();

describe.skipIf(lacks('chromium'))('the local dashboard in a browser', () => {
  let browser: Browser;
  let server: Listening & Address;
  const paths = { reworked: '', hostile: '', legacy: '' };
  const pathOf = (root: string, id: string) => `/projects/${projectAt(root).id}/runs/${id}`;
  const serve = (roots: string[], port = 0) => serveLocally({ port, roots, log: console.error });
  const open = (path: string, options = {}) => visit(browser, `${server.url}${path}#key=${server.key}`, options);
  const unfold = (page: Page) =>
    page.evaluate(() => {
      for (const fold of document.querySelectorAll('details')) fold.open = true;
    });

  beforeAll(async () => {
    const reworking = calculator(NODE_TEST, WITH_REWORK);
    const hostile = calculator(NO_CHECKS, {
      requirements: () => ({ submit: { handoff: requirements({ acceptance_criteria: [HOSTILE] }) } }),
      implementation: () => ({
        write: { [`src/${'x'.repeat(200)}.js`]: `// ${HOSTILE}\n${'line\n'.repeat(500)}` },
        submit: { blocked: { reason: 'The task does not say how to round.', questions: [HOSTILE] } },
      }),
    });
    const legacy = folderWith({
      '.neuralrelay/handoffs/20260301-101500/01-ba-agent.json': '{"task_summary":"Old work","tokens_used":900}',
      '.neuralrelay/handoffs/20260301-101500/02-docs-agent.json': '{"pages":[{"title":"Intro","word_count":120}]}',
      '.neuralrelay/handoffs/20260302-101500/01-ba-agent.json': '{',
    });
    paths.reworked = pathOf(reworking.root, (await reworking.start(TASK)).id);
    paths.hostile = pathOf(hostile.root, (await hostile.start(HOSTILE)).id);
    paths.legacy = pathOf(legacy, '20260301-101500');
    [browser, server] = await Promise.all([launchBrowser(), serve([reworking.root, hostile.root, legacy])]);
  });
  afterAll(() => Promise.all([browser?.close(), server?.close()]));

  test('shows each part of a run, for everyone and in both themes', async () => {
    const page = await open(paths.reworked);
    expect(await page.title()).toBe(`${TASK} · Approved · ${paths.reworked.split('/').at(-1)} · NeuralRelay`);
    await unfold(page);
    const shown = await textOf(page);
    expect(await accessibilityFaults(page)).toEqual([]);
    expect(shown).toContain('Rework 1 of 2');
    expect(shown).toContain('Gaps admitted • Negative numbers are untested');
    expect(shown).toMatch(/fixed B1 bug A negative number loses its sign .*doubles a negative/);
    expect(shown).toMatch(/test newly failing: .*doubles a negative \(resolved\)/);
    expect(shown).toContain('exports.double = (n) => n * 2;');
    expect(shown).toContain('implementation, rework 1 $0.01');
  });

  test('opens the part of a run that a bookmark names', async () => {
    const page = await open(`${paths.reworked}?tab=timeline`);
    await page.getByText('Rework 1 of 2').waitFor();
    expect(await textOf(page)).not.toContain('Tokens by stage');
  });

  test('is locked until its link is opened, and then keeps the key out of addresses and cookies', async () => {
    const page = await visit(browser, `${server.url}${paths.reworked}`);
    expect(await textOf(page)).toMatch(/^Locked Open the link that the dashboard printed/);
    expect([...(await accessibilityFaults(page)), ...(await faultsOfLayout(page))]).toEqual([]);

    await page.goto(`${server.url}${paths.reworked}#key=${server.key}`);
    await page.getByRole('heading', { name: TASK, exact: true }).waitFor();
    expect(page.url()).toBe(`${server.url}${paths.reworked}`);
    expect(await page.context().cookies()).toEqual([]);
    const bookmark = await page.context().newPage();
    await bookmark.goto(`${server.url}/runs`);
    await bookmark.getByRole('link', { name: TASK }).waitFor();
  });

  test('copies the command to type next', async () => {
    const page = await open(paths.reworked, { permissions: ['clipboard-read', 'clipboard-write'] });
    await page.getByRole('button', { name: /^Copy .* undo/ }).click();
    await page.getByText('Copied').waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      `neuralrelay undo ${paths.reworked.split('/').at(-1)}`,
    );
  });

  test('keeps hostile text as text, and within the page', async () => {
    const page = await open('/runs');
    expect(await textOf(page)).toContain(MARKUP);
    expect(await faultsOfLayout(page)).toEqual([]);
    await page.getByRole('link', { name: MARKUP }).click();
    await settled(page);
    expect(await textOf(page)).toMatch(/Paused .*how to round.* --answer "TEXT"/);
    await unfold(page);
    expect(await page.locator('main img, main script').count()).toBe(0);
    expect(await textOf(page)).not.toContain('\u202e');
    expect(await faultsOfLayout(page)).toEqual([]);
    await page.locator('.line').nth(1).scrollIntoViewIfNeeded();
    expect(await page.locator('.hljs-comment').textContent()).toContain(`// ${MARKUP} \\u202eesrever`);
  });

  test("draws the bar of a first day's cost", async () => {
    const page = await open(`/?project=${paths.reworked.split('/')[2]}`);
    const bar = await page.locator('[aria-label="bar"] > *').boundingBox();
    expect(Math.round(bar.width)).toBe(44);
    expect(bar.height).toBeGreaterThan(100);
  });

  test('keeps 1.2 chains apart, reads a custom handoff, and names what it cannot read', async () => {
    const page = await open('/');
    await page.getByText('1 chain could not be read').waitFor();
    expect(await textOf(page)).toMatch(
      /Runs 2 1 approved .*Recommendations None yet: they need .*1\.2 On the agents' own word.* 900 tokens, self-reported/,
    );
    await page.getByRole('main').getByRole('link', { name: 'Projects' }).click();
    await page.getByText('20260302-101500:').waitFor();
    await page.goto(`${server.url}${paths.legacy}`);
    await settled(page);
    expect(await textOf(page)).toMatch(/900 tokens, self-reported .* Pages • Title: Intro Word count: 120/);
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  test('follows a run from before it begins to its end, with no reload', async () => {
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    const play = calculator(`${NO_CHECKS}${pipeline('implementation', 'review')}`, {
      review: async (cue) => held.then(() => HONEST.review(cue)),
    });
    const live = await serve([play.root]);
    const page = await visit(browser, `${live.url}/runs?project=${projectAt(play.root).id}#key=${live.key}`);
    expect(await textOf(page)).toMatch(/No runs yet .*neuralrelay start/);

    const run = play.start(TASK);
    await page.getByRole('link', { name: TASK }).click();
    await page.getByRole('row', { name: /^review .* running/ }).waitFor();
    expect(await textOf(page)).toContain('neuralrelay stop');
    release();
    await run;
    await page.getByRole('status').getByText('Approved').waitFor();
    expect(await textOf(page)).toMatch(/review: approved, 8\/10/);
    await page.close();
    await live.close();
  });

  test('keeps what it has while the server is away, and recovers once a new link is opened', async () => {
    const first = await serve([
      folderWith({ '.neuralrelay/handoffs/20260303-101500/01-a.json': '{"task_summary":"Kept"}' }),
    ]);
    const page = await visit(browser, `${first.url}/runs#key=${first.key}`, { expected: REFUSED });
    await first.close();
    await page.getByRole('alert').getByText('This may be out of date').waitFor();
    expect(await textOf(page)).toContain('Kept');
    await page.getByRole('link', { name: 'Projects' }).click();
    await page.getByRole('alert').getByText('No connection').waitFor();

    const second = await serve([folderWith({})], Number(new URL(first.url).port));
    await page.getByRole('heading', { name: 'Locked' }).waitFor();
    await (await page.context().newPage()).goto(linkTo(second));
    await page.getByRole('table').waitFor();
    expect(await page.getByRole('alert').count()).toBe(0);
    await page.close();
    await second.close();
  });

  test('says what is wrong with an address', async () => {
    const page = await open('/nowhere', { expected: REFUSED });
    const textAt = async (path: string) => {
      await page.goto(`${server.url}${path}`);
      await settled(page);
      return textOf(page);
    };
    expect(await textOf(page)).toContain('There is no page at this address');
    expect(await textAt(`${paths.reworked}-9`)).toContain('Not found There is no such run here.');
    expect(await textAt('/?since=soon')).toContain('since: "soon" is not an age');
    expect(await textAt('/runs?page=7')).toContain('There is no such page');
  });
});
