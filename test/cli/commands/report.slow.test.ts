import { expect, it } from 'vitest';
import { HONEST } from '../../support/calculator.ts';
import { copyChains, rehearseOriginals } from '../../support/chains.ts';
import { folderWith } from '../../support/project.ts';
import { launchCli, sealedEnv } from '../../support/sealed.ts';

it('reports on the runs of a period as text, JSON and CSV', async () => {
  const root = folderWith({ 'neuralrelay.yaml': '' });
  const store = { root, handoffDir: '.neuralrelay/handoffs' };
  const ids = copyChains(store, await rehearseOriginals([HONEST]), { runs: 12, days: 12 });
  const report = (...args: string[]) => launchCli(['report', ...args], { cwd: root, env: sealedEnv({}) }).finished;
  const [text, json, runs, stages, both] = await Promise.all([
    report(),
    report('--json', '--since', '84h'),
    report('--csv', '--since', '84h'),
    report('--csv', 'stages'),
    report('--csv', '--json'),
  ]);
  const firstCells = (csv: string) =>
    csv
      .split('\r\n')
      .slice(1, -1)
      .map((line) => line.split(',')[0]);

  expect(text.stdout).toMatch(/^12 runs[^]*\$0\.04 per approved task[^]*Trends/);
  expect(JSON.parse(json.stdout)).toMatchObject({ runs: 3, usage: { cost_usd: 0.12 }, skipped: [] });
  expect(firstCells(runs.stdout)).toEqual(ids.slice(-3));
  expect(firstCells(stages.stdout)).toHaveLength(48);
  expect([both.code, both.stderr]).toEqual([2, expect.stringContaining('cannot be used with')]);
});
