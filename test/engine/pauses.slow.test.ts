import { describe, expect, it } from 'vitest';
import { bug, HONEST, passAll, requirements, review, TASK, testing } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { calculator, claim, NO_CHECKS, pipeline, stagesRun } from '../support/runs.ts';

describe('a blocked agent', () => {
  const blocked = { submit: { blocked: { reason: 'The task is vague.', questions: ['Integers only?'] } } };
  const config = pipeline('requirements', 'implementation') + NO_CHECKS;

  it('pauses the run, and an answer continues its conversation and reaches later stages', async () => {
    const play = calculator(config, { requirements: inTurn(blocked, HONEST.requirements) });
    const paused = await play.start(TASK);
    expect(paused).toMatchObject({ status: 'paused', reason: { code: 'blocked' } });
    expect(paused.reason.message).toContain('Integers only?');

    expect((await play.resume(paused)).status).toBe('paused');
    expect(play.cues).toHaveLength(1);

    const run = await play.resume(paused, { answer: 'Any number.' });
    expect(run.status).toBe('passed');
    expect(play.requests[1].conversation).toEqual({ id: play.requests[0].conversation.id, isNew: false });
    expect(play.cues[1].message).toContain('Any number.');
    expect(play.cues[2].brief).toMatch(/Integers only\?\nThe user: Any number\./);
  });

  it('is granted a command with --allow', async () => {
    const play = calculator(config, { implementation: inTurn(blocked, HONEST.implementation) });
    await play.resume(await play.start(TASK), { allow: ['npm install'] });
    expect(play.requests.slice(1).map(({ policy }) => policy.allow.includes('npm install'))).toEqual([false, true]);
    expect(play.cues[2].message).toContain('You may now run: npm install');
  });

  it('cannot be approved in place of being answered', async () => {
    const play = calculator(config, { requirements: () => blocked });
    await expect(play.resume(await play.start(TASK), { approve: true })).rejects.toThrow(/not waiting for an approval/);
  });
});

describe('an approval gate', () => {
  const config = pipeline('requirements, approval: required', 'implementation') + NO_CHECKS;

  it('holds until it is approved', async () => {
    const play = calculator(config);
    const paused = await play.start(TASK);
    expect(paused.reason.code).toBe('approval_required');
    expect(stagesRun(await play.resume(paused))).toEqual(['requirements']);
    expect(stagesRun(await play.resume(paused, { allow: ['make'] }))).toEqual(['requirements']);
    expect((await play.resume(paused, { approve: true })).status).toBe('passed');
    expect(play.cues).toHaveLength(2);
  });

  it('sends the stage back with an answer, withdraws what it drops, and asks again', async () => {
    const criteria = (...list) => ({ submit: { handoff: requirements({ acceptance_criteria: list }) } });
    const play = calculator(config, {
      requirements: inTurn(
        criteria('double(2) returns 4', 'double("2") returns 4'),
        criteria('double(2) returns 4', 'double("2") throws'),
      ),
    });
    const again = await play.resume(await play.start(TASK), { answer: 'Strings must throw.' });

    expect(again.status).toBe('paused');
    expect(play.cues[1].message).toContain('Strings must throw.');
    expect(again.claims.map(({ id, text }) => `${id} ${text}`)).toEqual([
      'AC1 double(2) returns 4',
      'U1 Strings must throw.',
      'AC3 double("2") throws',
    ]);
  });
});

describe("dismissing an auditor's bug in an unchanged tree", () => {
  const config = pipeline('implementation', 'security-review', 'review') + NO_CHECKS;
  const finds = (severity) => () => ({ submit: { handoff: testing({ bugs_found: [bug({ severity })] }) } });

  it("needs the user's approval where the bug is high or critical", async () => {
    const play = calculator(config, { 'security-review': finds('critical') });
    const paused = await play.start(TASK);
    expect(paused.status).toBe('paused');
    expect(paused.reason.message).toMatch(/B1 \(critical\).*\n.*Read the code/);
    expect((await play.resume(paused, { approve: true })).status).toBe('approved');
  });

  it('is not got round by a file that a tester adds', async () => {
    const play = calculator(pipeline('implementation', 'security-review', 'testing') + NO_CHECKS, {
      'security-review': finds('critical'),
      testing: (cue) => ({ write: { 'data/a.json': '{}' }, submit: { handoff: testing(), outcomes: passAll(cue) } }),
    });
    expect((await play.start(TASK)).reason.code).toBe('approval_required');
  });

  it.each([
    ['reporting it again as low', { handoff: testing({ bugs_found: [bug({ severity: 'low' })] }) }],
    ['a note that says nothing', { handoff: testing(), outcomes: [{ id: 'B1', status: 'pass', note: 'TBD' }] }],
  ])('is not done by %s', async (_, submit) => {
    const stages = pipeline('implementation', 'security-review', 'testing');
    const play = calculator(`${stages}${NO_CHECKS}settings: { max_rework_cycles: 0 }\n`, {
      'security-review': finds('critical'),
      testing: () => ({ submit }),
    });
    const run = await play.start(TASK);
    expect(claim(run, 'B1')).toMatchObject({ severity: 'critical', status: 'fail' });
    expect(run.status).toBe('needs_attention');
  });

  it('can be refused, and then goes to rework', async () => {
    const upholds = (cue) => ({
      submit: {
        handoff: review({ verdict: 'changes_requested' }),
        outcomes: cue.owed.map((id) => ({ id, status: 'fail' })),
      },
    });
    const play = calculator(config, {
      'security-review': finds('high'),
      review: (cue) => (cue.cycle === 0 && cue.turn === 0 ? HONEST.review(cue) : upholds(cue)),
    });
    const run = await play.resume(await play.start(TASK), { answer: 'It is real.' });
    expect(run.status).toBe('needs_attention');
    expect(run.reworks[0].items.map(({ id }) => id)).toContain('B1');
  });

  it('needs only a reason where it is medium', async () => {
    const bare = (cue) => ({ submit: { handoff: review(), outcomes: cue.owed.map((id) => ({ id, status: 'pass' })) } });
    const reasoned = (cue) => ({ submit: { handoff: review(), outcomes: passAll(cue) } });
    const play = calculator(config, { 'security-review': finds('medium'), review: inTurn(bare, reasoned) });
    const run = await play.start(TASK);
    expect(play.cues.at(-1).message).toContain('B1 blocks the run, so a pass needs a test or a reason');
    expect(run.status).toBe('approved');
    expect(claim(run, 'B1')).toMatchObject({ status: 'pass', verified: false });
  });
});
