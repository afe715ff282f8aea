// Whole runs through the built CLI and the real Codex.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { processesOf } from '../lifecycle/support/observe.ts';
import {
  development,
  HONEST,
  PROJECT,
  requirements,
  SOURCE,
  TASK,
  UNIT_TEST,
  WITH_REWORK,
} from '../support/calculator.ts';
import { byCycle, type Cast, inTurn } from '../support/cast.ts';
import { repositoryWith } from '../support/project.ts';
import { NO_CHECKS, NODE_TEST, pipeline, readJson } from '../support/runs.ts';
import { launchCli, openTheatre } from '../support/sealed.ts';
import { LACKS_CODEX, openCodexTheatre } from '../support/sealed-codex.ts';

async function onCodex(config: string, cast: Cast) {
  const root = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': config });
  const theatre = await openCodexTheatre(root, cast, 'model = "gpt-6-sol"');
  onTestFinished(() => theatre.api.close());
  const launch = (...args: string[]) => launchCli(args, { cwd: root, env: theatre.env });
  return { ...theatre, root, launch, cli: (...args: string[]) => launch(...args).finished };
}

describe.skipIf(LACKS_CODEX)('Codex', () => {
  it('does a whole run, with a repair and a rework, at a cost that is shown as unknown', async () => {
    const filler = { handoff: development({ coverage_gaps: ['placeholder one', 'placeholder two', 'TBD TBD TBD'] }) };
    const developer = WITH_REWORK.implementation ?? {};
    const play = await onCodex(NODE_TEST, {
      ...WITH_REWORK,
      requirements: () => ({ submit: { handoff: requirements({ domain_glossary: { double: 'n times two' } }) } }),
      implementation: byCycle(inTurn({ submit: filler }, developer), developer),
    });
    const { code, stdout, stderr } = await play.cli('start', TASK, '--runner', 'codex', '--budget', '1', '--json');
    const run = JSON.parse(stdout);

    expect([code, run.status, run.rework_cycles]).toEqual([0, 'approved', 1]);
    expect(run.stages[1]).toMatchObject({ repairs: 1, model: 'codex-default', served_by: 'gpt-6-sol' });
    expect(readJson(play.root, run.stages[0].handoff).domain_glossary).toEqual({ double: 'n times two' });
    expect(run.findings.map((finding) => finding.code)).not.toContain('tree_changed');
    expect(run.usage).toEqual({ ...play.api.billed, cost_usd: null });
    expect(stderr).toContain('the budget counts tokens at opus');
    const views = await Promise.all(['status', 'chain', 'report'].map((command) => play.cli(command)));
    for (const shown of [stderr, ...views.map((view) => view.stdout)]) {
      expect(shown).toContain('$?');
      expect(shown).not.toContain('$0.00');
    }
  });

  it('gets a note in the middle of a response, in the same conversation', async () => {
    const outcomes = [{ id: 'U1', status: 'pass', note: 'It does.' }];
    const play = await onCodex(pipeline('implementation') + NO_CHECKS, {
      implementation: inTurn(
        { write: { ...SOURCE, ...UNIT_TEST } },
        { breaks: 'hang' },
        { submit: { handoff: development(), outcomes } },
      ),
    });
    const running = play.cli('start', TASK, '--runner', 'codex', '--json');
    await vi.waitFor(() => expect(play.cues).toHaveLength(2), { timeout: 60_000 });
    await play.cli('tell', 'Use CommonJS');

    expect(JSON.parse((await running).stdout)).toMatchObject({ status: 'passed', stages: [{ recoveries: [] }] });
    expect(play.cues[2]?.message).toMatch(/^The user adds: Use CommonJS/);
  });

  it('pauses at the default limit, though its cost is unknown', async () => {
    const tokens = { input_tokens: 10, output_tokens: 500_000 };
    const play = await onCodex(pipeline('implementation') + NO_CHECKS, {
      implementation: ({ turn }) => ({ run: `echo ${turn}`, tokens }),
    });
    const { code, stdout, stderr } = await play.cli('start', TASK, '--runner', 'codex', '--json');

    expect(code).toBe(3);
    expect(JSON.parse(stdout)).toMatchObject({ reason: { code: 'budget' }, limit_usd: 25, usage: { cost_usd: null } });
    expect(play.api.requests.length).toBeLessThanOrEqual(4);
    expect(stderr).not.toContain('the budget counts');
  });

  it('reviews what Claude Code wrote, in cross-review, at the price that the user gives', async () => {
    const codex = await onCodex(`${NO_CHECKS}\nsettings: { prices: { gpt-6-sol: { input: 1, output: 1 } } }`, HONEST);
    const claude = await openTheatre(codex.root, HONEST);
    onTestFinished(() => claude.api.close());
    const where = { cwd: codex.root, env: { ...claude.env, ...codex.variables } };
    const run = JSON.parse(
      (await launchCli(['start', TASK, '--pipeline', 'cross-review', '--json'], where).finished).stdout,
    );

    expect(run.status).toBe('approved');
    expect(claude.cues.map(({ stage }) => stage)).toEqual(['requirements', 'implementation', 'testing']);
    expect(codex.cues.map(({ stage }) => stage)).toEqual(['review']);
    expect(run.stages[3].usage).toEqual({ ...codex.api.billed, cost_usd: 0.001164 });
    expect(run).toMatchObject({ cost_estimated: true, cost_incomplete: false });
  });

  it('is all that doctor looks for in a pipeline that uses nothing else', async () => {
    const play = await onCodex(`${NO_CHECKS}\nsettings: { runner: codex, budget_usd: 2 }`, {});
    const { ok, diagnoses } = JSON.parse((await play.cli('doctor', '--json')).stdout);
    const said = Object.fromEntries(diagnoses.map(({ topic, message }) => [topic, message]));

    expect(ok).toBe(true);
    expect(said).toMatchObject({
      codex: expect.stringContaining('its default model is gpt-6-sol'),
      'codex sandbox': 'it ran a command',
      limits: expect.stringContaining('the budget counts tokens at opus'),
    });
    expect(play.api.requests).toEqual([]);
  });

  it.runIf(process.platform === 'linux')('ends when the engine is killed, and goes on at resume', async () => {
    const play = await onCodex(
      `${pipeline('implementation')}${NO_CHECKS}\nsettings: { runner: codex, permissions: shell }`,
      {
        implementation: inTurn({ run: 'ls' }, { run: 'touch begun; sleep 600' }, HONEST.implementation ?? {}),
      },
    );
    const { child, finished } = play.launch('start', TASK);
    await vi.waitUntil(() => existsSync(join(play.root, 'begun')), { timeout: 120_000 });
    child.kill('SIGKILL');
    await finished;
    await vi.waitUntil(() => processesOf(play).length === 0, { timeout: 60_000 });
    expect(play.cues).toHaveLength(2);

    const { stdout, stderr } = await play.cli('resume', '--budget', '5', '--json');
    expect(JSON.parse(stdout).status).toBe('passed');
    expect(play.cues.at(-1)?.message).toMatch(/^You were cut off/);
    expect(stderr).toContain('the budget counts tokens at opus');
  });
});
