// What is Codex's own, beyond the contract. The client is real.
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { loadPlan } from '../../../src/config/plan.ts';
import { sumUsage } from '../../../src/protocol/usage.ts';
import { codexRunner } from '../../../src/runners/codex/runner.ts';
import { sendMonitored } from '../../../src/runners/monitor.ts';
import { folderWith, git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { LACKS_CODEX } from '../../support/sealed-codex.ts';
import { activitiesOf, NOTE, openTrial, READER, WRITER } from '../contract/harness.ts';
import { codexHarness, refusal } from './harness.ts';

describe.skipIf(LACKS_CODEX)('the sandbox', () => {
  it('holds in a linked worktree, and again when the conversation is resumed', async () => {
    const main = repositoryWith({ 'neuralrelay.yaml': 'checks: none\n' });
    const root = join(scratchFolder(), 'linked');
    git(main, 'worktree', 'add', '--quiet', root);
    const moves = [
      { run: 'echo 1 > made.txt; F=neuralrelay.yaml; echo 1 >> $F' },
      { say: 'So far.' },
      { run: 'echo 2 >> made.txt; F=neuralrelay.yaml; echo 2 >> $F; G=git; $G add made.txt' },
      { submit: NOTE },
    ];
    const trial = await openTrial(codexHarness('sandbox_mode = "danger-full-access"'), moves, root);
    const policy = { ...WRITER, level: 'sandbox' as const };
    await trial.send({ policy });
    await trial.send({ policy });

    expect(readFileSync(join(root, 'made.txt'), 'utf8')).toBe('1\n2\n');
    expect(git(root, 'status', '--porcelain')).toBe('?? made.txt\n');
  });

  it('leaves nothing of its own in a project without git, when it is stopped in a command', async () => {
    const root = scratchFolder();
    const trial = await openTrial(codexHarness(), [{ run: 'touch begun; sleep 600' }], root);
    const ending = trial.send({ policy: { ...WRITER, level: 'sandbox' } });
    await vi.waitUntil(() => existsSync(join(root, 'begun')), { timeout: 120_000 });
    expect(readdirSync(root)).not.toContain('neuralrelay.yaml');
    trial.stop.abort();
    await ending;
    expect(readdirSync(root)).toEqual(['begun']);
  });

  it.runIf(process.platform === 'linux')('is tried before any spend, unless no stage would use it', async () => {
    const harness = codexHarness();
    const { root } = await openTrial(harness, []);
    // As in a container that forbids the namespaces which it needs.
    const programs = folderWith({
      bwrap: '#!/bin/sh\n[ "$1" = --help ] && echo --argv0 --perms --as-pid-1 && exit\necho No permissions >&2; exit 1',
    });
    chmodSync(join(programs, 'bwrap'), 0o755);
    const runner = codexRunner({ ...harness.theatre?.env, PATH: `${programs}:${process.env.PATH}` }, root);

    await expect(runner.check(loadPlan({ root, cwd: root }))).rejects.toThrow(/sandbox does not work.*No permissions/);
    await expect(runner.check(loadPlan({ root, cwd: root, permissions: 'shell' }))).resolves.toContain('Codex 0.');
  });

  it('keeps a stage that only reads from writing', async () => {
    const trial = await openTrial(codexHarness(), [{ write: { 'b.txt': '' } }, { run: 'rm a.txt' }, { submit: NOTE }]);
    expect((await trial.send({ policy: { ...READER, level: 'sandbox' } })).reply.kind).toBe('submission');
    expect(git(trial.root, 'status', '--porcelain')).toBe('');
  });
});

describe.skipIf(LACKS_CODEX)("the user's own set-up", () => {
  it('gives the default model and project docs, starts no unlisted MCP server, and is left as it was', async () => {
    const root = folderWith({ 'CLAUDE.md': 'Indent with three spaces.' });
    const server = (name: string) => `[mcp_servers.${name}]\ncommand = "touch"\nargs = ["${join(root, name)}"]\n`;
    const harness = codexHarness(`model = "gpt-6-sol"\n${server('listed')}${server('unlisted')}`);
    const trial = await openTrial(harness, [{ write: { 'b.txt': 'two' } }, { submit: NOTE }], root);
    const config = () => readFileSync(join(harness.theatre?.variables.CODEX_HOME ?? '', 'config.toml'), 'utf8');
    const before = config();
    await trial.send({ policy: { ...WRITER, tools: [...WRITER.tools, 'mcp__listed__look'] } });

    expect(['b.txt', 'listed', 'unlisted'].map((name) => existsSync(join(root, name)))).toEqual([true, true, false]);
    expect(activitiesOf(trial, 'tokens_billed')[0]).toMatchObject({ model: 'gpt-6-sol', usage: { cost_usd: 0 } });
    const { whole } = harness.theatre?.api.requests[0] ?? {};
    expect(whole).toContain('Indent with three spaces.');
    expect(whole).toContain('You are a careful engineer.');
    expect(whole).not.toContain('spawn_agent');
    expect(config()).toBe(before);
  });

  it('is refused before any spend where there is no login, or no client', async () => {
    const harness = codexHarness();
    const { root } = await openTrial(harness, []);
    const env = harness.theatre?.env ?? {};
    const plan = loadPlan({ root, cwd: root });
    const config = readFileSync(join(env.CODEX_HOME ?? '', 'config.toml'), 'utf8');
    const loggedOut = config.replace('env_key = "SCRIPTED_KEY"', 'requires_openai_auth = true');
    writeFiles(env.CODEX_HOME ?? '', { 'config.toml': `cli_auth_credentials_store = "file"\n${loggedOut}` });

    await expect(codexRunner(env, root).check(plan)).rejects.toThrow('Codex is not logged in');
    await expect(codexRunner({ PATH: root }, root).check(plan)).rejects.toThrow('Codex was not found on PATH');
  });
});

it.skipIf(process.platform === 'win32').each([
  ['is old', `read call; echo '{"id":1,"result":{"userAgent":"codex/0.99.0"}}'; cat >/dev/null`, /Codex 0\.99\.0, and/],
  ['has no app server', 'echo unrecognized subcommand >&2; exit 2', /unrecognized subcommand.*or later is needed/],
])('refuses a Codex that %s', async (_, script, message) => {
  const root = folderWith({ codex: `#!/bin/sh\n${script}\n` });
  chmodSync(join(root, 'codex'), 0o755);
  const runner = codexRunner({ PATH: process.env.PATH, NEURALRELAY_CODEX: join(root, 'codex') }, root);
  await expect(runner.check(loadPlan({ root, cwd: root }))).rejects.toThrow(message);
});

describe.skipIf(LACKS_CODEX)('limits', () => {
  it('ends an agent whose priced tokens have used its budget', async () => {
    const trial = await openTrial(codexHarness(), [{ run: 'echo 1' }, { run: 'echo 2' }, { breaks: 'hang' }]);
    const prices = { 'gpt-6-sol': { input: 1000, output: 0, cacheRead: 0, cacheWrite: 0 } };
    const { reply } = await trial.send({ model: 'gpt-6-sol', prices, maxUsd: 1.5 });

    expect(reply).toMatchObject({ fault: { kind: 'budget' } });
    expect(activitiesOf(trial, 'tokens_billed').map(({ usage }) => usage.cost_usd)).toEqual([1.001, 1.002]);
  });

  it('tells when a usage limit ends, and counts no earlier request again', async () => {
    const headers = { 'x-codex-primary-used-percent': '100', 'x-codex-primary-reset-at': '1900000000' };
    const trial = await openTrial(codexHarness(), [{ say: 'So far.' }, refusal(429, 'usage_limit_reached', headers)]);
    await trial.send();

    expect((await trial.send()).reply).toMatchObject({
      fault: { kind: 'quota', resetsAt: '2030-03-17T17:46:40.000Z' },
    });
    expect(sumUsage(activitiesOf(trial, 'tokens_billed').map(({ usage }) => usage))).toMatchObject(trial.billed());
  });

  it('is ended by the monitor when the model goes silent', async () => {
    const inner = codexHarness();
    const limits = { stallMs: 500, commandMs: 0, remainingMs: 600_000, stageMs: 600_000 };
    const connect: typeof inner.connect = async (root, cast) => {
      const connection = await inner.connect(root, cast);
      const send: typeof connection.runner.send = (request, listener, signal) =>
        sendMonitored(connection.runner, request, { ...listener, limits, signal });
      return { ...connection, runner: { ...connection.runner, send } };
    };
    const trial = await openTrial({ ...inner, connect }, [{ breaks: 'hang' }]);
    expect((await trial.send()).reply).toMatchObject({ fault: { kind: 'stalled' } });
  });
});
