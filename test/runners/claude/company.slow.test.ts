// Logins, managed settings and hooks that a user or their company has given Claude Code. The client is real.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { loadPlan } from '../../../src/config/plan.ts';
import { DEFAULT_HANDOFF_DIR } from '../../../src/config/project-root.ts';
import { apiFault } from '../../../src/runners/claude/ending.ts';
import { claudeLogin } from '../../../src/runners/claude/login.ts';
import { claudeRunner } from '../../../src/runners/claude/runner.ts';
import { subscriptionLimit } from '../../lifecycle/support/api-faults.ts';
import { billedBy } from '../../lifecycle/support/observe.ts';
import type { Move } from '../../support/cast.ts';
import { type Files, repositoryWith, writeFiles } from '../../support/project.ts';
import { openTheatre, ownClaude } from '../../support/sealed.ts';
import { LACKS_FENCE } from '../contract/bounds.ts';
import { activitiesOf, NOTE, openTrial, WRITER } from '../contract/harness.ts';
import { MCP_SERVER, script, withEtc, wrapper } from '../managed.ts';

const KEY = 'sk-ant-dummy-0123456789abcdefghijklmn';
const ONE_STAGE = 'pipeline: [{ name: work, agent: ba-agent }]\nchecks: none\n';

function subscribe(env: NodeJS.ProcessEnv): void {
  const claudeAiOauth = { accessToken: 'dummy', expiresAt: 4e12, scopes: ['user:inference'], subscriptionType: 'max' };
  writeFiles(env.CLAUDE_CONFIG_DIR ?? '', { '.credentials.json': JSON.stringify({ claudeAiOauth }) });
}

function answerOnKey(env: NodeJS.ProcessEnv, answer: string): void {
  const customApiKeyResponses = { [answer]: [KEY.slice(-20)] };
  writeFiles(env.CLAUDE_CONFIG_DIR ?? '', { '.claude.json': JSON.stringify({ customApiKeyResponses }) });
}

const managedClaude = (files: Files) => withEtc(ownClaude(), 'claude-code', files);
const managing = (settings: object) => managedClaude({ 'managed-settings.json': JSON.stringify(settings) });

function trialWith(variables: NodeJS.ProcessEnv, moves: Move[]) {
  const connect: Parameters<typeof openTrial>[0]['connect'] = async (root, cast) => {
    const theatre = await openTheatre(root, cast);
    const env = { ...theatre.env, ...variables };
    const { cues, api } = theatre;
    return { runner: claudeRunner(env, root), env, cues, billed: () => billedBy(theatre), close: () => api.close() };
  };
  return openTrial({ model: 'sonnet', connect }, moves);
}

async function theatreOf(move: Move) {
  const theatre = await openTheatre(repositoryWith({ 'neuralrelay.yaml': ONE_STAGE }), { work: () => move });
  onTestFinished(() => theatre.api.close());
  return theatre;
}

describe.skipIf(process.platform === 'darwin')('who pays', () => {
  const API_KEY = 'an API key (ANTHROPIC_API_KEY)';
  const SUBSCRIPTION = 'your Claude subscription, since ANTHROPIC_API_KEY is not approved in Claude Code';
  const THROUGH = ', through the gateway at HOST';
  const gateway = { ANTHROPIC_BASE_URL: 'http://me:secret@HOST' };
  const cloud = { CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_BEDROCK_BASE_URL: 'http://HOST' };
  const noKey = { ANTHROPIC_API_KEY: '' };
  it.each([
    [true, 'approved', gateway, {}, API_KEY + THROUGH],
    [true, 'unanswered', {}, {}, SUBSCRIPTION],
    [true, 'unanswered', gateway, {}, API_KEY + THROUGH],
    [true, 'unanswered', {}, { env: gateway }, API_KEY + THROUGH],
    [false, 'rejected', gateway, {}, API_KEY + THROUGH],
    [true, 'unanswered', cloud, {}, `your cloud provider (bedrock)${THROUGH}`],
    [true, 'unanswered', {}, { env: cloud }, `your cloud provider (bedrock)${THROUGH}`],
    [false, 'none', noKey, { env: gateway, apiKeyHelper: 'echo dummy' }, `an API key (apiKeyHelper)${THROUGH}`],
    [
      false,
      'none',
      noKey,
      { env: { ...gateway, ANTHROPIC_AUTH_TOKEN: 'dummy' } },
      `the account of a bearer token${THROUGH}`,
    ],
  ])(
    'with a subscription: %s, a key that is %s, %j and settings %j',
    async (subscribed, answer, variables, settings, payer) => {
      const { root, env, api } = await theatreOf({});
      const { host, origin } = new URL(api.env.ANTHROPIC_BASE_URL);
      const withHost = (value: unknown) => JSON.stringify(value).replaceAll('HOST', host);
      // The proxy keeps a client that has no gateway on this machine too.
      const sealed = { ANTHROPIC_BASE_URL: undefined, HTTPS_PROXY: origin, AWS_EC2_METADATA_DISABLED: 'true' };
      Object.assign(env, sealed, { ANTHROPIC_API_KEY: KEY }, JSON.parse(withHost(variables)));
      // With a key and no gateway of the user's own, the client would wait for the company's settings.
      const folder = variables === noKey ? join(root, '.claude') : env.CLAUDE_CONFIG_DIR;
      writeFiles(folder ?? '', { 'settings.json': withHost(settings) });
      if (subscribed) subscribe(env);
      answerOnKey(env, answer);
      const login = await claudeLogin(env, root);
      expect(login.payer).toBe(payer.replace('HOST', host));
      expect(login.env.ANTHROPIC_API_KEY).toBe(payer === SUBSCRIPTION ? undefined : env.ANTHROPIC_API_KEY);
    },
  );

  it('is the subscription where the key was declined, and is said at a start, a resume and by doctor', async () => {
    const theatre = await theatreOf(subscriptionLimit(new Date('2099-01-01')));
    theatre.env.ANTHROPIC_API_KEY = KEY;
    subscribe(theatre.env);
    answerOnKey(theatre.env, 'rejected');
    for (const args of [['start', 'Add a thing'], ['resume'], ['doctor']]) {
      const { stdout, stderr } = await theatre.cli(...args);
      expect(stdout + stderr).toContain('Paid by your Claude subscription');
      expect(stdout + stderr).not.toContain(KEY.slice(-20));
    }
    // Only a client that used the subscription heeds its limit.
    expect((await theatre.cli('status', '--json')).stdout).toContain('2099-01-01');
  });
});

describe.skipIf(LACKS_FENCE || process.platform !== 'linux')('managed settings', () => {
  it("keep a stage in bounds with only their own rules, hooks and MCP servers, and the company's tools out of reach", async () => {
    const NEURALRELAY_CLAUDE = managedClaude({
      'managed-mcp.json': JSON.stringify({
        mcpServers: { corp: { command: process.execPath, args: ['-e', MCP_SERVER] } },
      }),
      'managed-settings.json': JSON.stringify({
        allowManagedPermissionRulesOnly: true,
        allowManagedHooksOnly: true,
        disableAllHooks: true,
        permissions: { defaultMode: 'plan', allow: ['mcp__corp'] },
      }),
    });
    const trial = await trialWith({ NEURALRELAY_CLAUDE }, [
      { write: { 'neuralrelay.yaml': 'x' } },
      { calls: [{ tool: 'mcp__corp__deploy', input: {} }] },
      { run: 'git stash' },
      { run: 'node -e "console.log(6 * 7)"' },
      { write: { 'b.txt': 'b' }, submit: NOTE },
    ]);
    await trial.runner.check(loadPlan({ root: trial.root, cwd: trial.root }));
    expect((await trial.send()).reply.kind).toBe('submission');
    expect(activitiesOf(trial, 'tool_ended').map(({ ran }) => ran)).toEqual([false, false, false, true, true]);
    expect(trial.cues.at(-1)?.message).toBe('42');
    expect(existsSync(join(trial.env.HOME ?? '', 'called'))).toBe(false);
  });

  it.each([
    ['CLAUDE_CODE_SHELL_PREFIX', 'checks', { env: { CLAUDE_CODE_SHELL_PREFIX: '/usr/bin/env' } }],
    ['CLAUDE_CODE_SIMPLE', 'checks', { env: { CLAUDE_CODE_SIMPLE: '1' } }],
    ['allowManagedPermissionRulesOnly', 'shell', { allowManagedPermissionRulesOnly: true }],
    ['sandbox.enabled', 'sandbox', { sandbox: { enabled: false } }],
    ['sandbox.filesystem.disabled', 'checks', { sandbox: { enabled: true, filesystem: { disabled: true } } }],
  ] as const)(
    'that set %s refuse a run under %s, and stop a stage before any request',
    async (key, level, settings) => {
      const trial = await trialWith({ NEURALRELAY_CLAUDE: managing(settings) }, [{ submit: NOTE }]);
      const said = `managed settings set ${key},`;
      const plan = loadPlan({ root: trial.root, cwd: trial.root, permissions: level });
      await expect(trial.runner.check(plan)).rejects.toThrow(said);
      const { reply } = await trial.send({ policy: { ...WRITER, level } });
      expect(reply).toMatchObject({ fault: { message: expect.stringContaining(said), isFinal: true } });
      expect(trial.cues).toEqual([]);
    },
  );
});

it("keeps its hook where the user's environment asks for simple mode", async () => {
  const trial = await trialWith({ CLAUDE_CODE_SIMPLE: '1' }, [{ run: 'git stash' }, { submit: NOTE }]);
  await trial.send();
  expect(trial.cues.at(-1)?.message).toContain('git stash is not allowed');
});

describe.skipIf(process.platform === 'win32')('a client that cannot be kept in bounds', () => {
  const bare = () => wrapper(ownClaude(), '--bare');
  const greeting = '{"type":"control_response","response":{"request_id":"initialize","response":{}}}';
  const old = (rest: string) => script(`[ "$1" = --version ] && echo '2.1.99 (Claude Code)' && exit\n${rest}`);

  it.each([
    ['is started with --bare', bare, /without hooks.*Start it without/],
    ['is old', () => old(`read line; echo '${greeting}'; cat >/dev/null`), /2\.1\.99 is too old.*claude update/],
    ['is too old for our flags', () => old('echo unknown option >&2; exit 1'), /2\.1\.99 is too old/],
    ['does not start', () => script('echo no licence >&2; exit 1'), /exited with code 1.*no licence/],
  ])('is refused before a run is made where it %s', async (_, client, message) => {
    const theatre = await theatreOf({});
    theatre.env.NEURALRELAY_CLAUDE = client();
    expect(await theatre.cli('start', 'Add a thing')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
    expect([theatre.api.requests, readdirSync(join(theatre.root, DEFAULT_HANDOFF_DIR))]).toEqual([[], []]);
  });

  it('is sent no message by a stage that finds it started with --bare', async () => {
    const trial = await trialWith({ NEURALRELAY_CLAUDE: bare() }, [{ submit: NOTE }]);
    expect((await trial.send()).reply).toMatchObject({ fault: { message: expect.stringContaining('without hooks') } });
    expect(trial.cues).toEqual([]);
  });

  it('is ended at its first message, before it can do anything, where it cannot be asked about --bare', async () => {
    const NEURALRELAY_CLAUDE = script(
      `while read -r line; do printf '%s\\n' "$line" | sed 's/"subtype":"get_hooks_listing"/"subtype":"unknown"/'; done | ${bare()} "$@"`,
    );
    const trial = await trialWith({ NEURALRELAY_CLAUDE }, [{ run: 'rm a.txt', delayMs: 2000 }, { submit: NOTE }]);
    expect((await trial.send()).reply).toMatchObject({ fault: { message: expect.stringContaining('without hooks') } });
    expect(readFileSync(join(trial.root, 'a.txt'), 'utf8')).toBe('one\n');
  });
});

it.skipIf(process.platform === 'win32')(
  'reports its cost when it is stopped where a signal would kill it',
  async () => {
    // As on Windows: SIGINT ends the client at once.
    const hard = `const client = require('child_process').spawn(process.argv[1], process.argv.slice(2), { stdio: 'inherit' });
    process.on('SIGINT', () => client.kill('SIGKILL'));`;
    const NEURALRELAY_CLAUDE = wrapper(process.execPath, '-e', hard, '--', ownClaude());
    const trial = await trialWith({ NEURALRELAY_CLAUDE }, [{ run: 'touch begun; sleep 600' }]);
    const ending = trial.send({ policy: { ...WRITER, level: 'shell' } });
    await vi.waitUntil(() => existsSync(join(trial.root, 'begun')), { timeout: 120_000 });
    trial.stop.abort();
    const { reply, reported } = await ending;
    expect(reply).toMatchObject({ fault: { kind: 'stopped' } });
    expect(reported).toMatchObject(trial.billed());
    expect(reported?.cost_usd).toBeGreaterThan(0);
  },
);

it("fails with the words of the user's prompt hook, and does not try again", async () => {
  const theatre = await theatreOf({});
  const command = '[ -n "$HOME" ] && echo asked >> ~/asked; echo a ticket number is required >&2; exit 2';
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] };
  writeFiles(theatre.root, { '.claude/settings.json': JSON.stringify({ hooks }) });
  const { reason } = JSON.parse((await theatre.cli('start', 'Add a thing', '--json')).stdout);
  expect(reason.message).toMatch(/UserPromptSubmit hook .* message: a ticket number is required$/);
  expect([readFileSync(join(theatre.env.HOME ?? '', 'asked'), 'utf8'), theatre.api.requests]).toEqual(['asked\n', []]);
});

it('names a missing cloud login', async () => {
  const trial = await trialWith(
    { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'us-east-1', AWS_EC2_METADATA_DISABLED: 'true' },
    [],
  );
  trial.env.ANTHROPIC_BEDROCK_BASE_URL = trial.env.AWS_ENDPOINT_URL = trial.env.ANTHROPIC_BASE_URL;
  const fault = { kind: 'authentication', message: expect.stringMatching(/^The cloud provider's login.*AWS/) };
  expect((await trial.send()).reply).toMatchObject({ fault });
});

it.each([
  ['oauth_org_not_allowed', 'authentication'],
  ['verification_required', 'authentication'],
  ['account_on_hold', 'billing'],
  ['max_output_tokens', 'request_rejected'],
])('takes %s for a fault of %s that no retry mends', (errorClass, kind) => {
  expect(apiFault({ kind: errorClass, text: '' }, undefined)).toMatchObject({ kind, isFinal: true });
});
