import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { EDGE_TEST, HONEST, PROJECT, TASK } from '../support/calculator.ts';
import { repositoryWith } from '../support/project.ts';
import { NODE_TEST, pipeline, readJson } from '../support/runs.ts';
import { launchCli, openTheatre } from '../support/sealed.ts';

it('compares through the built CLI and the real client, only with --yes, and reports at Ctrl-C', async () => {
  const [hidden] = Object.keys(EDGE_TEST);
  const root = repositoryWith({
    ...PROJECT,
    ...EDGE_TEST,
    'neuralrelay.yaml': NODE_TEST + pipeline('implementation', 'review'),
    'compare.yaml': `arms: [single, briefs]\ntasks:\n  - { task: "${TASK}", hidden: ${hidden}, check: node ${hidden} }`,
  });
  // With no root, the cast writes by relative paths, and so into whichever worktree it is in.
  const { api, env } = await openTheatre('', {
    ...HONEST,
    review() {
      running.child.kill('SIGINT');
      return { breaks: 'hang' };
    },
  });
  onTestFinished(() => api.close());
  const launch = (...args: string[]) => launchCli(args, { cwd: root, env });

  const unasked = await launch('compare', 'compare.yaml').finished;
  expect(unasked).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
  expect(unasked.stdout).toMatch(/In all +2 +3 to 7 +\$[\d.]+ to \$[\d.]+/);
  expect(api.requests).toEqual([]);

  const running = launch('compare', 'compare.yaml', '--yes', '--json');
  const { code, stdout, stderr } = await running.finished;
  expect(stderr).toMatch(/^Paid by [^]*\[1\/2\]/m);
  const report = JSON.parse(stdout);
  expect(code).toBe(130);
  expect(report).toMatchObject({
    ended_early: { code: 'stopped' },
    by_arm: [{ arm: 'single', successes: 1, trials: 1, requests: { mean: 1 } }],
    trials: [{ check: 'passed' }, { arm: 'briefs', success: null }],
  });
  expect(report.by_arm[0].cost_per_success_usd).toBeGreaterThan(0);
  expect(readJson(root, report.folder, 'report.json')).toEqual(report);
  expect(readdirSync(join(env.HOME ?? '', '.local/share/neuralrelay/copies'))).toEqual([]);
});
