import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { projectAt } from '../../../src/chain/known-projects.ts';
import { launchBrowser, textOf, visit } from '../../support/browser.ts';
import { folderWith, scratchFolder } from '../../support/project.ts';
import { launchCli, sealedEnv } from '../../support/sealed.ts';
import { lacks } from '../../support/tools.ts';

const OLD = '20260301-101500';
const NEW = '20260302-101500';

/** A user with two runs and a dashboard on a free port, whose desktop notes what it is asked to open. */
function user(extra = {}, opener = 'echo "$1" > "$0.new" && mv "$0.new" "$0.asked"') {
  const root = folderWith({
    [`.neuralrelay/handoffs/${OLD}/01-ba-agent.json`]: '{"task_summary":"Old work"}',
    [`.neuralrelay/handoffs/${NEW}/01-ba-agent.json`]: '{"task_summary":"New work"}',
  });
  const bin = folderWith({ 'xdg-open': `#!/bin/sh\n${opener}\n` });
  chmodSync(join(bin, 'xdg-open'), 0o755);
  const env = sealedEnv({ PATH: bin + delimiter + process.env.PATH, ...extra });
  const launch = (args, cwd = root) => launchCli(args, { cwd, env });
  const cli = (...args) => launch(args).finished;
  onTestFinished(() => cli('dashboard', '--stop'));
  const pathOf = (id) => `/projects/${projectAt(root).id}/runs/${id}`;
  return { cli, launch, pathOf, asked: join(bin, 'xdg-open.asked') };
}

describe.runIf(process.platform === 'linux')('open', () => {
  test.skipIf(lacks('chromium'))(
    'starts a dashboard and shows the run, with the key in no output or command line',
    async () => {
      const browser = await launchBrowser();
      onTestFinished(() => browser.close());
      const { cli, pathOf, asked } = user({ DISPLAY: ':99' });
      const page = await browser.newPage();
      const opening = cli('open');
      await expect.poll(() => existsSync(asked), { timeout: 60_000 }).toBe(true);
      const given = readFileSync(asked, 'utf8').trim();
      await page.goto(given);
      await page.getByRole('heading', { name: 'New work' }).waitFor();

      const { code, stdout } = await opening;
      const { url, key } = JSON.parse((await cli('dashboard', '--json')).stdout);
      expect([code, page.url()]).toEqual([0, url + pathOf(NEW)]);
      expect(stdout).toContain(`Opened ${url}${pathOf(NEW)}\n`);
      expect(stdout + given).not.toContain(key);
      await expect(fetch(given)).rejects.toThrow('fetch failed');

      const { link } = JSON.parse((await cli('open', '20260301', '--no-browser', '--json')).stdout);
      expect(await textOf(await visit(browser, link))).toContain('Old work');
    },
  );

  test.each([
    ['with no screen', {}, undefined, 'keep it to yourself'],
    ['over SSH', { DISPLAY: ':99', SSH_CONNECTION: 'a 1 b 22' }, undefined, 'ssh -L'],
    ['where no browser starts', { DISPLAY: ':99' }, 'exit 3', 'keep it to yourself'],
    ['where nothing opens links', { DISPLAY: ':99', PATH: '' }, undefined, 'keep it to yourself'],
  ])('prints a link with the key %s', async (_, env, opener, advice) => {
    const { cli, pathOf, asked } = user(env, opener);
    const { code, stdout } = await cli('open');
    const { url, key } = JSON.parse((await cli('dashboard', '--json')).stdout);
    expect([code, existsSync(asked)]).toEqual([0, false]);
    expect(stdout).toContain(`${url}${pathOf(NEW)}#key=${key}`);
    expect(stdout).toContain(advice);
  });

  test("uses a terminal's dashboard, and opens the overview where there is no run", async () => {
    const { cli, launch } = user();
    const { child } = launch(['dashboard', '--port', '0', '--json']);
    onTestFinished(() => child.kill());
    const { link } = JSON.parse((await once(child.stdout, 'data'))[0]);
    const { stdout } = await launch(['open', '--json'], scratchFolder()).finished;
    expect(JSON.parse(stdout)).toEqual({ id: null, link, opened: false });
    expect((await cli('dashboard', '--stop')).stdout).toContain('No dashboard');
  });

  test('starts nothing for a run that is not there', async () => {
    const { cli } = user();
    expect(await cli('open', '1999')).toMatchObject({ code: 2, stderr: expect.stringContaining('starts with "1999"') });
    expect((await cli('dashboard', '--stop')).stdout).toContain('No dashboard');
  });
});
