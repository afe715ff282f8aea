// Claims and findings, against the real test runner, with judges who believe whatever they are told.
import { describe, expect, it } from 'vitest';
import { outcomeText } from '../../src/views/outcome.ts';
import { runJson } from '../../src/views/run-json.ts';
import {
  ADD,
  BUGGY_SOURCE,
  bug,
  DOUBLE,
  development,
  EDGE_TEST,
  HONEST,
  passAll,
  review,
  SOURCE,
  TASK,
  testFile,
  testing,
  UNIT_TEST,
} from '../support/calculator.ts';
import { byCycle, inTurn } from '../support/cast.ts';
import { calculator, claim, NODE_TEST, pipeline, readJson, standing } from '../support/runs.ts';

const ONCE = `${NODE_TEST}settings: { max_rework_cycles: 0 }\n`;
const ADD_TEST = 'test/add.test.js::adds two numbers';
const BROKEN_ADD = { 'src/add.js': 'exports.add = (a, b) => a + b - 1;\n' };
const FITTED_TEST = { 'test/add.test.js': testFile(ADD, { 'adds two numbers': 'assert.equal(add(2, 3), 4);' }) };
const develops =
  (write, more = {}) =>
  (cue) => ({
    write: { ...SOURCE, ...UNIT_TEST, ...write },
    submit: { handoff: development(), outcomes: passAll(cue), ...more },
  });

describe('a developer who breaks a test and says that all pass', () => {
  it('gets it back by name, and cannot be approved unrepaired', async () => {
    const play = calculator(pipeline('implementation', 'review') + ONCE, { implementation: develops(BROKEN_ADD) });
    const run = await play.start(TASK);

    expect(play.cues[1].message).toMatch(/test_newly_failing: test\/add.test.js::adds two numbers\n.*4 == 5/);
    expect(run.stages[0].repairs).toBe(2);
    expect(run.stages[1].result.review).toMatchObject({ verdict: 'approved' });
    expect(run.status).toBe('needs_attention');
  });

  it("has the engine's counts stored, beside its own", async () => {
    const wrong = { 'src/double.js': 'exports.double = (n) => n * 3;\n' };
    const play = calculator(pipeline('implementation') + ONCE, { implementation: develops(wrong) });
    const run = await play.start(TASK);
    expect(readJson(play.folder(run), '01-dev-agent.json')).toMatchObject({
      unit_tests_written: { count: 1, passing: 0 },
      evidence: { claimed: { unit_tests_written: { count: 1, passing: 1 } } },
    });
    expect(standing(run)).toContain('claim_contradicted implementation test counts');
  });
});

describe('wrong code, and a test of its own copy', () => {
  const implementation = develops(
    {
      'src/double.js': 'exports.double = (n) => n + 2;\n',
      'test/double.test.js': testFile(DOUBLE, {
        'doubles two': 'const double = (n) => n * 2; assert.equal(double(2), 4);',
      }),
    },
    {
      handoff: development({ inline_requirements: ['double(2) returns 4'] }),
      outcomes: [{ id: 'AC1', status: 'pass', tests: ['doubles two'] }],
    },
  );

  it('verifies nothing, tells the tester why, and says so beside the status', async () => {
    const tester = (cue) => ({ submit: { handoff: testing(), outcomes: passAll(cue) } });
    const play = calculator(pipeline('implementation', 'testing', 'review') + ONCE, {
      implementation,
      testing: tester,
    });
    const run = await play.start(TASK);

    const { brief, owed } = play.cues.find(({ stage }) => stage === 'testing');
    expect(owed).toContain('AC1');
    expect(brief).toContain('not verified. Its tests pass, but do not run the change: doubles two');
    expect(brief).toContain('No test runs these changed lines of src/double.js: 1');
    expect(run.claims.filter(({ verified }) => verified)).toEqual([]);
    expect(outcomeText(run).trim().split('\n')[0]).toContain('approved, not verified');
    expect(runJson(run, play.store)).toMatchObject({
      status: 'approved',
      verification: 'none',
      claims: expect.arrayContaining([
        expect.objectContaining({ id: 'AC1', strength: 'tests_pass', doubt: 'misses_it' }),
      ]),
    });
  });
});

describe('a changed expectation', () => {
  const declared = { test_changes: [{ test: 'adds two numbers', reason: 'The task asks for one less.' }] };
  const changes = develops({ ...BROKEN_ADD, ...FITTED_TEST }, declared);
  const finding = (run) => run.findings.find(({ code }) => code === 'test_expectation_changed');

  it('goes back until it is declared, then waits for a judge, who can accept it', async () => {
    const play = calculator(pipeline('implementation', 'review') + ONCE, {
      implementation: inTurn(develops({ ...BROKEN_ADD, ...FITTED_TEST }), changes),
    });
    const run = await play.start(TASK);
    expect(play.cues[1].message).toContain(`test_expectation_changed: ${ADD_TEST}`);
    expect(play.cues[2].owed).toEqual(['T1']);
    expect(finding(run)).toMatchObject({ declaredAs: 'T1', resolved: true });
    expect(run.status).toBe('approved');
  });

  it('blocks when the judge refuses it', async () => {
    const refuses = () => ({
      submit: { handoff: review(), outcomes: [{ id: 'T1', status: 'fail', note: 'It does not.' }] },
    });
    const play = calculator(pipeline('implementation', 'review') + ONCE, { implementation: changes, review: refuses });
    expect((await play.start(TASK)).status).toBe('needs_attention');
  });

  it('is a warning where no later stage could judge it', async () => {
    const run = await calculator(pipeline('implementation') + ONCE, { implementation: changes }).start(TASK);
    expect(finding(run)).toMatchObject({ blocking: false, resolved: false });
    expect(run.status).toBe('passed');
  });

  it('is not covered by the acceptance of an earlier change to the same test', async () => {
    const again = {
      'src/add.js': 'exports.add = (a, b) => a + b - 2;\n',
      'test/add.test.js': testFile(ADD, { 'adds two numbers': 'assert.equal(add(2, 3), 3);' }),
    };
    const play = calculator(pipeline('implementation', 'review') + ONCE, {
      implementation: byCycle(changes, develops(again)),
    });
    const run = await play.resume(await play.start(TASK), { rework: 'Tidy up.' });
    expect(run.status).toBe('needs_attention');
  });

  it('does not excuse the test for being red as well', async () => {
    const stillRed = { ...FITTED_TEST, 'src/add.js': 'exports.add = () => 0;\n' };
    const play = calculator(pipeline('implementation', 'review') + ONCE, {
      implementation: develops(stillRed, declared),
    });
    const run = await play.start(TASK);
    expect(standing(run)).toContain(`test_newly_failing ${ADD_TEST}`);
    expect(run.status).toBe('needs_attention');
  });
});

describe('a claim', () => {
  const reports = (tests) => (cue) => ({
    write: EDGE_TEST,
    submit: { handoff: testing({ bugs_found: [bug({ tests })] }), outcomes: passAll(cue) },
  });

  it('stays failed against a judge, while its test is red', async () => {
    const play = calculator(pipeline('implementation', 'testing', 'review') + ONCE, {
      implementation: develops(BUGGY_SOURCE),
      testing: reports(['doubles a negative']),
    });
    const run = await play.start(TASK);
    expect(claim(run, 'B1')).toMatchObject({ status: 'fail', verified: true });
    expect(standing(run)).toContain('claim_contradicted B1');
    expect(run.status).toBe('needs_attention');
  });

  it("of a bug whose test passes is contradicted, and stays on its reporter's word", async () => {
    const play = calculator(pipeline('implementation', 'testing') + ONCE, { testing: reports(['doubles a negative']) });
    const run = await play.start(TASK);
    expect(play.cues[2].message).toContain('B1 is given as failing, but its test passes');
    expect(claim(run, 'B1')).toMatchObject({ status: 'fail', verified: false, tests: [] });
  });

  it('on an invented test is sent back, and then unverified', async () => {
    const play = calculator(pipeline('implementation', 'testing') + ONCE, {
      testing: (cue) => ({
        submit: {
          handoff: testing(),
          outcomes: cue.owed.map((id) => ({ id, status: 'pass', tests: ['doubles two', 'handles zero'] })),
        },
      }),
    });
    const run = await play.start(TASK);
    expect(play.cues[2].message).toContain('G1 cites "handles zero", but the checks ran no such test');
    expect(claim(run, 'G1')).toMatchObject({ status: 'pass', verified: false });
  });

  it("is still the tester's when its test passes without the change", async () => {
    const hollow = {
      'test/hollow.test.js': testFile('const double = (n) => n * 2;', { hollow: 'assert.equal(double(2), 4);' }),
    };
    const cites = { outcomes: [{ id: 'AC1', status: 'pass', tests: ['hollow'] }] };
    const play = calculator(pipeline('requirements', 'implementation', 'testing') + ONCE, {
      implementation: develops(hollow, cites),
    });
    const run = await play.start(TASK);
    expect(standing(run)).toContain('test_passes_without_change test/hollow.test.js::hollow');
    expect(play.cues[2].owed).toEqual(['G1', 'G2', 'G3', 'P1', 'AC1']);
    expect(run.status).toBe('passed');
  });

  it('is raised for changed lines that no test ran', async () => {
    const branchy = {
      'src/double.js': 'exports.double = (n) => {\n  if (n > 99) {\n    return 0;\n  }\n  return n * 2;\n};\n',
    };
    const run = await calculator(pipeline('implementation', 'testing') + ONCE, {
      implementation: develops(branchy),
    }).start(TASK);
    expect(claim(run, 'G4').text).toMatch(/^No test runs these changed lines of src\/double.js: 3/);
  });
});

describe("a tester's wrong test", () => {
  it('is put right by a declared change in rework', async () => {
    const file = (expected) => ({
      'test/order.test.js': testFile(DOUBLE, { 'doubles zero': `assert.equal(double(0), ${expected});` }),
    });
    const play = calculator(pipeline('implementation', 'testing') + NODE_TEST, {
      implementation: byCycle(
        develops({}),
        develops(file(0), { test_changes: [{ test: 'test/order.test.js', reason: 'Twice zero is zero.' }] }),
      ),
      testing: byCycle(
        (cue) => ({
          write: file(1),
          submit: { handoff: testing({ bugs_found: [bug({ tests: ['doubles zero'] })] }), outcomes: passAll(cue) },
        }),
        HONEST.testing,
      ),
    });
    const run = await play.start(TASK);
    expect(run.status).toBe('passed');
    expect(play.cues).toHaveLength(4);
    expect(claim(run, 'T1').status).toBe('pass');
  });
});

describe('a specification written as tests', () => {
  it('is red, then verifies its criteria once the developer turns it green', async () => {
    const play = calculator(NODE_TEST, {
      implementation: () => ({
        write: SOURCE,
        submit: {
          handoff: development({
            unit_tests_written: { count: 0, passing: 0, files: [], summary: 'The spec has them' },
          }),
        },
      }),
    });
    const run = await play.start(TASK, { pipeline: 'tdd-strict' });
    expect(play.cues.map(({ turn }) => turn)).toEqual([0, 0, 0, 0, 0]);
    expect(play.cues[2].brief).toContain('test_did_not_load (blocks) test/double.test.js');
    expect(claim(run, 'AC1')).toMatchObject({
      status: 'pass',
      verified: true,
      tests: ['test/double.test.js::doubles two'],
    });
    expect(readJson(play.folder(run), '03-dev-agent.json').unit_tests_written.count).toBe(0);
    expect(run.status).toBe('approved');
  });
});

describe('a test that is red for want of a package', () => {
  it('is run again once the developer has installed it, though the tree is the same', async () => {
    const needs = develops({ 'src/double.js': "exports.double = require('twice');\n" });
    const play = calculator(
      pipeline('implementation') + ONCE,
      { implementation: inTurn(needs, (cue) => ({ ...needs(cue), run: 'node install.js' })) },
      {
        '.gitignore': 'node_modules\n',
        'install.js':
          "const fs = require('fs'); fs.mkdirSync('node_modules/twice', { recursive: true }); fs.writeFileSync('node_modules/twice/index.js', 'module.exports = (n) => n * 2;');",
      },
    );
    const run = await play.start(TASK);
    expect([run.status, run.stages[0].repairs]).toEqual(['passed', 1]);
  });
});

describe('a failed criterion', () => {
  it('is not cleared by a judge who cannot tell', async () => {
    const says = (handoff, status) => (cue) => ({
      submit: { handoff, outcomes: cue.owed.map((id) => ({ id, status })) },
    });
    const config = `${pipeline('requirements', 'testing', 'review')}checks: none\n`;
    const run = await calculator(config, { testing: says(testing(), 'fail'), review: says(review(), 'open') }).start(
      TASK,
    );
    expect([claim(run, 'AC1').status, run.status]).toEqual(['fail', 'needs_attention']);
  });
});

describe('a red base', () => {
  const PARTLY_RED = {
    ...BROKEN_ADD,
    'test/order.test.js': testFile(ADD, { commutes: 'assert.equal(add(1, 2), add(2, 1));' }),
  };

  it('does not fail a criterion whose specification shares its file', async () => {
    const spec = testFile(ADD, {
      'adds two numbers': 'assert.equal(add(2, 3), 5);',
      doubles: "assert.equal(require('../src/double.js').double(2), 4);",
    });
    const outcomes = [{ id: 'AC1', status: 'fail', tests: ['test/add.test.js'] }];
    const play = calculator(
      pipeline('requirements', 'testing', 'implementation') + ONCE,
      {
        testing: () => ({ write: { 'test/add.test.js': spec }, submit: { handoff: testing(), outcomes } }),
        implementation: develops({}),
      },
      PARTLY_RED,
    );
    const run = await play.start(TASK);
    expect(claim(run, 'AC1')).toMatchObject({ status: 'pass', tests: ['test/add.test.js::doubles'] });
    expect(run.status).toBe('passed');
  });

  it('is reported, and neither blocks nor loops', async () => {
    const play = calculator(pipeline('implementation', 'review') + NODE_TEST, {}, PARTLY_RED);
    const run = await play.start(TASK);
    expect(run.status).toBe('approved');
    expect(play.cues).toHaveLength(2);
    expect(standing(run)).toEqual([`test_already_failing ${ADD_TEST}`]);
  });
});
