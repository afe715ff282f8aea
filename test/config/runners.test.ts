import { expect, it } from 'vitest';
import { loadPlan } from '../../src/config/plan.ts';
import { previewRun } from '../../src/engine/preview.ts';
import { cautionsOf } from '../../src/pipeline/cautions.ts';
import type { RunnerName } from '../../src/protocol/plan.ts';
import { HONEST, PROJECT, TASK } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { type Files, folderWith, repositoryWith } from '../support/project.ts';
import { rehearse } from '../support/rehearsal.ts';
import { NO_CHECKS, pipeline } from '../support/runs.ts';

function planOf(stage: string, settings = '', runner?: RunnerName, files: Files = {}) {
  const config = `pipeline: [{ name: work, agent: dev-agent, ${stage} }]\nsettings: { ${settings} }`;
  const root = folderWith({ 'neuralrelay.yaml': config, ...files });
  return { root, plan: loadPlan({ root, cwd: root, runner }) };
}

it.each<[string, string, RunnerName | undefined, string]>([
  ['runner: codex', '', undefined, 'codex codex-default'],
  ['model_preference: claude-opus-5-6', 'runner: codex', undefined, 'codex codex-default'],
  ['runner: claude', 'runner: codex', undefined, 'claude opus'],
  ['runner: codex, model_preference: gpt-6-sol', '', undefined, 'codex gpt-6-sol'],
  ['runner: codex, model_preference: gpt-6-sol', '', 'claude', 'claude opus'],
  ['runner: claude, model_preference: haiku', '', 'codex', 'codex codex-default'],
  ['model_preference: gateway/model-1', '', undefined, 'claude gateway/model-1'],
])('gives { %s } with settings { %s } and --runner %s to %s', (stage, settings, runner, expected) => {
  const [planned] = planOf(stage, settings, runner).plan.stages;
  expect(`${planned?.runner} ${planned?.model}`).toBe(expected);
});

it('neither routes nor prices a Codex stage as a Claude model', () => {
  const request = planOf('model_preference: auto', 'routing: adaptive, budget_usd: 0.01', 'codex');
  const [stage] = previewRun({ ...request, task: TASK, command: 'start' }).stages;
  expect(stage?.choice).toEqual({ model: 'codex-default', estimate: undefined });
});

it('changes the model of an unfinished stage with its runner, there and back', async () => {
  const fault = { kind: 'quota' as const, message: 'The limit is reached.' };
  const root = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': pipeline('implementation') + NO_CHECKS });
  const play = rehearse(root, { implementation: inTurn({ fault }, { fault }, HONEST.implementation ?? {}) });
  const run = await play.start(TASK);
  await play.resume(run, { runners: { implementation: 'codex' } });
  await play.resume(run, { runners: { implementation: 'claude' } });
  expect(play.requests.map(({ model }) => model)).toEqual(['opus', 'codex-default', 'opus']);
});

const PRICED = 'budget_usd: 1, prices: { gpt-6-sol: { input: 1, output: 2 } }';

it.each([
  ['runner: claude', 'budget_usd: 1', []],
  ['runner: codex', '', []],
  ['runner: codex', 'budget_usd: 1', ["counts tokens at opus's prices"]],
  ['runner: external', 'budget_usd: 1', ['cannot be enforced']],
  ['runner: codex', PRICED, ["unless settings.prices has Codex's default model"]],
  ['runner: codex, model_preference: gpt-6-sol', PRICED, ['can be passed by one request']],
  ['runner: codex, model_preference: gpt-6-luna', PRICED, ['unless settings.prices has gpt-6-luna']],
])('says how far a budget holds for { %s } with { %s }', (stage, settings, expected) => {
  expect(cautionsOf(planOf(stage, settings).plan)).toEqual(expected.map((text) => expect.stringContaining(text)));
});

it.each(['checks', 'sandbox'])("names the agent's rules that Codex cannot hold under %s", (level) => {
  const agent = { 'agents/dev-agent.md': '---\ndisallowedTools: [Bash(rm:*), Read(.env)]\n---\nDevelop.' };
  const { plan } = planOf('runner: codex', `permissions: ${level}`, undefined, agent);
  expect(cautionsOf(plan)).toEqual(['For work, Codex cannot be made to refuse Read(.env).']);
});
