import { expect, it } from 'vitest';
import { exitCodeOf } from '../../src/cli/exit-codes.ts';
import { outcomeText } from '../../src/views/outcome.ts';
import { development, HONEST, PROJECT, passAll, testFile, testing } from '../support/calculator.ts';
import { inTurn, type Player } from '../support/cast.ts';
import { type Files, repositoryWith } from '../support/project.ts';
import { rehearse } from '../support/rehearsal.ts';

const RED = {
  ...PROJECT,
  'src/half.js': 'exports.half = (n) => n / 3;\n',
  'src/negate.js': 'exports.negate = (n) => n;\n',
  'test/half.test.js': testFile("const { half } = require('../src/half.js');", {
    'halves four': 'assert.equal(half(4), 2);',
  }),
  'test/negate.test.js': testFile("const { negate } = require('../src/negate.js');", {
    'negates one': 'assert.equal(negate(1), -1);',
  }),
};
const HALF = { 'src/half.js': 'exports.half = (n) => n / 2;\n' };
const NEGATE = { 'src/negate.js': 'exports.negate = (n) => -n;\n' };
const CI = 'CI is red on main. Make the tests pass.';

const fixing = (write: Files, outcomes: object[] = []) => ({
  write,
  submit: {
    handoff: development({
      files_changed: [],
      functions_added: [],
      unit_tests_written: { count: 0, passing: 0, files: [], summary: 'They were there.' },
    }),
    outcomes,
  },
});
const tester: Player = (cue) => ({ submit: { handoff: testing(), outcomes: passAll(cue) } });

async function quick(task: string, implementation: Player, files: Files = RED) {
  const play = rehearse(repositoryWith(files), { ...HONEST, implementation, testing: tester });
  const run = await play.start(task, { quick: true });
  const criteria = run.claims.filter(({ kind }) => kind === 'AC').map((it) => [it.text, it.status, it.verified]);
  return { play, run, criteria };
}

it('one of two bugs fixed is no pass, whatever the tester says', async () => {
  const { run, criteria } = await quick(CI, () => fixing(HALF));

  expect(criteria).toEqual([
    ['The failing test "halves four" passes', 'pass', true],
    ['The failing test "negates one" passes', 'fail', true],
  ]);
  expect([run.status, exitCodeOf(run)]).toEqual(['needs_attention', 1]);
  expect(outcomeText(run)).not.toContain('tests_not_mended');
});

it('the developer is shown why they fail, and is sent back for the one that it missed', async () => {
  const { play, run } = await quick(CI, inTurn(fixing(HALF), fixing(NEGATE)));

  expect(play.cues[0]?.brief).toMatch(/tests_not_mended .*negates one\n.*(Expected values|1 == -1)/s);
  expect(play.cues[0]?.brief).toContain('assert.equal(negate(1), -1);');
  expect(play.cues[1]?.message).toMatch(/not accepted.*negates one/s);
  expect(play.cues[1]?.message).not.toContain('halves four');
  expect(run.status).toBe('passed');
});

it('a developer that says why one stays red is not asked again', async () => {
  const { play, run } = await quick(CI, () =>
    fixing(HALF, [{ id: 'AC2', status: 'fail', note: 'It needs a database.' }]),
  );

  expect(play.cues.filter(({ stage }) => stage === 'implementation')).toHaveLength(1);
  expect(run.status).toBe('needs_attention');
});

it('a task that points at some of them is held to those alone', async () => {
  const { run, criteria } = await quick('Fix the failing half test', () => fixing(HALF));

  expect(criteria).toEqual([['The failing test "halves four" passes', 'pass', true]]);
  expect(run.status).toBe('passed');
});

it('to delete a red test is not to mend it', async () => {
  const { run } = await quick(CI, () => fixing({ ...HALF, 'test/negate.test.js': null }));
  expect(run.status).toBe('needs_attention');
});

it.each([
  [{}, 'needs_attention'],
  [NEGATE, 'passed'],
])('a file of tests that does not load counts too: %j', async (more, status) => {
  const { run } = await quick(CI, () => fixing({ ...HALF, ...more }), {
    ...RED,
    'src/negate.js': 'exports.negate = (',
  });
  expect(run.status).toBe(status);
  expect(run.claims.find(({ id }) => id === 'AC2')).toMatchObject({
    status: status === 'passed' ? 'pass' : 'fail',
    verified: true,
  });
});

it.each([
  [CI, 'needs_attention'],
  ['Make the tests pass', 'passed'],
])('a linter that was red: %s ends %s', async (task, status) => {
  const files = {
    ...RED,
    'lint.js': 'console.log("a.js:3:1: a tab"); process.exit(1);',
    'neuralrelay.yaml': 'checks:\n  test: node --test\n  lint: node lint.js\n',
  };
  expect((await quick(task, () => fixing({ ...HALF, ...NEGATE }), files)).run.status).toBe(status);
});
