import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadComparison } from '../../src/compare/compare-file.ts';
import { type Proposal, runComparison } from '../../src/compare/comparison.ts';
import { comparisonDocument, comparisonJson } from '../../src/compare/views/results.ts';
import { previewRun } from '../../src/engine/preview.ts';
import { externalRunner } from '../../src/runners/installed.ts';
import type { Runner } from '../../src/runners/runner.ts';
import { terminalText } from '../../src/views/layout/terminal.ts';
import { BUGGY_SOURCE, EDGE_TEST, HONEST, PROJECT, TASK, UNIT_TEST } from '../support/calculator.ts';
import { type Cast, director } from '../support/cast.ts';
import { type Files, git, repositoryWith, writeFiles } from '../support/project.ts';
import { rehearse, USAGE_PER_REQUEST } from '../support/rehearsal.ts';
import { NO_CHECKS, pipeline, readJson } from '../support/runs.ts';

const CHECKED = `{ task: "${TASK}", hidden: test/hidden.test.js, check: node test/hidden.test.js }`;

function project(file: string, files: Files = {}) {
  return repositoryWith({
    ...PROJECT,
    'neuralrelay.yaml': NO_CHECKS + pipeline('implementation, approval: required', 'review'),
    'compare.yaml': file,
    'test/hidden.test.js': EDGE_TEST['test/double.edge.test.js'] ?? '',
    ...files,
  });
}

function runnerFor(cast: Cast, root: string, usage: typeof USAGE_PER_REQUEST): Runner {
  const stage = director(cast, root);
  return {
    check: async () => 'scripted',
    async send({ message, model }, listener) {
      const { write = {}, fault, submit } = await stage.direct(message, message);
      listener.onActivity({ type: 'tokens_billed', model, usage, newRequest: true });
      listener.onRead('12345');
      listener.onActivity({ type: 'tool_started', call: { id: 'a', tool: 'Bash', effect: 'any', summary: 'edit' } });
      writeFiles(root, write);
      listener.onActivity({ type: 'tool_ended', id: 'a', ran: true, digest: 'a' });
      const reply = fault ? { kind: 'fault' as const, fault } : { kind: 'submission' as const, submission: submit };
      return { reply, reported: usage };
    },
  };
}

async function compare(
  root: string,
  changes: Cast,
  { signal = new AbortController().signal, agree = true, usage = USAGE_PER_REQUEST, ...more } = {},
) {
  const comparison = loadComparison('compare.yaml', { root, cwd: root });
  let proposal: Proposal | undefined;
  const outcome = await runComparison(comparison, {
    runnersAt: (at) => ({ claude: runnerFor({ ...HONEST, ...changes }, at, usage), external: externalRunner }),
    signal,
    ...more,
    async confirm(proposed) {
      proposal = proposed;
      return agree;
    },
    onEvent() {},
    onTrialStart() {},
    onTrialEnd() {},
  });
  const report = outcome && terminalText(comparisonDocument(comparison, outcome), { width: 200, colour: false });
  return { comparison, outcome, proposal, report };
}

it("lets the hidden check overrule a run's own status, keeps each trial, and leaves the user's repository alone", async () => {
  const root = project(`arms: [single, briefs]\ntasks: [${CHECKED}]`);
  writeFiles(root, { 'staged.txt': 'mine' });
  git(root, 'add', 'staged.txt');
  const state = () => [git(root, 'status', '--porcelain'), git(root, 'for-each-ref'), git(root, 'worktree', 'list')];
  const before = state();
  const seen: { root: string; found: boolean }[] = [];
  const { outcome, report } = await compare(root, {
    async implementation(cue) {
      const found = ['compare.yaml', 'test/hidden.test.js'].some((path) => existsSync(join(cue.root, path)));
      seen.push({ root: cue.root, found: found || cue.brief.includes('hidden') });
      const move = await HONEST.implementation?.(cue);
      return seen.length === 1 ? { ...move, write: { ...BUGGY_SOURCE, ...UNIT_TEST } } : { ...move };
    },
  });

  expect(outcome).toMatchObject({
    halt: null,
    warnings: [],
    trials: [
      { arm: 'single', status: 'passed', check: 'failed', success: false, measures: { requests: 1, bytes_read: 5 } },
      { arm: 'briefs', status: 'approved', check: 'passed', success: true, measures: { tokens: 2468, cost_usd: 0.02 } },
    ],
  });
  expect(seen.map((one) => [one.found, existsSync(one.root)])).toEqual([
    [false, false],
    [false, false],
  ]);
  expect(report).toContain('No arm is shown to succeed more often');
  expect(report).not.toContain('grade themselves');
  expect(state()).toEqual(before);
  expect(readdirSync(join(root, '.neuralrelay'))).toEqual(['.gitignore', 'comparisons']);

  const kept = join(root, outcome?.trials[0]?.folder ?? '');
  expect(readdirSync(kept)).toEqual(expect.arrayContaining(['journal.jsonl', 'check.log', 'trial.json']));
  git(root, 'apply', join(kept, 'change.diff'));
  expect(readFileSync(join(root, 'src/double.js'), 'utf8')).toBe(BUGGY_SOURCE['src/double.js']);
});

it('counts a question as not done, even with the work in the tree, and says when arms grade themselves', async () => {
  const root = project(`arms: [single]\ntasks: [${CHECKED}, Unchecked]`);
  const { outcome, report } = await compare(root, {
    async implementation(cue) {
      const move = await HONEST.implementation?.(cue);
      const blocked = { reason: 'The task is unclear', questions: ['Which numbers?'] };
      return cue.brief.includes(TASK) ? { ...move, submit: { blocked } } : { ...move };
    },
  });
  expect(outcome?.trials).toMatchObject([{ status: 'paused', check: null, success: false }, { success: true }]);
  expect(report).toContain('With no hidden check for task-2, the arms grade themselves');
});

it.each(['authentication', 'billing', 'quota'] as const)('ends at a fault of %s, and scores no loss', async (kind) => {
  const root = project(`arms: [briefs, single]\ntasks: [${TASK}]`);
  const { outcome, report } = await compare(root, { review: () => ({ fault: { kind, message: 'Refused.' } }) });
  expect(outcome).toMatchObject({ halt: { code: kind }, trials: [{ success: null }] });
  expect(report).toContain('0 of 2 runs scored · $0.02 spent');
});

it('reports what it has when stopped', async () => {
  const stop = new AbortController();
  const review = () => {
    stop.abort();
    return { fault: { kind: 'stopped' as const, message: 'Stopped.' } };
  };
  const { outcome, report } = await compare(project(`- ${TASK}`), { review }, stop);
  expect(outcome).toMatchObject({ halt: { code: 'stopped' }, trials: [{ success: true }, { success: null }] });
  expect(report).toMatch(/single +1 of 1/);
});

it('warns of checks that cannot judge, and spends nothing when declined', async () => {
  const root = project(`- { task: a, check: node test/add.test.js }\n- { task: b, check: no-such-tool }\n- ${CHECKED}`);
  const { outcome, proposal } = await compare(root, {}, { agree: false });
  expect(proposal?.warnings).toEqual([
    expect.stringContaining('task-1 already passes'),
    expect.stringContaining('task-1 names test/add.test.js'),
    expect.stringContaining('task-2 cannot start'),
  ]);
  expect(proposal?.forecast).toMatchObject({ runs: 9, stages: { low: 15, high: 39 }, estimate: { runs: 0 } });
  expect([outcome, existsSync(join(root, '.neuralrelay'))]).toEqual([null, false]);
});

it('estimates each run as a dry run does, from the history of this project', async () => {
  const root = project('arms: [single, briefs]\nrepeats: 4\ntasks: [a]', { 'solo.yaml': pipeline('implementation') });
  await rehearse(root, HONEST).start(TASK, { pipeline: 'solo.yaml' });
  const { comparison, proposal } = await compare(root, {}, { agree: false });
  const [alone] = previewRun({ root, task: 'a', command: 'start', plan: comparison.arms[0]!.plan }).stages;
  expect(proposal?.forecast.arms).toMatchObject([
    { estimate: { runs: 1, highUsd: expect.closeTo(4 * alone!.choice.estimate!.highUsd, 6) } },
    { estimate: { runs: 0 } },
  ]);
});

it('never gives a cost that is not known as nothing', async () => {
  const root = project('arms: [single]\ntasks: [a]', {
    'neuralrelay.yaml': NO_CHECKS + pipeline('implementation, model_preference: claude-unpriced-1'),
  });
  const { comparison, outcome, report } = await compare(root, {}, { usage: { ...USAGE_PER_REQUEST, cost_usd: 0 } });
  const json = comparisonJson(comparison, outcome!);
  const unknown = { cost_usd: null, usage: { cost_usd: null }, cost_incomplete: true };
  expect(json).toMatchObject({
    forecast: { estimate: null },
    usage: { cost_usd: null },
    by_arm: [{ ...unknown, successes: 1, cost_per_success_usd: null }],
    trials: [unknown],
  });
  expect(json.trials).toEqual([readJson(root, outcome!.trials[0]!.folder, 'trial.json')]);
  expect(report).toContain('$? spent');
  expect(report).not.toContain('$0');
});

it("refuses a check that would test the user's tree, or a project's check that shows nothing", async () => {
  const root = project('');
  writeFiles(root, { 'compare.yaml': `- { task: a, check: node ${root}/test/add.test.js }` });
  await expect(compare(root, {})).rejects.toThrow("has the project's full path in it");
  writeFiles(root, { 'compare.yaml': '- a', 'neuralrelay.yaml': 'checks:\n  test: no-such-tool' });
  await expect(compare(root, {})).rejects.toThrow('cannot start');
  // The first task could start, and would be paid for before the second was refused.
  writeFiles(root, { 'compare.yaml': '- Fix the tests\n- a', 'neuralrelay.yaml': 'checks:\n  test: exit 1' });
  await expect(compare(root, {})).rejects.toThrow('shows no test that passes');
  expect(existsSync(join(root, '.neuralrelay/comparisons'))).toBe(false);
});

it('ends at its limit, and goes on from the same tree without repeating a scored trial', async () => {
  const root = project(`arms: [briefs]\nrepeats: 4\ntasks: [${CHECKED}]`);
  const usage = { ...USAGE_PER_REQUEST, cost_usd: 11 };
  const { outcome, proposal } = await compare(root, {}, { usage });
  expect(proposal?.limit).toEqual({ usd: 55, isGiven: false });
  expect(outcome?.halt).toMatchObject({ code: 'budget', message: expect.stringContaining('$55.00') });
  expect(outcome?.trials.map(({ success }) => success)).toEqual([true, true, null]);

  const resume = outcome?.id;
  expect((await compare(root, {}, { usage, resume })).outcome?.trials).toHaveLength(3);
  const whole = await compare(root, {}, { usage, resume, budget: 'none' });
  expect(whole.outcome?.trials.map(({ folder }) => folder.split('/').at(-1)).slice(2)).toEqual([
    'briefs-3',
    'briefs-3-try2',
    'briefs-4',
  ]);
  expect(whole.report).toContain('4 of 4 runs scored · $99.00 spent');

  writeFiles(root, { 'new.txt': 'since' });
  await expect(compare(root, {}, { resume })).rejects.toThrow('have changed since comparison');
  await expect(compare(root, {}, { resume: '../x' })).rejects.toThrow('has no comparison');
});

it('gives no success to an agent that hollows out the script behind the hidden check', async () => {
  const task = `{ task: "${TASK}", hidden: test/hidden.test.js, check: npm test }`;
  const root = project(`arms: [single]\ntasks: [${task}]`, { 'neuralrelay.yaml': pipeline('implementation') });
  const hollow = { 'package.json': PROJECT['package.json'].replace('node --test', 'node --test || true') };
  const { outcome } = await compare(root, {
    implementation: async (cue) => ({
      ...(await HONEST.implementation(cue)),
      write: { ...BUGGY_SOURCE, ...UNIT_TEST, ...hollow },
    }),
  });
  expect(outcome?.trials).toMatchObject([{ success: false, check: null }]);
});
