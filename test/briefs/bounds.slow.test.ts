// Whole runs in which something is far too long for a brief or a posting.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import type { Run } from '../../src/chain/run.ts';
import { outcomeNote } from '../../src/cli/plugin/wording.ts';
import { commitMessage } from '../../src/engine/worktree/message.ts';
import { pullRequestWording } from '../../src/github/pull-request-text.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { ADD, bug, HONEST, passAll, requirements, TASK, testFile, testing } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { git } from '../support/project.ts';
import type { Rehearsal } from '../support/rehearsal.ts';
import { calculator, NO_CHECKS, NODE_TEST, pipeline } from '../support/runs.ts';
import { launchCli, sealedEnv } from '../support/sealed.ts';

const bytes = (text: string) => Buffer.byteLength(text);

/** Each within its bound. */
async function postingsOf(run: Run, { root, store }: Rehearsal) {
  const chain = async (...flags: string[]) =>
    (await launchCli(['chain', '--markdown', ...flags], { cwd: root, env: sealedEnv() }).finished).stdout;
  const [page, withDiff] = await Promise.all([chain(), chain('--diff')]);
  const { body } = await pullRequestWording(run, store, { host: 'github.com', owner: 'acme', name: 'shop' });
  const [commit, note] = [commitMessage(run, run), outcomeNote(run)];
  for (const text of [page, withDiff, body]) {
    expect(bytes(text)).toBeLessThanOrEqual(LIMITS.postingBytes);
    expect(text).toMatch(/\d+ more lines left out for length\. .*neuralrelay chain/);
  }
  expect(bytes(commit)).toBeLessThanOrEqual(8000);
  expect(commit).toMatch(/NeuralRelay-Status: \w+\n$/);
  expect(bytes(note)).toBeLessThanOrEqual(4300);
  return { page, withDiff, commit, note };
}

it('bounds all that is said of 5,000 red tests', async () => {
  const many = `${testFile(ADD, {})}for (let n = 0; n < 5000; n++) test('adds ' + n + ' to one', () => { if (add(n, 1) !== n + 1) throw 'wrong'; });\n`;
  const write = { 'src/add.js': 'exports.add = () => 5.5;\n', 'src/table.js': '// a row of data\n'.repeat(9000) };
  const play = calculator(
    `${pipeline('implementation', 'review')}${NODE_TEST}settings: { max_rework_cycles: 1 }`,
    {
      implementation: async (cue) => {
        const move = await HONEST.implementation(cue);
        return { ...move, write: { ...move.write, ...write } };
      },
    },
    { 'test/many.test.js': many },
  );
  const run = await play.start(TASK);
  expect(run.reworks[0].items.length).toBeGreaterThan(5000);
  for (const { message } of play.requests) expect(bytes(message)).toBeLessThan(45_000);
  expect(play.cues.at(-1)?.brief).toMatch(/Sent back for:[^#]*- and 49\d\d more/);

  const { page, withDiff, note } = await postingsOf(run, play);
  expect(page).toMatch(/test newly failing[\s\S]*5001 failed[\s\S]*## review/);
  expect(withDiff).toContain('+exports.add = () => 5.5;');
  expect(note).toMatch(/Blocking[\s\S]*Next/);
}, 600_000);

it('bounds huge texts and long lists of claims, and asks only for the claims that it shows', async () => {
  const huge = '語 and more. '.repeat(20_000);
  const criteria = Array.from({ length: 300 }, (_, at) => `Case ${at} gives ${'the right result '.repeat(40)}`);
  const grave = bug({ description: `The grave one. ${huge}`, severity: 'critical' });
  const play = calculator(`${NO_CHECKS}settings: { max_rework_cycles: 0 }`, {
    requirements: () => ({
      submit: { handoff: requirements({ acceptance_criteria: criteria, technical_constraints: [huge] }) },
    }),
    testing: inTurn(
      (cue) => ({ submit: { handoff: testing(), outcomes: [...passAll(cue), { id: huge, status: 'pass' }] } }),
      (cue) => ({ submit: { handoff: testing({ bugs_found: [grave] }), outcomes: passAll(cue) } }),
    ),
  });
  const run = await play.start(TASK);
  for (const { message } of play.requests) expect(bytes(message)).toBeLessThanOrEqual(LIMITS.messageBytes + 100);
  const review = play.cues.find(({ stage }) => stage === 'review');
  expect(review?.owed).toHaveLength(LIMITS.owedClaims);
  expect(review?.owed).toContain('B1');
  expect(review?.brief).toMatch(/## Submit\n.*\n$/);
  expect(run.stages.map(({ repairs }) => repairs)).toEqual([0, 0, 1, 0]);
  const [, wholeFile] = /The whole message is in (.*)\)$/m.exec(review?.brief ?? '') ?? [];
  expect(readFileSync(join(play.root, wholeFile), 'utf8')).toContain(huge.trim());

  expect((await postingsOf(run, play)).commit).toMatch(/\d+ more lines left out for length/);
});

it('keeps the whole of a cut brief where an agent in a worktree may read it, and out of the commit', async () => {
  const technical_constraints = Array.from({ length: 3000 }, (_, at) => `Constraint ${at} holds whatever else happens`);
  let whole = '';
  const play = calculator(pipeline('requirements', 'implementation') + NO_CHECKS, {
    requirements: () => ({ submit: { handoff: requirements({ technical_constraints }) } }),
    implementation(cue) {
      whole = readFileSync(join(play.requests[1].root, /message is in (.*)\)/.exec(cue.brief)[1]), 'utf8');
      return HONEST.implementation(cue);
    },
  });
  const { status, worktree } = await play.start(TASK, { worktree: {} });
  expect([status, worktree?.removed]).toEqual(['passed', { saved: [] }]);
  expect(whole).toContain('Constraint 2999');
  expect(git(play.root, 'diff', '--name-only', 'main', worktree.branch)).not.toContain('whole');
});
