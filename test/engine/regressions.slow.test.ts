import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { outcomeText } from '../../src/views/outcome.ts';
import { runJson } from '../../src/views/run-json.ts';
import { bug, development, issue, passAll, review, testFile, testing } from '../support/calculator.ts';
import { byCycle, inTurn } from '../support/cast.ts';
import { scratchFolder } from '../support/project.ts';
import { claim, pipeline, stagesRun, standing } from '../support/runs.ts';
import {
  CAREFUL,
  CARELESS,
  developer,
  filesIn,
  SPLIT,
  splitter,
  TASK,
  TEST_FILE,
  tester,
  withTests,
} from '../support/splitter.ts';

const NOTHING_NAMED = {
  files_changed: [],
  functions_added: [],
  unit_tests_written: { count: 0, passing: 0, files: [], summary: '' },
};
const careless = developer({ ...CARELESS, ...withTests() });
const showsIt = tester(['keeps a gap'], ['keeps a gap'], [{ id: 'R1', status: 'fail', tests: ['keeps a gap'] }]);
const judges = (id, note) => (cue) => ({
  submit: {
    handoff: cue.stage === 'review' ? review() : testing(),
    outcomes: passAll(cue).map((outcome) => (outcome.id === id ? { ...outcome, note } : outcome)),
  },
});

describe('a bug whose test passes on the base', () => {
  it('leaves a risk of its fix to the reviewer, where the tester is spared', async () => {
    const fears = async (cue) => {
      const move = await developer(CAREFUL)(cue);
      return {
        ...move,
        submit: { ...move.submit, handoff: { ...move.submit.handoff, known_risks: ['Null now throws'] } },
      };
    };
    const play = splitter({ implementation: byCycle(careless, fears), testing: showsIt });
    await play.start(TASK);
    expect(play.cues.at(-1)).toMatchObject({ stage: 'review', owed: ['R2'] });
  });

  it('goes back whatever its severity, with one tester and one review paid for', async () => {
    const play = splitter({ testing: showsIt });
    const run = await play.start(TASK);

    expect(stagesRun(run)).toEqual(['implementation', 'testing', 'implementation 1', 'review 1']);
    expect(run.reworks[0].items.map(({ id }) => id)).toEqual(['B1']);
    expect(play.cues[2].brief).toContain('B1 (low; a regression: its test passes on the base)');
    expect(play.cues[2].brief).not.toContain('R1');
    expect(run.status).toBe('approved');
    expect(claim(run, 'B1')).toMatchObject({ origin: 'regression', status: 'pass', verified: true });
    expect(claim(run, 'R1')).toMatchObject({ twin: 'B1', status: 'pass' });
    expect(filesIn(play.root)).toMatchObject({ ...CAREFUL, ...withTests('keeps a gap') });
  });

  it('is not approved where there is no rework, although the reviewer would', async () => {
    const config = 'checks: { test: node --test }\nsettings: { max_rework_cycles: 0 }\n';
    const stages =
      'pipeline: [{ name: implementation, agent: dev-agent }, { name: testing, agent: test-agent }, { name: review, agent: review-agent }]\n';
    const play = splitter({ testing: showsIt }, { 'neuralrelay.yaml': stages + config });
    const run = await play.start(TASK);

    expect(run.status).toBe('needs_attention');
    expect(play.cues.at(-1).message).toContain('To pass B1 is to let a regression stand');
    expect(outcomeText(run)).toMatch(/Blocking\s+✗ B1 It never keeps a gap \(low; a regression/);
  });

  it("stands only by the task's own words, which the user is then shown", async () => {
    const quote = 'It says "any other empty piece".';
    const play = splitter({
      implementation: byCycle(
        careless,
        developer({}, () => [{ id: 'B1', status: 'pass', note: quote }]),
      ),
      testing: showsIt,
      review: inTurn(judges('B1', 'It says "nobody needs gaps".'), judges('B1', quote)),
    });
    const run = await play.start(TASK);

    expect(run.stages.map(({ repairs }) => repairs)).toEqual([0, 0, 0, 1]);
    expect(run.status).toBe('approved');
    expect(outcomeText(run)).toMatch(
      /on purpose\s+.*B1 It never keeps a gap\s+For your words: "any other empty piece"/,
    );
    expect(filesIn(play.root)).toMatchObject({ ...CARELESS, ...withTests() });
    expect(run.measured.checks[0].outcome).toBe('passed');
  });

  it('is not made to stand by rewriting its test', async () => {
    const rewritten = withTests('keeps a gap')[TEST_FILE].replace('"a","","b"', '"a","b"');
    const rewrites = (cue) => ({
      write: { [TEST_FILE]: rewritten },
      submit: {
        handoff: development({ ...NOTHING_NAMED }),
        outcomes: passAll(cue),
        test_changes: [{ test: 'keeps a gap', reason: 'Nobody needs gaps.' }],
      },
    });
    const play = splitter({ implementation: byCycle(careless, rewrites), testing: byCycle(showsIt, judges()) });
    const run = await play.start(TASK);

    expect(run.status).toBe('needs_attention');
    expect(standing(run)).toContain(`test_expectation_changed ${TEST_FILE}::keeps a gap`);
  });

  it('is found although its file needs what the change adds', async () => {
    const imports = `${SPLIT}\nconst { join } = require('../src/join.js');`;
    const file = (tests) => ({ 'test/join.test.js': testFile(imports, tests) });
    const joins = { joins: "assert.equal(join(['a']), 'a');" };
    const red = {
      'keeps a gap': "assert.equal(split('a;;b').length, 3);",
      'joins nothing': 'assert.equal(join([]), null);',
    };
    const joiner = { 'src/join.js': "exports.join = (pieces) => pieces.join(';');\n" };
    const bugs_found = Object.keys(red).map((title) => bug({ severity: 'low', description: title, tests: [title] }));
    const play = splitter({
      implementation: byCycle(
        developer({ ...CARELESS, ...withTests(), ...joiner, ...file(joins) }),
        developer(CAREFUL),
      ),
      testing: (cue) => ({
        write: file({ ...joins, ...red }),
        submit: { handoff: testing({ bugs_found }), outcomes: passAll(cue) },
      }),
    });
    const run = await play.start(TASK);

    expect([claim(run, 'B1').origin, claim(run, 'B2').origin]).toEqual(['regression', 'new']);
    expect(run.reworks.map(({ items }) => items.map(({ id }) => id))).toEqual([['B1']]);
    expect(play.cues[2].brief).not.toContain('B2');
    expect(run.status).toBe('approved');
  });
});

it('sends back a low issue of an approving review that calls it a regression', async () => {
  const knows = review({
    issues: [{ ...issue('A gap is lost', 'low'), regression: true }, issue('It is terse', 'low')],
  });
  const play = splitter({
    testing: judges(),
    review: byCycle({ submit: { handoff: knows } }, judges()),
  });
  const run = await play.start(TASK);

  expect(run.reworks.map(({ items }) => items.map(({ id }) => id))).toEqual([['I1']]);
  expect(run.status).toBe('approved');
  expect(run.stages[2].result.handoff.issues[0]).not.toHaveProperty('regression');
});

it('sends back a regression that the reviewer finds half fixed, although its test now passes', async () => {
  const partly = { id: 'B1', status: 'partly', tests: ['keeps a gap'], note: 'Two gaps are still lost.' };
  const reviewer = byCycle({}, { submit: { handoff: review(), outcomes: [partly] } });
  const play = splitter({ testing: showsIt, review: reviewer });
  const run = await play.start(TASK);

  expect(run.status).toBe('needs_attention');
  expect(run.stages[3]).toMatchObject({ name: 'review', repairs: 0 });
  expect(claim(run, 'B1')).toMatchObject({ status: 'fail', origin: 'regression' });
});

it('does not close by its test what the developer says is half fixed', async () => {
  const partly = developer(CAREFUL, () => [{ id: 'B1', status: 'partly', note: 'Two gaps are still lost.' }]);
  const play = splitter({ implementation: byCycle(careless, partly), testing: byCycle(showsIt, judges()) });
  const run = await play.start(TASK);

  expect(play.cues[3]).toMatchObject({ stage: 'testing', owed: ['B1'] });
  expect(run.status).toBe('needs_attention');
});

describe('a failure with no red test', () => {
  const saysSo = tester([], [], [{ id: 'R1', status: 'fail', note: 'Gaps are lost, as they always were.' }]);

  it('is sent back for its test', async () => {
    const play = splitter({ testing: inTurn(saysSo, showsIt) });
    const run = await play.start(TASK);
    expect(play.cues[2].message).toContain('R1 is given as failing, so it is a bug.');
    expect(claim(run, 'B1').origin).toBe('regression');
  });

  it.each([
    ['a risk', saysSo, 'R1'],
    [
      'a low bug',
      (cue) => ({ submit: { handoff: testing({ bugs_found: [bug({ severity: 'low' })] }), outcomes: passAll(cue) } }),
      'B1',
    ],
  ])('blocks if it never gets one: %s', async (_, player, id) => {
    const play = splitter({ testing: player });
    const run = await play.start(TASK, { quick: true });
    expect(run.status).toBe('needs_attention');
    expect(runJson(run, play.store).claims).toContainEqual(expect.objectContaining({ id, origin: 'unknown' }));
  });
});

it('takes "partly" for an answer, and does not ask again', async () => {
  const partly = developer({ 'src/split.js': `${CARELESS['src/split.js']}// Half way.\n` }, () => [
    { id: 'B1', status: 'partly', note: 'Only at the start.' },
  ]);
  const stillFails = (cue) => ({
    submit: {
      handoff: cue.stage === 'review' ? review({ verdict: 'changes_requested', quality_score: 5 }) : testing(),
      outcomes: cue.owed.map((id) => ({ id, status: id === 'B1' ? 'fail' : 'open' })),
    },
  });
  const play = splitter({
    implementation: byCycle(careless, partly),
    testing: byCycle(showsIt, stillFails),
    review: stillFails,
  });
  const run = await play.start(TASK);

  expect(run.stages[2].repairs).toBe(0);
  expect(run.reason.code).toBe('rework_stuck');
  expect(outcomeText(run).replace(/\s+/g, ' ')).toContain('passes on the base; partly fixed)');
});

it('verifies a criterion that is marked as a guard by a test that passes on the base too', async () => {
  const play = splitter({
    implementation: () => ({
      write: { ...CAREFUL, ...withTests('keeps a gap', 'splits one') },
      submit: {
        handoff: development({
          ...NOTHING_NAMED,
          inline_requirements: ['Unchanged: a gap in the middle is kept', 'One piece is one piece'],
          out_of_scope: ['Semicolons in quotes'],
        }),
        outcomes: [
          { id: 'AC1', status: 'pass', tests: ['keeps a gap'] },
          { id: 'AC2', status: 'pass', tests: ['splits one'] },
        ],
      },
    }),
    testing: judges(),
  });
  const run = await play.start(TASK);

  expect(play.cues[1].owed.filter((id) => id.startsWith('AC'))).toEqual(['AC2']);
  expect(standing(run).filter((one) => one.startsWith('test_passes'))).toEqual([
    `test_passes_without_change ${TEST_FILE}::splits one`,
  ]);
  expect(outcomeText(run)).toMatch(/Left out of scope\s+.*Semicolons in quotes\s+Changed/);
});

it.each([
  ['node --test', false],
  ['node src/split.js', true],
])('tells the tester to take out a red test itself only where the engine cannot: %s', async (test, isTold) => {
  const config = `checks: ${JSON.stringify({ test })}\n`;
  const play = splitter({ testing: judges() }, { 'neuralrelay.yaml': config });
  await play.start(TASK, { quick: true });
  const { brief } = play.cues.find(({ stage }) => stage === 'testing');
  expect(brief.includes('Remove that of a low bug')).toBe(isTold);
});

it('runs an old test again that failed for a passing cause, although the tree is the same', async () => {
  const busy = join(scratchFolder(), 'busy');
  const timed = testFile('', { 'is in time': `assert.ok(!require('node:fs').existsSync(${JSON.stringify(busy)}));` });
  const careful = developer({ ...CAREFUL, ...withTests() });
  const implementation = inTurn(
    (cue) => {
      writeFileSync(busy, '');
      return careful(cue);
    },
    async (cue) => {
      rmSync(busy, { force: true });
      return { run: 'node --test', submit: (await careful(cue)).submit };
    },
  );
  const play = splitter({ implementation, testing: judges() }, { 'test/timed.test.js': timed });
  const run = await play.start(TASK);

  expect([run.status, run.stages[0].repairs]).toEqual(['approved', 1]);
  expect(standing(run)).toContain('test_flaky test/timed.test.js::is in time');
});

it('takes a cited test as the reason for a pass where only an exit code is known', async () => {
  const cites = (cue) => ({
    submit: { handoff: testing(), outcomes: cue.owed.map((id) => ({ id, status: 'pass', tests: ['keeps a gap'] })) },
  });
  const finds = (cue) => ({ submit: { handoff: testing({ bugs_found: [bug()] }), outcomes: passAll(cue) } });
  const config = `${pipeline('implementation', 'testing')}checks:\n  test: node src/split.js\n`;
  const run = await splitter({ testing: byCycle(finds, cites) }, { 'neuralrelay.yaml': config }).start(TASK);
  expect(run.status).toBe('passed');
  expect(run.stages.map(({ repairs }) => repairs)).toEqual([0, 0, 0, 0]);
});
