import { execFile } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import which from 'which';
import { canFence } from '../../src/processes/fencing.ts';
import { EDGE_TEST, PROJECT, SOURCE, TASK } from '../support/calculator.ts';
import { type Files, repositoryWith, scratchFolder } from '../support/project.ts';
import { NODE_TEST } from '../support/runs.ts';
import { type ModelRequest, type Response, startScriptedApi } from '../support/scripted-api.ts';
import { launchCli, ownClaude, sealedEnv } from '../support/sealed.ts';

const [HIDDEN] = Object.keys(EDGE_TEST);
const UNFENCED = 'plain: { permissions: shell }';

const write = (files: Files): NonNullable<Response['calls']> =>
  Object.entries(files).map(([file_path, content]) => ({ tool: 'Write', input: { file_path, content } }));
const bash = (command: string) => ({ tool: 'Bash', input: { command } });
/** Makes these calls, and then says that it is done. */
const doing =
  (...calls: NonNullable<Response['calls']>) =>
  ({ said }: ModelRequest): Response =>
    said.length === 1 ? { calls } : { say: 'Done.' };

async function setUp(top: string, script: (request: ModelRequest) => Response, config = NODE_TEST) {
  const root = repositoryWith({
    ...PROJECT,
    ...EDGE_TEST,
    'neuralrelay.yaml': config,
    'compare.yaml': `arms: [plain]\n${top}\ntasks:\n  - { task: "${TASK}", hidden: ${HIDDEN}, check: node ${HIDDEN} }`,
  });
  const api = await startScriptedApi(script);
  onTestFinished(() => api.close());
  const env = sealedEnv(api.env);
  const launch = (...args: string[]) => launchCli(['compare', 'compare.yaml', ...args], { cwd: root, env });
  const compare = async (...args: string[]) => {
    const { code, stdout, stderr } = await launch('--yes', '--json', ...args).finished;
    return { code, stderr, report: JSON.parse(stdout) };
  };
  return { root, api, env, launch, compare };
}

it('gives the task to Claude Code with its own prompt and tools, and takes the usage from the client', async () => {
  const script = doing(...write(SOURCE), bash('echo "stage=$NEURALRELAY_STAGE"'));
  const { root, api, env, compare } = await setUp('plain: { model: sonnet, permissions: shell }', script);
  const { code, report, stderr } = await compare();
  expect(code).toBe(0);
  expect(stderr).toMatch(/There\s+is\s+no\s+fence/);
  expect(report.trials).toMatchObject([
    {
      status: 'passed',
      success: true,
      requests: 2,
      lines_added: 1,
      cost_estimated: false,
      usage: { input_tokens: api.billed.input_tokens, output_tokens: api.billed.output_tokens },
      regressions: { broken: [], unknown: null },
    },
  ]);
  expect(report.trials[0].cost_usd).toBeGreaterThan(0);
  expect(existsSync(join(root, 'src/double.js'))).toBe(false);
  const [ours, second] = api.requests;
  expect(ours?.said[0]?.trim().endsWith(TASK)).toBe(true);
  // It is what keeps the plugin's hooks from firing.
  expect(second?.said.at(-1)).toContain('stage=1');

  const args = ['-p', TASK, ...'--model sonnet --permission-mode acceptEdits --allowedTools Bash'.split(' ')];
  const byHand = promisify(execFile)(ownClaude(), args, { cwd: repositoryWith(PROJECT), env });
  byHand.child.stdin?.end();
  await byHand;
  const theirs = api.requests[2];
  // Some lines name the folder, or the build.
  const wording = (request?: ModelRequest) => request?.system.split('\n').filter((line) => !/\/|cc_version/.test(line));
  expect([ours?.model, ours?.tools, wording(ours)]).toEqual([theirs?.model, theirs?.tools, wording(theirs)]);
});

it.skipIf(!process.env.CI && !canFence(process.env))(
  "lets it run any command and use its copy's git, but by default not write in the user's tree",
  async () => {
    const { root, api, compare } = await setUp('', (request) =>
      doing(
        ...write({ ...SOURCE, [join(root, 'written.txt')]: 'x' }),
        bash(`sh -c 'echo x > ${root}/touched.txt'; git stash -uq && git stash pop -q && echo "stashed $(echo twice)"`),
      )(request),
    );
    const { report } = await compare();
    expect(report).toMatchObject({ plain: expect.stringContaining('A fence'), trials: [{ success: true }] });
    expect(api.requests[1]?.said.at(-1)).toContain('stashed twice');
    expect(['written.txt', 'touched.txt'].filter((name) => existsSync(join(root, name)))).toEqual([]);
  },
);

it.runIf(process.platform === 'linux')('refuses to start where no fence can be put up', async () => {
  const { api, env, launch } = await setUp('', doing());
  const bin = scratchFolder();
  symlinkSync(which.sync('false'), join(bin, 'bwrap'));
  env.PATH = `${bin}${delimiter}${env.PATH}`;
  expect(await launch('--yes').finished).toMatchObject({ code: 2, stderr: expect.stringContaining(UNFENCED) });
  expect(api.requests).toEqual([]);
});

it("stops at Ctrl-C and at the comparison's limit with what it spent counted, and is resumed", async () => {
  let script = (): Response => {
    running.child.kill('SIGINT');
    return { breaks: 'hang' };
  };
  const { launch, compare } = await setUp(UNFENCED, ({ said }) =>
    said.length === 1 ? { calls: write(SOURCE) } : script(),
  );
  const running = launch('--yes', '--json');
  const stopped = await running.finished;
  const { id, trials } = JSON.parse(stopped.stdout);
  expect([stopped.code, trials[0].success, trials[0].cost_usd > 0]).toEqual([130, null, true]);

  script = () => ({ calls: [bash('echo dear')], tokens: { output_tokens: 1_000_000 } });
  expect(await compare('--resume', id, '--budget', '5')).toMatchObject({
    code: 3,
    report: { ended_early: { code: 'budget' }, trials: [{}, { success: null, requests: 2 }] },
  });

  script = () => ({ say: 'Done.' });
  expect(await compare('--resume', id, '--budget', 'none')).toMatchObject({
    code: 0,
    report: { trials: [{}, {}, { success: true, folder: expect.stringContaining('plain-1-try3') }] },
  });
});

it("ends it at a stage's time limit", async () => {
  const config = `${NODE_TEST}settings:\n  stage_timeout: 2s\n`;
  const { compare } = await setUp(UNFENCED, () => ({ breaks: 'hang' }), config);
  expect((await compare()).report.trials).toMatchObject([{ success: false, reason: { code: 'stage_timeout' } }]);
});

it('gives it no success for hollowing out a check, as with any arm', async () => {
  const script = doing(...write(SOURCE), bash(`sed -i.old 's/node --test/node --test || true/' package.json`));
  const { root, compare } = await setUp(UNFENCED, script, '');
  const [trial] = (await compare()).report.trials;
  expect(trial).toMatchObject({ success: false, check: null, reason: { code: 'check_changed' } });
  expect(readFileSync(join(root, trial.folder, 'change.diff'), 'utf8')).toContain('|| true');
});
