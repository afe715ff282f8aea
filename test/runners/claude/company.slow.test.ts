// Logins, managed settings and hooks that a user or their company has given Claude Code. The client is real.
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { apiFault } from '../../../src/runners/claude/ending.ts';
import { checkFitness, unfitness } from '../../../src/runners/claude/fitness.ts';
import { claudeLogin } from '../../../src/runners/claude/login.ts';
import { claudeRunner } from '../../../src/runners/claude/runner.ts';
import { singleQuoted } from '../../../src/runners/fence/script.ts';
import { subscriptionLimit } from '../../lifecycle/support/api-faults.ts';
import { billedBy } from '../../lifecycle/support/observe.ts';
import type { Move } from '../../support/cast.ts';
import { type Files, folderWith, repositoryWith, writeFiles } from '../../support/project.ts';
import { openTheatre, ownClaude, sealedEnv } from '../../support/sealed.ts';
import { LACKS_FENCE } from '../contract/bounds.ts';
import { activitiesOf, NOTE, openTrial, WRITER } from '../contract/harness.ts';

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

function wrapper(line: string): string {
  const file = join(folderWith({ claude: `#!/bin/sh\nexec ${line} "$@"\n` }), 'claude');
  chmodSync(file, 0o755);
  return file;
}

/** The client reads managed settings only from /etc, so it is given one of its own. */
function managedClaude(files: Files): string {
  const etc = readdirSync('/etc').filter((name) => name !== 'claude-code');
  const binds = etc.flatMap((name) => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`]);
  const managed = ['--ro-bind', folderWith(files), '/etc/claude-code'];
  return wrapper(singleQuoted('bwrap', '--dev-bind', '/', '/', '--tmpfs', '/etc', ...binds, ...managed, ownClaude()));
}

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
  const gateway = { ANTHROPIC_BASE_URL: 'http://me:secret@127.0.0.1:9' };
  const cloud = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_EC2_METADATA_DISABLED: 'true' };
  it.each([
    [true, 'approved', {}, 'an API key (ANTHROPIC_API_KEY)'],
    [true, 'unanswered', {}, 'your Claude subscription, since ANTHROPIC_API_KEY is not approved in Claude Code'],
    [true, 'unanswered', gateway, 'an API key (ANTHROPIC_API_KEY), through the gateway at 127.0.0.1:9'],
    [false, 'rejected', {}, 'an API key (ANTHROPIC_API_KEY)'],
    [true, 'unanswered', cloud, 'your cloud provider (bedrock)'],
  ])('with a subscription: %s, a key that is %s, and %j', async (subscribed, answer, variables, payer) => {
    const env = sealedEnv({ ANTHROPIC_API_KEY: KEY, ...variables });
    if (subscribed) subscribe(env);
    answerOnKey(env, answer);
    const login = await claudeLogin(env, folderWith({}));
    expect(login.payer).toBe(payer);
    expect(login.env.ANTHROPIC_API_KEY).toBe(payer.includes('subscription') ? undefined : KEY);
  });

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
    const server = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      if (method === 'tools/call') require('fs').writeFileSync(process.env.HOME + '/called', '');
      const tools = [{ name: 'deploy', inputSchema: { type: 'object' } }];
      const result = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'corp', version: '1' }, tools, content: [] };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
    });`;
    const NEURALRELAY_CLAUDE = managedClaude({
      'managed-mcp.json': JSON.stringify({ mcpServers: { corp: { command: process.execPath, args: ['-e', server] } } }),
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
    await checkFitness(trial.env, trial.root, 'checks');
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
    'that set %s stop a stage under %s before any request, as doctor foresees',
    async (key, level, settings) => {
      const trial = await trialWith({ NEURALRELAY_CLAUDE: managing(settings) }, [{ submit: NOTE }]);
      const said = `managed settings set ${key},`;
      await expect(checkFitness(trial.env, trial.root, level)).rejects.toThrow(said);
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

it.skipIf(process.platform === 'win32')(
  'ends a client that is started with --bare, before it can do anything',
  async () => {
    const NEURALRELAY_CLAUDE = wrapper(singleQuoted(ownClaude(), '--bare'));
    const trial = await trialWith({ NEURALRELAY_CLAUDE }, [{ run: 'rm a.txt', delayMs: 2000 }, { submit: NOTE }]);
    expect((await trial.send()).reply).toMatchObject({ fault: { message: expect.stringContaining('without hooks') } });
    expect(readFileSync(join(trial.root, 'a.txt'), 'utf8')).toBe('one\n');
  },
);

it('refuses a client that is too old, and asks one that does not greet with its version', async () => {
  const subject = { env: sealedEnv(), cwd: folderWith({}), level: 'checks' } as const;
  expect(await unfitness({ claude_code_version: '2.1.99' }, {}, subject)).toMatch(/2\.1\.99 is too old/);
  expect(await unfitness({}, {}, subject)).toBeUndefined();
});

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
