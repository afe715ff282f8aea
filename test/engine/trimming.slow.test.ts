import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { foldJournal } from '../../src/chain/fold.ts';
import { JOURNAL_FILE } from '../../src/chain/layout.ts';
import { workOf } from '../../src/chain/queries.ts';
import { movedReason } from '../../src/pipeline/moved-tree.ts';
import { outcomeText } from '../../src/views/outcome.ts';
import { passAll, testFile, testing } from '../support/calculator.ts';
import { byCycle } from '../support/cast.ts';
import { git, writeFiles } from '../support/project.ts';
import { calculator, claim, NODE_TEST, pipeline, stagesRun, standing } from '../support/runs.ts';
import { CAREFUL, developer, filesIn, splitter, TASK, TEST_FILE, tester, withTests } from '../support/splitter.ts';

const careful = developer({ ...CAREFUL, ...withTests() });
const WRITTEN = ['splits three', 'minds quotes', 'splits four', 'splits one'];
const thorough = tester(
  WRITTEN,
  ['minds quotes'],
  [{ id: 'G1', status: 'pass', tests: ['splits three', 'splits four'] }],
);
const STAGES = pipeline('implementation', 'testing', 'review');

it('delivers one test for a claim, and keeps the rest and the red test of an old bug with the run', async () => {
  const play = splitter({ implementation: careful, testing: thorough });
  const run = await play.start(TASK);

  expect(run.status).toBe('approved');
  expect(stagesRun(run)).toEqual(['implementation', 'testing', 'review']);
  expect(filesIn(play.root)).toMatchObject(withTests('splits three'));
  expect(run.measured.checks[0]).toMatchObject({ outcome: 'passed', counts: { passed: 3 } });
  expect(claim(run, 'B1')).toMatchObject({ origin: 'old', status: 'fail', verified: true, tests: [] });
  expect(claim(run, 'G1')).toMatchObject({ verified: true, tests: [`${TEST_FILE}::splits three`] });
  expect(standing(run)).toEqual([]);
  expect(play.cues[2].owed).toEqual([]);
  expect(run.trail.every(({ by, inDoubt }) => by === 'agent' && !inDoubt)).toBe(true);

  const patches = [...outcomeText(run).matchAll(/git apply\s+(\S+)/g)].map(([, file]) => file);
  git(play.root, 'apply', patches[1]);
  expect(filesIn(play.root)).toMatchObject(withTests('splits three', 'minds quotes'));
  git(play.root, 'apply', patches[0]);
  expect(filesIn(play.root)).toMatchObject(withTests(...WRITTEN));
});

it('keeps every test through rework, so that they guard the fix', async () => {
  let seen = '';
  const play = splitter({
    implementation: byCycle(
      developer({ ...withTests(), 'src/split.js': "exports.split = (text) => text.split(';').filter(Boolean);\n" }),
      (cue) => {
        seen = readFileSync(join(cue.root, TEST_FILE), 'utf8');
        return developer(CAREFUL)(cue);
      },
    ),
    testing: tester([...WRITTEN, 'keeps a gap'], ['minds quotes', 'keeps a gap']),
  });
  const run = await play.start(TASK);

  expect(seen).toBe(withTests(...WRITTEN, 'keeps a gap')[TEST_FILE]);
  expect(run.stages.map(({ repairs }) => repairs)).toEqual([0, 0, 0, 0]);
  expect(run.status).toBe('approved');
  expect(filesIn(play.root)).toMatchObject(withTests('keeps a gap'));
});

it('puts back the tests without which a check fails, and still leaves out the red one', async () => {
  const lint = `const text = require('node:fs').readFileSync('${TEST_FILE}', 'utf8');
process.exit(Number(text.includes('three') !== text.includes('four')));\n`;
  const config = `${STAGES}${NODE_TEST}  lint: node lint.js\n`;
  const play = splitter(
    { implementation: careful, testing: thorough },
    { 'neuralrelay.yaml': config, 'lint.js': lint },
  );
  const run = await play.start(TASK);

  expect(run.status).toBe('approved');
  expect(filesIn(play.root)).toMatchObject(withTests('splits three', 'splits four', 'splits one'));
  expect(run.trimming.leftOut.map(({ as }) => as)).toEqual(['reproductions']);
});

it('never ends well with a red test that it cannot take out', async () => {
  const generated = `${withTests()[TEST_FILE]}\nfor (const n of [1, 2]) test(\`is \${n}\`, () => assert.equal(split('a').length, n));\n`;
  const play = splitter({
    implementation: careful,
    testing: async (cue) => ({
      ...(await tester([], ['is 2'], [{ id: 'G1', status: 'pass', tests: ['is 1'] }])(cue)),
      write: { [TEST_FILE]: generated.replace('[1, 2]', "Array.from('12', Number)") },
    }),
  });
  const run = await play.start(TASK, { quick: true });

  expect(run.status).toBe('needs_attention');
  expect(run.findings).toContainEqual(expect.objectContaining({ subject: `${TEST_FILE}::is 2`, blocking: true }));
});

it("leaves a user's own tester its passing tests", async () => {
  const agent = '---\nname: test-agent\ntools: Read, Write\nhandoff: test_to_review\n---\nWrite many tests.\n';
  const config = `${STAGES}${NODE_TEST}`;
  const files = { 'neuralrelay.yaml': config, '.claude/agents/test-agent.md': agent };
  const play = splitter({ implementation: careful, testing: thorough }, files);
  await play.start(TASK);
  expect(filesIn(play.root)).toMatchObject(withTests('splits three', 'splits four', 'splits one'));
});

it.each([
  ['before it wrote', withTests(...WRITTEN)],
  ['after it wrote', withTests('splits three')],
])('ends the same where the engine died %s', async (_, onDisk) => {
  const play = splitter({ implementation: careful, testing: thorough });
  const whole = await play.start(TASK);
  const journal = join(play.folder(whole), JOURNAL_FILE);
  const lines = readFileSync(journal, 'utf8').split('\n');
  const decided = lines.findIndex((line) => line.includes('"type":"tests_left_out"'));
  writeFileSync(
    journal,
    `${lines.slice(0, decided + 1).join('\n')}\n{"type":"run_halted","status":"stopped","reason":null,"at":"${whole.updatedAt}"}\n`,
  );
  writeFiles(play.root, onDisk);

  const resumed = await play.resume(whole);
  expect(resumed.status).toBe('approved');
  expect(workOf(resumed)).toEqual(workOf(whole));
  expect(standing(resumed)).toEqual([]);
});

it("does not take its own removal of a file for the user's", async () => {
  const play = calculator(STAGES + NODE_TEST);
  await play.start(TASK);
  const decided = play.events.findIndex(({ type }) => type === 'tests_left_out');
  const { changes } = play.events[decided];
  const news = { conflicted: [], moves: [], changes, dirty: new Set(), wasHalted: false };

  expect(changes).toMatchObject([{ path: 'test/double.edge.test.js', after: null }]);
  expect(movedReason(foldJournal(play.events.slice(0, decided)), news)?.code).toBe('tree_moved');
  expect(movedReason(foldJournal(play.events.slice(0, decided + 1)), news)).toBeUndefined();
});

it('says what it left out, however many tests were red before', async () => {
  const red = Object.fromEntries(Array.from({ length: 9 }, (_, at) => [`old ${at}`, 'assert.fail();']));
  const play = calculator(STAGES + NODE_TEST, {}, { 'test/old.test.js': testFile('', red) });
  const text = outcomeText(await play.start(TASK));
  expect(text).toContain('Left out 1 passing test');
  expect(text).toContain('9 tests were red before the run');
});

it('does not hide that a test was fitted to the code by leaving it out', async () => {
  const fitted = withTests('minds quotes')[TEST_FILE].replace(`["'a;b'"]`, `["'a","b'"]`);
  const play = splitter({
    implementation: byCycle(careful, developer({ [TEST_FILE]: fitted })),
    testing: byCycle(tester(['minds quotes'], []), (cue) => ({
      submit: { handoff: testing(), outcomes: passAll(cue) },
    })),
  });
  const run = await play.start(TASK);

  expect(run.status).toBe('needs_attention');
  expect(standing(run)).toContain(`test_expectation_changed ${TEST_FILE}::minds quotes`);
});
