import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listChainIds } from '../../src/chain/store.ts';
import { HONEST, PROJECT } from '../support/calculator.ts';
import type { Move, Player } from '../support/cast.ts';
import { branchesOf, GitHubStandIn } from '../support/github.ts';
import { git, repositoryWith } from '../support/project.ts';
import { NO_CHECKS, pipeline } from '../support/runs.ts';
import { launchCli, openTheatre, sealedEnv } from '../support/sealed.ts';
import { lacks } from '../support/tools.ts';

const PATIENCE = { timeout: 60_000, interval: 100 };

function project(list: string): string {
  return repositoryWith({
    ...PROJECT,
    'neuralrelay.yaml': `${pipeline('implementation')}${NO_CHECKS}`,
    'tasks.yaml': list,
  });
}

/** With no root, the cast writes by relative paths, and so into whichever worktree it is in. */
async function stage(root: string, implementation: Player, extraEnv: NodeJS.ProcessEnv = {}) {
  const { api, env, cues } = await openTheatre('', { implementation });
  onTestFinished(() => api.close());
  const launch = (...args: string[]) => launchCli(args, { cwd: root, env: { ...env, ...extraEnv } });
  return { cues, launch, cli: (...args: string[]) => launch(...args).finished };
}

test('a killed batch leaves no run going, and is finished in the background', async () => {
  const root = project('- Add: double #1\n- Add: double #2\n');
  let answers = false;
  const theatre = await stage(root, (cue) => (answers ? HONEST.implementation?.(cue) : { breaks: 'hang' }) as Move);
  const batch = async (...flags: string[]) =>
    JSON.parse((await theatre.cli('batch', 'tasks.yaml', '--json', ...flags)).stdout);
  const until = (counts: object) =>
    vi.waitFor(async () => {
      await sleep(300);
      const summary = await batch('--status');
      expect(summary.counts).toEqual(counts);
      expect(summary.status).not.toBe('running');
      return summary;
    }, PATIENCE);

  const killed = theatre.launch('batch', 'tasks.yaml', '--jobs', '2');
  await vi.waitUntil(() => theatre.cues.length === 2, PATIENCE);
  killed.child.kill('SIGKILL');
  await until({ stopped: 2 });

  answers = true;
  const { stdout, stderr } = await theatre.cli('batch', 'tasks.yaml', '--json', '--detach');
  expect([JSON.parse(stdout).status, stderr]).toEqual(['running', expect.stringContaining('Paid by')]);
  const { tasks } = await until({ passed: 2 });
  expect(listChainIds({ root, handoffDir: '.neuralrelay/handoffs' })).toHaveLength(2);
  for (const { branch } of tasks) expect(git(root, 'diff', '--name-only', 'main', branch)).toContain('src/double.js');
  expect(git(root, 'status', '--porcelain')).toBe('');
});

test('the real client keeps to a share, one listed task can be run alone, and Ctrl-C stops it', async () => {
  const root = project('- One\n- Two\n');
  const dear: Move = { run: 'ls', tokens: { output_tokens: 100_000 } };
  const theatre = await stage(root, ({ turn }) => (turn === 0 ? dear : { breaks: 'hang' }));
  const { tasks } = JSON.parse((await theatre.cli('batch', 'tasks.yaml', '--dry-run', '--json')).stdout);
  const only = ['batch', 'tasks.yaml', '--only', tasks[1].key];

  const poor = await theatre.cli(...only, '--budget', '0.5', '--json');
  expect(poor.code).toBe(3);
  expect(JSON.parse(poor.stdout)).toMatchObject({
    reason: { code: 'budget' },
    tasks: [{ title: 'Two', reason: { code: 'batch_budget' } }],
  });
  expect(theatre.cues).toHaveLength(1);

  const rich = theatre.launch(...only, '--budget', '50');
  await vi.waitUntil(() => theatre.cues.length === 2, PATIENCE);
  rich.child.kill('SIGINT');
  expect(await rich.finished).toMatchObject({ code: 130, stdout: expect.stringContaining('1 stopped') });
  expect((await theatre.cli('batch', 'tasks.yaml', '--stop')).stdout).toContain(
    `batch tasks.yaml --only ${tasks[1].key}`,
  );
});

test('with no login, no task is begun', async () => {
  const root = project('- One\n- Two\n');
  const { code, stderr } = await launchCli(['batch', 'tasks.yaml'], { cwd: root, env: sealedEnv() }).finished;
  expect([code, stderr]).toEqual([2, expect.stringContaining('not logged in')]);
  expect(git(root, 'branch', '--list', 'neuralrelay/*')).toBe('');
});

test.skipIf(lacks('gh'))(
  'open issues become pull requests, also after a failure, and a closed one is skipped',
  async () => {
    const root = project('- issue: #7\n- issue: 8\n');
    const github = await new GitHubStandIn().open();
    onTestFinished(() => github.close());
    const hosted = github.host(root);
    hosted.issues[7] = { title: 'Add double(n)' };
    hosted.issues[8] = { title: 'Add it again', state: 'CLOSED' };
    const theatre = await stage(root, HONEST.implementation as Player, github.env);
    const batch = (...flags: string[]) => theatre.cli('batch', 'tasks.yaml', '--pr', ...flags);

    github.outage = { of: /^POST .*pulls/ };
    const first = await batch('--json');
    expect(first.code).toBe(4);
    expect(JSON.parse(first.stdout).tasks).toMatchObject([
      { key: 'issue-7', reason: { code: 'pull_request_failed' } },
      { key: 'issue-8', status: 'skipped', reason: { code: 'issue_closed' } },
    ]);

    github.outage = null;
    expect(await batch()).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('/pull/'),
    });
    expect([hosted.pulls.length, branchesOf(hosted).length, theatre.cues.length]).toEqual([1, 2, 1]);
    expect((await batch('--status')).stdout).toContain('1 passed, 1 skipped');

    hosted.issues[7].state = 'CLOSED';
    hosted.issues[8].state = 'OPEN';
    const reopened = await batch('--json');
    expect([reopened.code, JSON.parse(reopened.stdout).counts, hosted.pulls.length]).toEqual([0, { passed: 2 }, 2]);
  },
);
