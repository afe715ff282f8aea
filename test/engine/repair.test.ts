import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  development,
  HONEST,
  issue,
  passAll,
  requirements,
  review,
  SOURCE,
  TASK,
  testing,
  UNIT_TEST,
} from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { calculator, claim, NO_CHECKS, pipeline, readJson, stagesRun, standing } from '../support/runs.ts';

const DEVELOPER = pipeline('implementation') + NO_CHECKS;
const develops = (fields) => ({ write: { ...SOURCE, ...UNIT_TEST }, submit: { handoff: development(fields) } });

describe('a submission that goes back', () => {
  it('is told every problem at once, in the same conversation', async () => {
    const bad = develops({
      coverage_gaps: ['placeholder one', 'Zero is untested', 'zero is untested.'],
      known_risks: undefined,
      functions_added: [{ name: 'f', file: 'src/ghost.js', signature: 'f()', purpose: 'None' }],
    });
    const play = calculator(DEVELOPER, { implementation: inTurn(bad, develops()) });
    const run = await play.start(TASK);

    expect(run.status).toBe('passed');
    expect(play.requests.map(({ conversation }) => conversation.isNew)).toEqual([true, false]);
    expect(play.requests[1].conversation.id).toBe(play.requests[0].conversation.id);
    expect(play.cues[1].message).toContain('handoff.known_risks: is missing');
    expect(play.cues[1].message).toContain('"placeholder one" is filler');
    expect(play.cues[1].message).toContain('"zero is untested." is there twice');
    expect(play.cues[1].message).toContain('src/ghost.js, but there is no such file');
    expect(run.claims.map(({ text }) => text)).not.toContain('placeholder one');
  });

  it('fails the run after two repairs, keeps its text, and can be resumed', async () => {
    const prose = { say: 'All done, I think!' };
    const play = calculator(DEVELOPER, { implementation: inTurn(prose, prose, prose, develops()) });
    const failed = await play.start(TASK);

    expect(failed).toMatchObject({ status: 'failed', reason: { code: 'invalid_submission' } });
    expect(play.cues).toHaveLength(3);
    const kept = readdirSync(join(play.folder(failed), 'returned')).at(-1);
    expect(failed.reason.message).toContain(kept);
    expect(readJson(play.folder(failed), 'returned', kept).submission).toBe('All done, I think!');
    expect((await play.resume(failed)).status).toBe('passed');
  });

  it('is sent back where a second developer lists changes and made none, until it says so', async () => {
    const config = `${pipeline('implementation')}  - { agent: dev-agent, name: polish }\n${NO_CHECKS}`;
    const handsOff = (fields) => ({ submit: { handoff: development(fields) } });
    const play = calculator(config, { polish: inTurn(handsOff(), handsOff({ files_changed: [] })) });
    const run = await play.start(TASK);
    expect(play.cues[2].message).toContain('Git shows no change by this stage');
    expect([run.status, run.stages[1].repairs]).toEqual(['passed', 1]);
  });

  it('stops before any later stage is paid when git shows no change', async () => {
    const lie = {
      submit: {
        handoff: development({ files_changed: [{ path: 'src/add.js', change_type: 'modified', summary: 'Done' }] }),
      },
    };
    const play = calculator(pipeline('implementation', 'testing') + NO_CHECKS, { implementation: () => lie });
    const run = await play.start(TASK);

    expect(run.status).toBe('failed');
    expect(stagesRun(run)).toEqual(['implementation']);
    expect(play.cues[1].message).toContain('Git shows no change');
    expect(standing(run)).toContain('claim_contradicted src/add.js');
  });

  it('is refused at once past the size limit', async () => {
    const huge = develops({ known_risks: ['x'.repeat(2 ** 20)] });
    const play = calculator(DEVELOPER, { implementation: inTurn(huge, develops()) });
    await play.start(TASK);
    expect(play.cues[1].message).toMatch(/The submission is \d+ bytes, and the limit is 1048576/);
  });

  it('leaves omitted outcomes open, and goes on', async () => {
    const play = calculator(pipeline('implementation', 'testing') + NO_CHECKS, {
      testing: () => ({
        submit: {
          handoff: testing(),
          outcomes: [
            { id: 'g1', status: 'pass' },
            { id: 'G9', status: 'pass' },
          ],
        },
      }),
    });
    const run = await play.start(TASK);

    expect(run.status).toBe('passed');
    expect(run.stages[1].repairs).toBe(2);
    expect(play.cues[2].message).toContain('no entry for G2, G3, P1, AC1');
    expect(play.cues[2].message).toContain('There is no claim G9');
    expect([claim(run, 'G1').status, claim(run, 'G2').status]).toEqual(['pass', 'open']);
  });

  it.each([
    ['a low score', { quality_score: 5 }],
    ['a high issue', { issues: [issue('It crashes on zero', 'high')] }],
  ])('is no approval beside %s, though the verdict is stored as given', async (_, fields) => {
    const config = `${pipeline('implementation', 'review')}${NO_CHECKS}settings: { max_rework_cycles: 0 }\n`;
    const play = calculator(config, {
      review: (cue) => ({ submit: { handoff: review(fields), outcomes: passAll(cue) } }),
    });
    const run = await play.start(TASK);

    expect(run.status).toBe('needs_attention');
    expect(run.stages[1].repairs).toBe(2);
    expect(readJson(play.folder(run), '02-review-agent.json').verdict).toBe('approved');
  });
});

describe('a submission that stands', () => {
  it('may say "Not applicable" with a reason, and carry fields that 1.2 asked for', async () => {
    const gaps = [
      'Not applicable: only docs changed',
      'Not applicable: no code runs',
      'The placeholder text is not translated',
    ];
    const move = develops({ coverage_gaps: gaps, known_risks: ['None'], tokens_used: 5, handoff_type: 'dev_to_test' });
    const play = calculator(DEVELOPER, { implementation: () => move });
    const run = await play.start(TASK);

    expect(play.cues).toHaveLength(1);
    expect(run.claims.map(({ id }) => id)).toEqual(['G1', 'P1']);
    expect(readJson(play.folder(run), '01-dev-agent.json').tokens_used).toBe(1234);
  });

  it('has its shape problems as warnings under lenient validation, and its evidence still gathered', async () => {
    const config = `${pipeline('requirements', 'implementation')}${NO_CHECKS}settings: { handoff_validation: lenient }\n`;
    const play = calculator(config, {
      requirements: () => ({ submit: { handoff: requirements({ estimated_complexity: 'huge' }) } }),
      implementation: () => ({ write: SOURCE, submit: { handoff: { coverage_gaps: ['Zero is untested'] } } }),
    });
    const run = await play.start(TASK);

    expect(run.status).toBe('passed');
    expect(play.cues).toHaveLength(2);
    expect(standing(run)).toContain('handoff_invalid requirements handoff.estimated_complexity');
    expect(claim(run, 'G1').text).toBe('Zero is untested');
    expect(readJson(play.folder(run), '02-dev-agent.json').files_changed).toMatchObject([
      { path: 'src/double.js', change_type: 'created' },
    ]);
  });
});

describe('a custom stage', () => {
  const schema = {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    type: 'object',
    required: ['handoff_type', 'timestamp', 'pages'],
    properties: { handoff_type: { const: 'docs' }, pages: { type: 'array', prefixItems: [{ type: 'string' }] } },
  };

  it('is held to its own schema, and later stages get its handoff', async () => {
    const play = calculator(
      `pipeline:\n  - { name: docs, agent: writer }\n  - { name: implementation, agent: dev-agent }\n${NO_CHECKS}`,
      {
        docs: inTurn({ submit: { handoff: { pages: [7] } } }, { submit: { handoff: { pages: ['guide.md'] } } }),
        implementation: HONEST.implementation,
      },
      {
        'agents/writer.md': 'Plan the docs.\n\n## Output\n\n`schemas/docs.schema.json`\n',
        'schemas/docs.schema.json': JSON.stringify(schema),
      },
    );
    const run = await play.start(TASK);

    expect(play.cues[1].message).toContain('handoff.pages[0]');
    expect(play.cues[1].message).not.toContain('timestamp');
    expect(readJson(play.folder(run), '01-writer.json')).toMatchObject({ handoff_type: 'docs', pages: ['guide.md'] });
    expect(play.cues[2].brief).toContain('{"pages":["guide.md"]}');
  });
});
