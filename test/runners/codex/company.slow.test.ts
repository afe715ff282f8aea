// Policies, hooks and MCP servers that a user or their company has given Codex. The client is real.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadPlan } from '../../../src/config/plan.ts';
import { codexRunner } from '../../../src/runners/codex/runner.ts';
import { AppServer } from '../../../src/runners/codex/server.ts';
import type { Move } from '../../support/cast.ts';
import { LACKS_CODEX } from '../../support/sealed-codex.ts';
import { LACKS_FENCE } from '../contract/bounds.ts';
import { NOTE, openTrial, type Trial } from '../contract/harness.ts';
import { withEtc } from '../managed.ts';
import { codexHarness, refusal } from './harness.ts';

/** The user has a hook that refuses with these words, and has trusted it. */
async function trialWithHook(event: string, words: string, moves: Move[]): Promise<Trial> {
  const hook = `[hooks]\n${event} = [{ hooks = [{ type = "command", command = "echo ${words} >&2; exit 2" }] }]`;
  const trial = await openTrial(codexHarness(hook), moves);
  const server = new AppServer(trial.env, trial.root);
  await server.greet();
  const { data } = await server.call<{ data: [{ hooks: [{ key: string; currentHash: string }] }] }>('hooks/list', {});
  await server.close();
  const [{ key, currentHash }] = data[0].hooks;
  const trust = `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`;
  appendFileSync(join(trial.env.CODEX_HOME ?? '', 'config.toml'), trust);
  return trial;
}

describe.skipIf(LACKS_CODEX)("the user's hooks", () => {
  it('give their own words where they refuse the message', async () => {
    const trial = await trialWithHook('UserPromptSubmit', 'a ticket is needed', [{ submit: NOTE }]);
    const message = expect.stringMatching(/userPromptSubmit hook .* message: a ticket is needed$/);
    expect((await trial.send()).reply).toMatchObject({ fault: { message, isFinal: true } });
    expect(trial.cues).toEqual([]);
  });

  it('keep no agent going past its limit, and lose no submission', async () => {
    const moves: Move[] = [{ submit: NOTE }, { submit: NOTE }, { breaks: 'hang' }];
    const trial = await trialWithHook('Stop', 'go on', moves);
    expect((await trial.send({ maxTurns: 2 })).reply).toEqual({ kind: 'submission', submission: NOTE });
  });
});

it.skipIf(LACKS_CODEX).each([
  [403, 'inference_hook_denied', { kind: 'request_rejected', isFinal: true }],
  [403, 'misalignment_policy_violation', { kind: 'request_rejected', isFinal: true }],
  [400, 'content_policy_violation', { kind: 'request_rejected' }],
  [400, 'budget_reached', { kind: 'billing' }],
  [429, 'usage_not_included', { kind: 'billing' }],
])('a %i of %s is no outage', async (status, type, fault) => {
  const trial = await openTrial(codexHarness(), [refusal(status, type)]);
  expect((await trial.send()).reply).toMatchObject({ fault });
});

it.skipIf(LACKS_CODEX || LACKS_FENCE || process.platform !== 'linux').each([
  ['allow_managed_hooks_only', 'checks', 'allow_managed_hooks_only = true'],
  ['features.hooks', 'checks', 'features.hooks = false'],
  ['allowed_sandbox_modes', 'shell', 'allowed_sandbox_modes = ["read-only", "workspace-write"]'],
  [
    'allowed_permission_profiles',
    'checks',
    'default_permissions = ":workspace"\n[allowed_permission_profiles]\n":workspace" = true',
  ],
  [undefined, 'checks', 'allowed_sandbox_modes = ["read-only", "workspace-write"]'],
] as const)('managed requirements refuse a run by %s under %s', async (setting, permissions, requirements) => {
  const { root, env } = await openTrial(codexHarness(), []);
  const NEURALRELAY_CODEX = withEtc(env.NEURALRELAY_CODEX ?? '', 'codex', { 'requirements.toml': requirements });
  const checking = codexRunner({ ...env, NEURALRELAY_CODEX }, root).check(loadPlan({ root, cwd: root, permissions }));
  expect(await checking.catch(String)).toContain(setting ? `requirements set ${setting},` : 'Paid through');
});
