import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  bug,
  development,
  HONEST,
  issue,
  passAll,
  review,
  TASK,
  testing,
  UNIT_TEST,
  WITH_REWORK,
} from '../support/calculator.ts';
import { byCycle } from '../support/cast.ts';
import { calculator, claim, NO_CHECKS, NODE_TEST, pipeline, readJson, stagesRun } from '../support/runs.ts';

const THREE = pipeline('implementation', 'testing', 'review') + NO_CHECKS;
const objects = (...issues) => review({ verdict: 'changes_requested', quality_score: 5, issues });
const edits = (cue) => ({
  write: { ...UNIT_TEST, 'src/double.js': `exports.double = (n) => n * 2;\n// ${cue.cycle}\n` },
  submit: { handoff: development(), outcomes: passAll(cue) },
});

describe('rework', () => {
  it("fixes the tester's bug, verified by the tester's own test", async () => {
    const play = calculator(NODE_TEST, WITH_REWORK);
    const run = await play.start(TASK);
    const folder = play.folder(run);

    expect(run.status).toBe('approved');
    expect(stagesRun(run).slice(3)).toEqual(['implementation 1', 'review 1']);
    expect(claim(run, 'B1')).toMatchObject({ status: 'pass', verified: true, everFailed: true });
    expect(run.claims.map(({ id }) => id)).toEqual(['AC1', 'G1', 'G2', 'G3', 'P1', 'B1']);
    expect(play.cues.slice(3).map(({ owed }) => owed)).toEqual([['B1'], []]);
    expect(readJson(folder, 'rework-1.json')).toMatchObject({
      rework_cycle: 1,
      original_review_path: null,
      issues_to_address: [{ id: 'B1', severity: 'high', location: 'src/double.js:1' }],
      verdict: null,
    });
    expect(readJson(folder, '04-review-agent.json').verdict).toBe('approved');
    expect(readJson(folder, '02-dev-agent.json').files_changed).toMatchObject([
      { path: 'src/double.js', change_type: 'created' },
      { path: 'test/double.edge.test.js', change_type: 'created' },
      { path: 'test/double.test.js', change_type: 'created' },
    ]);
  });

  it('hands the developer a low bug over which the review objects, and no other', async () => {
    const bugs = ['It is slow for large numbers', 'Its name is too short'].map((description) =>
      bug({ severity: 'low', description }),
    );
    const outcomes = [
      { id: 'B1', status: 'fail', note: 'Too slow to merge.' },
      { id: 'B2', status: 'open', note: 'A matter of taste.' },
    ];
    const play = calculator(THREE, {
      implementation: edits,
      testing: (cue) => ({
        submit: { handoff: testing({ bugs_found: cue.cycle === 0 ? bugs : [] }), outcomes: passAll(cue) },
      }),
      review: byCycle({ submit: { handoff: objects(), outcomes } }, HONEST.review),
    });
    const run = await play.start(TASK);
    expect(play.cues.find(({ cycle }) => cycle === 1).owed).toEqual(['B1']);
    expect(run.status).toBe('approved');
  });

  it('sends no low issue along with one that matters', async () => {
    const found = objects(issue('It overflows'), issue('The name is short', 'low'));
    const play = calculator(THREE, {
      implementation: edits,
      review: byCycle({ submit: { handoff: found } }, HONEST.review),
    });
    expect((await play.start(TASK)).reworks[0].items.map(({ id }) => id)).toEqual(['I1']);
  });

  it('ends at the cap when each review finds something new, and says what is open', async () => {
    const play = calculator(THREE, {
      implementation: edits,
      review: (cue) => ({
        submit: { handoff: objects(issue(`Objection of round ${cue.cycle}`)), outcomes: passAll(cue) },
      }),
    });
    const run = await play.start(TASK);

    expect(run).toMatchObject({ status: 'needs_attention', reason: { code: 'rework_limit' } });
    expect(run.reworks).toHaveLength(2);
    expect(readJson(play.folder(run), 'rework-1.json')).toMatchObject({
      original_review_path: '03-review-agent.json',
      verdict: 'changes_requested',
    });
    expect(readJson(play.folder(run), 'superseded/03-review-agent.cycle-0.json').issues).toHaveLength(1);
    expect(run.claims.filter(({ kind }) => kind === 'I').map(({ status }) => status)).toEqual(['pass', 'pass', 'fail']);
    expect(play.cues.at(-1).owed).toEqual(['I2']);
    expect(play.cues.at(-1).brief).toContain('1|exports.double = (n) => n * 2;\n-|// 1\n2+|// 2\n');
  });

  it('ends early when a cycle leaves the same items open', async () => {
    const play = calculator(`${THREE}settings: { max_rework_cycles: 5 }\n`, {
      implementation: edits,
      review: () => ({ submit: { handoff: objects(issue('The name is misleading')) } }),
    });
    const run = await play.start(TASK);
    expect(run.reason.code).toBe('rework_stuck');
    expect(run.reworks).toHaveLength(1);
  });

  it('goes straight to the last judge when the developer only disputes, whose word closes nothing', async () => {
    const disputes = {
      submit: { handoff: development(), outcomes: [{ id: 'I1', status: 'pass', note: 'It is the term in the docs.' }] },
    };
    const play = calculator(THREE, {
      implementation: byCycle(edits, disputes),
      review: byCycle({ submit: { handoff: objects(issue('The name is misleading')) } }, HONEST.review),
    });
    const run = await play.start(TASK);

    expect(stagesRun(run).slice(3)).toEqual(['implementation 1', 'review 1']);
    expect(play.cues.at(-1).owed).toEqual(['I1']);
    expect(play.cues.at(-1).brief).toContain('the developer answers pass: It is the term in the docs.');
    expect(run.status).toBe('approved');
  });

  it('never starts by itself in quick, and --rework gives one cycle on the same base', async () => {
    const play = calculator(NODE_TEST, WITH_REWORK);
    const first = await play.start(TASK, { quick: true });
    expect(first.status).toBe('needs_attention');
    expect(existsSync(join(play.folder(first), 'rework-1.json'))).toBe(false);
    expect((await play.resume(first)).stages).toHaveLength(2);

    const second = await play.resume(first, { rework: 'Keep the sign.' });
    expect(second).toMatchObject({ status: 'passed', base: first.base });
    expect(play.cues[2].brief).toContain('The user asks: Keep the sign.');
    expect(readJson(play.folder(second), 'rework-1.json').focus_areas).toBe('Keep the sign.');
  });

  it('is not decided by a review that came before the developer', async () => {
    const play = calculator(pipeline('review', 'implementation') + NO_CHECKS);
    expect((await play.start(TASK)).status).toBe('passed');
  });

  it('cannot start in a pipeline without a developer', async () => {
    const play = calculator(pipeline('review') + NO_CHECKS, { review: () => ({ submit: { handoff: objects() } }) });
    const run = await play.start(TASK);
    expect(run).toMatchObject({ status: 'needs_attention', reason: { code: 'no_developer' } });
    await expect(play.resume(run, { rework: '' })).rejects.toThrow(/no developer/);
  });
});
