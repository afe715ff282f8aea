import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PROJECT, TASK } from '../../support/calculator.ts';
import { repositoryWith, scratchFolder } from '../../support/project.ts';
import { NO_CHECKS, readJson } from '../../support/runs.ts';
import { launchCli, sealedEnv } from '../../support/sealed.ts';

const noticeOf = (env) => join(env.XDG_DATA_HOME ?? join(env.HOME, '.local/share'), 'neuralrelay/dashboard.json');

function user() {
  const env = sealedEnv();
  const cwd = scratchFolder();
  const launch = (...args) => launchCli(args, { cwd, env });
  return { env, launch, cli: (...args) => launch(...args).finished };
}

test('shows a project from its first run on, from any folder, until Ctrl-C', async () => {
  const { env, launch, cli } = user();
  const { child, finished } = launch('dashboard', '--port', '0');
  onTestFinished(() => child.kill());
  const [, url, key] = /(http:\S+)\/#key=(\w+)/.exec((await once(child.stdout, 'data'))[0]);
  const headers = { Authorization: `Bearer ${key}` };
  const projects = async () => (await (await fetch(`${url}/api/v1/projects`, { headers })).json()).projects;
  expect(await projects()).toEqual([]);

  const root = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': NO_CHECKS });
  await launchCli(['start', TASK, '--runner', 'external'], { cwd: root, env }).finished;
  expect(await projects()).toMatchObject([{ path: root, report: { runs: 1 } }]);

  const { port } = new URL(url);
  const taken = { code: 2, stderr: `Port ${port} is in use. Choose another with --port.\n` };
  expect(await cli('dashboard', '--port', port)).toMatchObject(taken);
  expect(await cli('dashboard', '--port', port, '--detach')).toMatchObject(taken);
  child.kill('SIGINT');
  expect((await finished).code).toBe(0);
});

test('keeps one dashboard in the background, until it is stopped', async () => {
  const { cli } = user();
  onTestFinished(() => cli('dashboard', '--stop'));
  const { url, key, link } = JSON.parse((await cli('dashboard', '--detach', '--port', '0', '--json')).stdout);
  expect((await fetch(`${url}/api/v1/runs`)).status).toBe(401);
  expect((await fetch(`${url}/api/v1/runs`, { headers: { Authorization: `Bearer ${key}` } })).status).toBe(200);
  for (const flags of [['--detach'], []]) expect((await cli('dashboard', ...flags)).stdout).toContain(link);
  expect((await cli('dashboard', '--detach', '--port', '1025')).stderr).toContain(`already at ${url}`);

  expect((await cli('dashboard', '--stop')).stdout).toBe(`Ended the dashboard at ${url}\n`);
  await expect(fetch(url)).rejects.toThrow('fetch failed');
  expect((await cli('dashboard', '--stop')).stdout).toContain('No dashboard');
});

test.runIf(process.platform === 'linux')(
  'keeps its key from other users, and replaces a dashboard that has none',
  async () => {
    const { cli, env } = user();
    onTestFinished(() => cli('dashboard', '--stop'));
    await cli('dashboard', '--detach', '--port', '0');
    const { key: first, ...old } = readJson(noticeOf(env));
    expect(statSync(noticeOf(env)).mode & 0o077).toBe(0);
    expect(readFileSync(`/proc/${old.process.pid}/cmdline`, 'utf8')).not.toContain(first);

    writeFileSync(noticeOf(env), JSON.stringify(old));
    const { key } = JSON.parse((await cli('dashboard', '--detach', '--port', '0', '--json')).stdout);
    expect(key).toMatch(/^[\da-f]{32}$/);
    await expect(fetch(old.url)).rejects.toThrow('fetch failed');
  },
);

test('refuses a port that is not one', async () => {
  expect(await user().cli('dashboard', '--port', '80000')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--port: "80000" is not a number'),
  });
});
