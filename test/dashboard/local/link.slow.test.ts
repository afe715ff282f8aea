import { once } from 'node:events';
import { build } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { projectAt } from '../../../src/chain/known-projects.ts';
import { pageLink } from '../../../src/dashboard/local/link.ts';
import { folderWith, scratchFolder } from '../../support/project.ts';
import { launchCli, sealedEnv } from '../../support/sealed.ts';

const ID = '20260301-101500';
const handoffDir = '.neuralrelay/handoffs';

test('links to a run, with no key, for as long as a dashboard shows its project', async () => {
  const root = folderWith({ [`${handoffDir}/${ID}/01-ba-agent.json`]: '{"task_summary":"Old work"}' });
  const env = { ...sealedEnv(), XDG_DATA_HOME: scratchFolder() };
  for (const name of ['HOME', 'XDG_DATA_HOME']) vi.stubEnv(name, env[name]);
  const launch = (...args) => launchCli(['dashboard', ...args], { cwd: root, env });
  const link = () => pageLink({ root, handoffDir }, ID);
  const path = `/projects/${projectAt(root).id}/runs/${ID}`;
  expect(link()).toBeUndefined();

  const { child, finished } = launch('--port', '0', '--json');
  onTestFinished(() => child.kill());
  await once(child.stdout, 'data');
  expect(new URL(link())).toMatchObject({ pathname: path, hash: '', search: '' });
  expect(pageLink({ root: scratchFolder(), handoffDir }, ID)).toBeUndefined();
  child.kill('SIGKILL');
  await finished;
  expect(link()).toBeUndefined();

  onTestFinished(() => launch('--stop').finished);
  const { url } = JSON.parse((await launch('--detach', '--port', '0', '--json').finished).stdout);
  expect(link()).toBe(url + path);
});

test('loads nothing of the server', async () => {
  const { metafile } = await build({
    entryPoints: ['src/dashboard/local/link.ts'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    write: false,
    metafile: true,
  });
  expect(Object.keys(metafile.inputs).filter((file) => /hono|dashboard\/app/.test(file))).toEqual([]);
});
