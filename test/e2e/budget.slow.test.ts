// The real client's own limit on spending.
import { expect, it, onTestFinished } from 'vitest';
import { HONEST, PROJECT, TASK } from '../support/calculator.ts';
import { repositoryWith } from '../support/project.ts';
import { NO_CHECKS, pipeline } from '../support/runs.ts';
import { openTheatre } from '../support/sealed.ts';

/** Ten cents at sonnet's price. */
const tokens = { input_tokens: 0, output_tokens: 10_000, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };
const dear = (player) => async (cue) => ({ ...(await player(cue)), tokens });

async function theatre(stages, cast) {
  const config = pipeline(...stages.map((stage) => `${stage}, model_preference: sonnet`)) + NO_CHECKS;
  const play = await openTheatre(repositoryWith({ ...PROJECT, 'neuralrelay.yaml': config }), cast);
  onTestFinished(() => play.api.close());
  const json = async (...args) => {
    const { code, stdout } = await play.cli(...args, '--json');
    return { code, ...JSON.parse(stdout) };
  };
  return { ...play, json };
}

it('overshoots by one request at most, and goes on in the same conversation', async () => {
  const explores = (cue) => (cue.turn < 4 ? { run: `echo ${cue.turn}` } : HONEST.implementation(cue));
  const play = await theatre(['implementation'], { implementation: dear(explores) });
  const paused = await play.json('start', TASK, '--budget', '0.25');
  expect(paused).toMatchObject({ code: 3, reason: { code: 'budget' }, usage: { cost_usd: 0.3 } });

  expect(await play.json('resume', '--budget', '1')).toMatchObject({ code: 0, usage: { cost_usd: 0.5 } });
  expect(play.cues[3].message).not.toContain('Submit your handoff now');
});

it.each(['sonnet', 'gateway/large-2'])('has a limit on %s though none is given, which can be lifted', async (model) => {
  const explores = (cue) => ({ run: `echo ${cue.turn}`, tokens: { ...tokens, output_tokens: 1_000_000 } });
  const config = pipeline(`implementation, model_preference: ${model}`) + NO_CHECKS;
  let player = explores;
  const play = await openTheatre(repositoryWith({ ...PROJECT, 'neuralrelay.yaml': config }), {
    implementation: (cue) => player(cue),
  });
  onTestFinished(() => play.api.close());
  const shown = 'Spending limit: $25.00 (the default; --budget changes it).';
  expect((await play.cli('start', TASK, '--dry-run')).stdout).toContain(shown);

  const { code, stdout, stderr } = await play.cli('start', TASK);
  expect([code, stderr]).toEqual([3, '']);
  expect(stdout).toContain(shown);
  expect(stdout).toMatch(/default spending limit of \$25.00 is spent[\s\S]*resume \S+ --budget USD/);
  expect(play.api.requests.length).toBeLessThanOrEqual(3);

  player = HONEST.implementation;
  const lifted = await play.cli('resume', '--budget', 'none');
  expect([lifted.code, lifted.stdout]).toEqual([0, expect.stringContaining('No spending limit.')]);
});

it('keeps a valid submission from the response that crossed the limit', async () => {
  const play = await theatre(['requirements', 'implementation'], {
    ...HONEST,
    requirements: dear(HONEST.requirements),
  });
  expect(await play.json('start', TASK, '--budget', '0.05')).toMatchObject({ code: 3, stages: [{ status: 'done' }] });
  expect((await play.json('resume', '--budget', '1')).status).toBe('passed');
  expect(play.api.requests).toHaveLength(2);
});

it('does not take a submission whose edits the client did not finish', async () => {
  const play = await theatre(['implementation'], { implementation: dear(HONEST.implementation) });
  const paused = await play.json('start', TASK, '--budget', '0.05');
  expect(paused).toMatchObject({ code: 3, stages: [{ status: 'paused' }], findings: [{ code: 'not_checked' }] });
  expect(await play.json('resume', '--budget', '1')).toMatchObject({ code: 0, stages: [{ repairs: 0 }] });
});

it('says in a dry run what it may cost, and on what that rests', async () => {
  const play = await theatre(['implementation'], {});
  expect((await play.cli('start', TASK, '--dry-run')).stdout).toMatch(
    /implementation +\$0.08 to \$0.72 +assumed sizes[\s\S]*subscription/,
  );
  expect((await play.cli('start', TASK, '--budget', '')).code).toBe(2);
});
