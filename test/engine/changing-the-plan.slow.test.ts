import { describe, expect, it } from 'vitest';
import { readModelFlag } from '../../src/config/model.ts';
import { modelsOnResume } from '../../src/pipeline/resumption.ts';
import { development, HONEST, passAll, TASK } from '../support/calculator.ts';
import { byCycle, inTurn } from '../support/cast.ts';
import { git } from '../support/project.ts';
import { calculator, NO_CHECKS, pipeline } from '../support/runs.ts';

const UNKNOWN = { fault: { kind: 'model_not_found', message: 'The model is not available.' } } as const;
const THREE_STAGES = pipeline('requirements', 'implementation', 'review') + NO_CHECKS;

describe('resume --model', () => {
  it('keeps the finished stages, and gives the unfinished one that model from then on, routed or not', async () => {
    const play = calculator(`${THREE_STAGES}settings: { routing: adaptive }\n`, {
      implementation: byCycle(inTurn(UNKNOWN, HONEST.implementation), (cue) => ({
        submit: { handoff: development({ out_of_scope: [], files_changed: [] }), outcomes: passAll(cue) },
      })),
    });
    const failed = await play.start(TASK);
    expect(failed).toMatchObject({ status: 'failed', reason: { code: 'model_not_found' } });

    const run = await play.resume(failed, { models: modelsOnResume(failed, 'haiku') });
    expect(run.status).toBe('approved');
    expect(run.stages[1]).toMatchObject({ model: 'haiku', routes: [] });
    await play.resume(run, { rework: 'Again.' });
    expect(play.requests.map(({ model }) => model).join(' ')).toBe('sonnet sonnet haiku sonnet haiku sonnet');
    expect(() => modelsOnResume(run, 'haiku')).toThrow(/has none/);
  });

  it("is the model of the stage's new runner, where both are given", async () => {
    const play = calculator(pipeline('implementation') + NO_CHECKS, {
      implementation: inTurn(UNKNOWN, UNKNOWN, HONEST.implementation),
    });
    const failed = await play.start(TASK);
    await play.resume(failed, { runners: { implementation: 'codex' }, models: { implementation: 'gpt-6' } });
    await play.resume(failed, { runners: { implementation: 'claude' } });
    expect(play.requests.map(({ model }) => model)).toEqual(['opus', 'gpt-6', 'opus']);
  });

  it('reads its value as the config does', () => {
    expect(readModelFlag(' Sonnet')).toBe('sonnet');
    expect(() => readModelFlag('opus-4')).toThrow(/^--model: expected .*Did you mean "opus"/);
    expect(() => readModelFlag('inherit')).toThrow(/^--model: expected/);
  });
});

it('records a rule that is allowed while a stage is handed out', async () => {
  const play = calculator(pipeline('implementation, runner: external') + NO_CHECKS);
  const run = await play.resume(await play.start(TASK), { allow: ['make'] });
  expect([run.reason?.code, run.plan.settings.allow]).toEqual(['submission_required', ['make']]);
});

it('takes a run in a worktree through a spent budget, another runner and rework, to one branch', async () => {
  const developer = async (cue) => {
    const move = await HONEST.implementation(cue);
    return { ...move, write: { ...move.write, [`src/cycle-${cue.cycle}.js`]: '\n' } };
  };
  const config = `${pipeline('implementation', 'review')}${NO_CHECKS}settings: { budget_usd: 0.01 }\n`;
  const play = calculator(config, { implementation: developer });
  const paused = await play.start(TASK, { worktree: {} });
  expect(paused).toMatchObject({ reason: { code: 'budget' }, worktree: { commit: null, removed: null } });

  const first = await play.resume(paused, { budgetUsd: 0.02, runners: { review: 'codex' } });
  const waiting = await play.resume(first, { rework: 'Again.' });
  expect([first.status, waiting.reason?.code]).toEqual(['approved', 'budget']);

  const { status, worktree } = await play.resume(waiting, { budgetUsd: 1 });
  expect([status, worktree?.removed]).toEqual(['approved', { saved: [] }]);
  expect(git(play.root, 'diff', '--name-only', `${first.worktree?.commit}..${worktree?.branch}`)).toBe(
    'src/cycle-1.js\n',
  );
  expect(git(play.root, 'status', '--porcelain')).toBe('');
});
