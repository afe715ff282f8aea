// Each action of a run's page, in a real browser, on a run of the real client.
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { projectAt } from '../../../src/chain/known-projects.ts';
import { openGitHub } from '../../github/stand-in.ts';
import { RATE_LIMITED, UNKNOWN_MODEL } from '../../lifecycle/support/api-faults.ts';
import { accessibilityFaults, faultsOfLayout, launchBrowser, textOf, visit } from '../../support/browser.ts';
import { HONEST, PROJECT, TASK, UNIT_TEST } from '../../support/calculator.ts';
import { byCycle, type Cast, inTurn } from '../../support/cast.ts';
import { git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { NO_CHECKS, pipeline } from '../../support/runs.ts';
import { launchCli, openTheatre, ownClaude } from '../../support/sealed.ts';
import { lacks } from '../../support/tools.ts';

const PATIENT = { timeout: 90_000, interval: 300 };
const DEVELOPER = NO_CHECKS + pipeline('implementation');
const AWKWARD = '--budget=none $(touch pwned) "so"';
const asks = (reason: string) => ({ submit: { blocked: { reason, questions: [] } } });
const writes = (source: string) => async (cue) => ({
  ...(await HONEST.implementation(cue)),
  write: { ...UNIT_TEST, 'src/double.js': source },
});

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const offered = (page: Page) => page.locator('.actions > .row button').allInnerTexts();
const announced = (page: Page) => page.getByRole('region', { name: 'Actions' }).getByRole('status');

async function act(page: Page, label: string, text?: string): Promise<string> {
  await button(page, `${label}…`).click();
  if (text !== undefined) await page.getByRole('form').getByRole('textbox').fill(text);
  return confirm(page, label);
}

async function confirm(page: Page, label: string): Promise<string> {
  await button(page, label).click();
  await announced(page).locator('.notice').waitFor();
  return announced(page).innerText();
}

async function comment(page: Page, line: number, text: string): Promise<void> {
  await page.locator('.diff', { hasText: 'src/double.js' }).first().locator(`[data-row="${line}"]`).click();
  await page.getByRole('textbox', { name: `Your comment on line ${line} of` }).fill(text);
}

async function looksRight(page: Page): Promise<void> {
  expect([...(await accessibilityFaults(page)), ...(await faultsOfLayout(page))]).toEqual([]);
}

describe.skipIf(lacks('chromium'))('steering a run from its page', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  /** The dashboard is started as the plugin starts it, from another folder. */
  async function steered(config: string, cast: Cast, flags: string[] = [], github?) {
    const root = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': config });
    const hosted = github?.host(root);
    const play = await openTheatre(github ? '.' : root, { ...HONEST, ...cast });
    const client = join(scratchFolder(), 'claude');
    symlinkSync(ownClaude(), client);
    const env = { ...play.env, ...github?.env, NEURALRELAY_CLAUDE: client, XDG_DATA_HOME: scratchFolder() };
    const cli = async (...args: string[]) =>
      JSON.parse((await launchCli([...args, '--json'], { cwd: root, env }).finished).stdout);
    onTestFinished(async () => {
      await Promise.all([cli('stop'), cli('dashboard', '--stop')]);
      await play.api.close();
    });
    const inSession = { ...env, NEURALRELAY_HOST: 'claude-code', CLAUDECODE: '1' };
    const [{ id }] = await Promise.all([
      cli('start', TASK, ...flags),
      launchCli(['dashboard', '--detach', '--port', '0'], { cwd: scratchFolder(), env: inSession }).finished,
    ]);
    const { url, key } = JSON.parse(readFileSync(join(env.XDG_DATA_HOME, 'neuralrelay/dashboard.json'), 'utf8'));
    const route = `/projects/${projectAt(root).id}/runs/${id}`;
    const page = await visit(browser, `${url}${route}#key=${key}`, { expected: /status of 409|ERR_/ });
    const reaches = (status: string) => expect.poll(async () => (await cli('status')).status, PATIENT).toBe(status);
    const said = () =>
      readFileSync(join(root, '.neuralrelay/handoffs', id, 'journal.jsonl'), 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
        .flatMap((event) => event.note?.text ?? event.input?.answer ?? []);
    return { root, hosted, cues: play.cues, cli, page, reaches, said, url, key, route, client };
  }

  test('answers by keyboard, allows a command, and never answers a question that it did not show', async () => {
    const { root, page, cli, reaches, said, cues } = await steered(DEVELOPER, {
      implementation: byCycle(
        inTurn(asks('Which name?'), asks('I need to run `touch -c seeded`.'), HONEST.implementation),
        HONEST.implementation,
      ),
    });
    await button(page, 'Answer…').press('Enter');
    await page.keyboard.type('double');
    await cli('resume', '--answer', 'twice');
    await expect.poll(() => textOf(page), PATIENT).toContain('touch -c seeded');
    expect(await page.getByRole('form').innerText()).toContain('Which name?');
    await page.keyboard.type('!');
    expect(await confirm(page, 'Answer')).toContain('The run has moved on, so nothing was done.');
    expect(said()).toEqual(['twice']);

    await button(page, 'Answer…').press('Enter');
    await page.keyboard.press('Escape');
    await page.keyboard.press('Enter');
    expect(await page.getByRole('textbox').inputValue()).toBe('double!');
    await page.getByRole('textbox').fill(AWKWARD);
    await page.keyboard.press('Tab');
    await page.keyboard.press('Space');
    expect(await page.getByRole('form').innerText()).toContain('This costs money');
    await looksRight(page);
    await button(page, 'Answer').dblclick();
    await announced(page).getByText('Answered').waitFor();
    expect(await page.evaluate(() => document.activeElement.role)).toBe('status');
    await reaches('passed');
    expect(said()).toEqual(['twice', AWKWARD]);
    expect(cues[2].message).toContain('touch -c seeded');
    expect(existsSync(join(root, 'pwned'))).toBe(false);
  });

  test('sends a stage back, approves it, and commits once the hook lets it', async () => {
    const config = NO_CHECKS + pipeline('requirements, approval: required', 'implementation');
    const { root, page, reaches, cues } = await steered(config, {});
    await expect.poll(() => offered(page)).toEqual(['Approve…', 'Send back…', 'Send a note…']);
    expect(await act(page, 'Send back', 'Cover zero too')).toContain('Sent back');
    await reaches('paused');
    expect(cues[1].message).toContain('Cover zero too');
    await page.reload();
    await act(page, 'Approve');
    await reaches('passed');

    writeFiles(root, {
      '.git/hooks/pre-commit': '#!/bin/sh\n[ -e .git/fine ] || { echo "No lint, no commit"; exit 1; }\n',
    });
    chmodSync(join(root, '.git/hooks/pre-commit'), 0o755);
    git(root, 'config', 'user.name', 'Ada');
    git(root, 'config', 'user.email', 'ada@example.com');
    expect(await act(page, 'Commit', '--amend it')).toMatch(/Not done[\s\S]*No lint, no commit/);
    expect(await page.getByRole('form').innerText()).toMatch(/Would commit[\s\S]*src\/double.js/);
    await looksRight(page);
    writeFiles(root, { '.git/fine': '' });
    await button(page, 'Commit').click();
    await announced(page).getByText('Committed as').waitFor();
    expect(git(root, 'log', '-1', '--format=%s').trim()).toBe('--amend it');
    await expect.poll(() => offered(page), PATIENT).toEqual(['One more cycle…']);
  });

  test('tells, stops and resumes a run, which outlives the dashboard', async () => {
    let isHeld = true;
    let release: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    const { page, cli, reaches, cues } = await steered(
      DEVELOPER,
      { implementation: (cue) => (isHeld ? { breaks: 'hang' } : released.then(() => HONEST.implementation(cue))) },
      ['--detach'],
    );
    await expect.poll(() => cues.length, PATIENT).toBe(1);
    expect(await act(page, 'Send a note', AWKWARD)).toContain('The run has your note');
    await expect.poll(() => cues.at(-1).message, PATIENT).toContain(AWKWARD);
    expect(await act(page, 'Stop')).toContain('Stopped');
    await expect.poll(() => offered(page), PATIENT).toEqual(['Resume…', 'Send a note…']);
    isHeld = false;
    await act(page, 'Resume');
    await cli('dashboard', '--stop');
    release();
    await reaches('passed');
  });

  test('takes down the word of an action once the run has moved on', async () => {
    let release: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    const later = (cue) => released.then(() => HONEST.implementation(cue));
    const { page } = await steered(DEVELOPER, { implementation: byCycle(HONEST.implementation, later) });
    expect(await act(page, 'One more cycle')).toContain('Sent to rework');
    await button(page, 'Stop…').waitFor();
    await page.clock.setFixedTime(Date.now() + 60_000);
    release();
    await expect.poll(() => offered(page), PATIENT).toContain('Commit…');
    expect(await announced(page).innerText()).toBe('');
  });

  test('raises the budget, and refuses a bad one in the words of the command', async () => {
    const dear = { run: 'echo hello', tokens: { output_tokens: 100_000 } };
    const cast = { implementation: inTurn(dear, HONEST.implementation) };
    const { page, reaches } = await steered(DEVELOPER, cast, ['--budget', '0.25']);
    expect(await act(page, 'Raise the budget', '0.01')).toContain('--budget is for the whole run, which has cost');
    await looksRight(page);
    await page.getByRole('textbox').fill('20');
    await page.getByRole('textbox').press('Enter');
    await reaches('passed');
  });

  test('changes the model, and waits for the quota', async () => {
    let isKnown = false;
    const { page, reaches, cli } = await steered(DEVELOPER, {
      implementation: () => (isKnown ? RATE_LIMITED : UNKNOWN_MODEL),
    });
    isKnown = true;
    await act(page, 'Change the model', 'haiku');
    await reaches('paused');
    expect((await cli('status')).stages.at(-1).model).toContain('haiku');
    await page.reload();
    expect(await act(page, 'Wait for the quota')).toContain('when the quota is back');
  });

  test('sends comments as one rework, each once and at its line as it is now', async () => {
    const first = '// Doubles.\nexports.double = (n) => n * 2;\n// Old.\n';
    const second = '// One.\n// Two.\n// Doubles.\nexports.double = (n) => n * 2;\n// New.\n';
    const { page, cli, reaches, said, url, route, client } = await steered(DEVELOPER, {
      implementation: byCycle(writes(first), writes(second)),
    });
    await act(page, 'One more cycle');
    await expect.poll(async () => (await cli('status')).stages.length, PATIENT).toBe(2);
    await reaches('passed');
    await page.goto(`${url}${route}?of=stage-1`);
    await comment(page, 2, 'Use n + n');
    await comment(page, 3, 'Drop this');
    await button(page, 'Send as one rework…').click();
    await looksRight(page);

    // The resume is refused, since the client is gone, and the answer does not reach the page.
    rmSync(client);
    await page.route('**/actions', async (request) => {
      const headers = { ...(await request.request().allHeaders()), 'sec-fetch-site': 'same-origin', origin: url };
      await request.fetch({ headers });
      await request.abort();
    });
    expect(await confirm(page, 'One more cycle')).toContain('It may not have been done');
    expect(await textOf(page)).toContain('Your comments (2)');
    await page.unroute('**/actions');
    await button(page, 'Cancel').click();
    expect(await act(page, 'One more cycle')).toMatch(
      /2 comments sent, but the rest was not done[\s\S]*NEURALRELAY_CLAUDE/,
    );
    expect(await textOf(page)).not.toContain('Your comments');
    symlinkSync(ownClaude(), client);
    await act(page, 'One more cycle');
    await reaches('passed');
    expect(said()).toEqual([
      'src/double.js:4: Use n + n\n(That line is "exports.double = (n) => n * 2;".)',
      'src/double.js, at a line that has since changed: Drop this\n(That line is "// Old.".)',
    ]);
    await page.goto(`${url}${route}`);
    await expect
      .poll(() => page.locator('.marks').allInnerTexts(), PATIENT)
      .toContainEqual(expect.stringContaining('Use n + n'));
    const { stages, requests } = await cli('status');
    expect([stages.length, requests.flatMap(({ claim }) => claim ?? [])]).toEqual([3, ['U1', 'U2']]);
  });

  test('sends comments to a run that is going as notes', async () => {
    const config = NO_CHECKS + pipeline('implementation', 'review');
    const { page, cues } = await steered(config, { review: () => ({ breaks: 'hang' }) }, ['--detach']);
    await expect.poll(() => cues.at(-1)?.stage, PATIENT).toBe('review');
    await comment(page, 1, 'Use n + n');
    await button(page, 'Send as notes…').click();
    expect(await confirm(page, 'Send a note')).toContain('1 comment sent');
    await expect.poll(() => cues.at(-1).message, PATIENT).toContain('src/double.js:1: Use n + n');
    await button(page, 'Undo…').click();
    await announced(page).getByText('Not done').waitFor();
    expect(await announced(page).innerText()).toContain('`neuralrelay stop');
  });

  test('offers nothing to the link that a pipe gets, which takes nothing from a browser that can act', async () => {
    const { page, cli, url, route } = await steered(DEVELOPER, {});
    const link = `${url}${route}#key=${(await cli('dashboard')).key}`;
    const reader = await visit(browser, link);
    await reader.getByText('This link only reads.').waitFor();
    expect(await offered(reader)).toEqual([]);
    await page.goto('about:blank');
    await page.goto(link);
    await button(page, 'Undo…').waitFor();
  });

  test('shows what undo would do, refuses over later edits, and undoes', async () => {
    const { root, page } = await steered(DEVELOPER, {});
    const source = readFileSync(join(root, 'src/double.js'), 'utf8');
    await button(page, 'Undo…').click();
    await page.getByRole('form').getByText('delete  src/double.js').waitFor();
    await looksRight(page);
    writeFiles(root, { 'src/double.js': 'mine\n' });
    expect(await confirm(page, 'Undo')).toContain('later edits overlap its own');
    writeFiles(root, { 'src/double.js': source });
    await button(page, 'Undo').click();
    await announced(page).getByText('Undid the edits to 2 files').waitFor();
    expect(existsSync(join(root, 'src/double.js'))).toBe(false);
    await expect.poll(() => offered(page), PATIENT).toEqual([]);
  });

  test.skipIf(lacks('gh'))('opens the pull request, and says first that it pushes', async () => {
    const github = await openGitHub();
    const { page, hosted } = await steered(DEVELOPER, {}, ['--worktree'], github);
    github.outage = { of: /^POST .*pulls/ };
    expect(await act(page, 'Open the pull request')).toContain('Not done');
    github.outage = null;
    await button(page, 'Open the pull request…').click();
    const warning = await page.getByRole('form').innerText();
    expect([warning.includes('pushes'), warning.includes('money')]).toEqual([true, false]);
    expect(await confirm(page, 'Open the pull request')).toContain('/pull/');
    expect(hosted.pulls).toHaveLength(1);
  });
});
