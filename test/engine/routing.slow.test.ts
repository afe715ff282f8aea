import { describe, expect, it } from 'vitest';
import { loadPlan } from '../../src/config/plan.ts';
import { previewRun } from '../../src/engine/preview.ts';
import { outcomeText } from '../../src/views/outcome.ts';
import { HONEST, requirements, TASK } from '../support/calculator.ts';
import { byCycle, inTurn } from '../support/cast.ts';
import { folderWith } from '../support/project.ts';
import { calculator, NO_CHECKS, pipeline } from '../support/runs.ts';

const ADAPTIVE = `${NO_CHECKS}settings: { routing: adaptive }\n`;
const models = (play) => play.requests.map(({ model }) => model).join(' ');
const analyses = (fields) => () => ({ submit: { handoff: requirements(fields) } });

describe('adaptive routing', () => {
  it('gives a simple task cheap models, says why, says that quick would do, and drops no stage', async () => {
    const play = calculator(ADAPTIVE);
    const run = await play.start(TASK);
    expect(models(play)).toBe('sonnet sonnet sonnet sonnet');
    expect(run.stages[1].routes).toEqual([{ model: 'sonnet', reason: 'simple, by the analyst' }]);
    expect(outcomeText(run)).toMatch(
      /could go through `neuralrelay quick`, for \$[\d.]+ to \$[\d.]+ \(from assumed sizes\)/,
    );
  });

  it.each(['src/auth/session.js', 'src/userAuth.js', 'lib/payment_form.py'])('keeps opus for %s', async (path) => {
    const play = calculator(ADAPTIVE, { requirements: analyses({ affected_modules: [path] }) });
    expect(outcomeText(await play.start(TASK))).not.toContain('quick');
    expect(models(play)).toBe('sonnet opus sonnet opus');
  });

  it('raises the reviewer when the change turns out large', async () => {
    const large = async (cue) => {
      const move = await HONEST.implementation(cue);
      return { ...move, write: { ...move.write, 'src/authors.js': 'exports.a = 1;\n'.repeat(200) } };
    };
    const run = await calculator(ADAPTIVE, { implementation: large }).start(TASK);
    expect(run.stages[3].routes).toEqual([{ model: 'opus', reason: 'medium, by a change of 201 lines in 2 files' }]);
  });

  it.each([
    ['Fix the typo in src/add.js', 'sonnet'],
    ['Migrate the store to events', 'opus'],
    ['Add a login page', 'opus'],
  ])('without an analyst, takes %j to %s', async (task, model) => {
    const play = calculator(pipeline('implementation, model_preference: Auto') + NO_CHECKS);
    await play.start(task);
    expect(models(play)).toBe(model);
  });

  it('goes a tier up after failed repairs, and in rework', async () => {
    const prose = { say: 'Done.' };
    const repaired = calculator(pipeline('implementation') + ADAPTIVE, {
      implementation: inTurn(prose, prose, prose, HONEST.implementation),
    });
    expect((await repaired.start(TASK)).status).toBe('passed');
    expect(models(repaired)).toBe('sonnet sonnet sonnet opus');

    const reworked = calculator(pipeline('implementation') + ADAPTIVE, {
      implementation: byCycle(HONEST.implementation),
    });
    await reworked.resume(await reworked.start(TASK), { rework: 'Again.' });
    expect(models(reworked)).toBe('sonnet opus');
  });

  it("learns from the project's runs, which also give a dry run its estimate", async () => {
    const differs = async (cue) => {
      const move = await HONEST.implementation(cue);
      return { ...move, write: { ...move.write, 'src/n.js': `// ${play.cues.length}\n` } };
    };
    const play = calculator(pipeline('implementation') + ADAPTIVE, { implementation: differs });
    for (let runs = 0; runs < 3; runs++) await play.start(TASK);
    const { root } = play;
    const [{ choice }] = previewRun({ root, task: TASK, command: 'start', plan: loadPlan({ root, cwd: root }) }).stages;
    expect(choice).toMatchObject({
      model: 'haiku',
      reason: expect.stringContaining('not yet tried here'),
      estimate: { runs: 3 },
    });
  });
});

describe('a budget', () => {
  it('covers repairs too, pauses with the work kept, and goes on with a higher total', async () => {
    const play = calculator(`${NO_CHECKS}settings: { budget_usd: 0.025 }\n`, {
      implementation: inTurn({ say: 'Done.' }, HONEST.implementation),
    });
    const paused = await play.start(TASK);
    expect(paused).toMatchObject({ status: 'paused', reason: { code: 'budget' } });
    expect(paused.stages.map(({ progress }) => progress.is)).toEqual(['done', 'done']);
    expect((await play.resume(paused)).status).toBe('paused');
    await expect(play.resume(paused, { budgetUsd: 0.02 })).rejects.toThrow(/whole run, which has cost \$0.03/);
    expect((await play.resume(paused, { budgetUsd: 1 })).status).toBe('approved');
    expect(play.requests).toHaveLength(5);
  });

  it('keeps some back from a stage, which then hands off what it has', async () => {
    const spent = { fault: { kind: 'budget', message: 'The stage has used its share of the budget.' } };
    const play = calculator(`${pipeline('implementation', 'review')}${NO_CHECKS}settings: { budget_usd: 1 }\n`, {
      implementation: inTurn(spent, HONEST.implementation),
    });
    expect((await play.start(TASK)).status).toBe('approved');
    const [share, wrapUp, last] = play.requests.map(({ maxUsd }) => maxUsd);
    expect(share).toBeCloseTo(1 - 0.158 / 3);
    expect([wrapUp, last]).toEqual([0.99, 0.98]);
    expect(play.cues[1].message).toContain('Submit your handoff now');
  });
});

describe('money in the config', () => {
  const settings = (text) => {
    const root = folderWith({ 'neuralrelay.yaml': `settings:\n  ${text}\n` });
    return loadPlan({ root, cwd: root }).settings;
  };

  it.each(['2.5', '"2.50"', '$2.50', '2.5 USD'])('reads a budget of %s', (text) => {
    expect(settings(`budget_usd: ${text}`).budgetUsd).toBe(2.5);
  });

  it.each([
    'budget_usd: 0',
    'budget_usd: -1',
    'budget_usd: 2,50',
    'budget_usd: 2 EUR',
    'prices: { a: { input: 1 } }',
    'routing: adaptiv',
  ])('refuses %s, by line', (text) => {
    expect(() => settings(text)).toThrow(/neuralrelay.yaml:2:/);
  });

  it('takes the input price for cache prices that are not given', () => {
    expect(settings('prices: { Opus: { input: 3, output: 9 } }').prices).toEqual({
      opus: { input: 3, output: 9, cacheWrite: 3, cacheRead: 3 },
    });
  });
});
