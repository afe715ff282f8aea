// Whole runs through the built CLI and the real Claude Code.
import { execFile } from 'node:child_process';
import { appendFileSync, cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Ajv } from 'ajv';
import { describe, expect, it, onTestFinished } from 'vitest';
import { knownProjects, projectAt } from '../../src/chain/known-projects.ts';
import { packageFile } from '../../src/support/package-files.ts';
import { development, HONEST, PROJECT, TASK, WITH_REWORK } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { repositoryWith } from '../support/project.ts';
import { NO_CHECKS, NODE_TEST, pipeline, readJson } from '../support/runs.ts';
import { launchCli, openTheatre } from '../support/sealed.ts';

async function theatre(config, cast = {}) {
  const opened = await openTheatre(repositoryWith({ ...PROJECT, 'neuralrelay.yaml': config }), { ...HONEST, ...cast });
  onTestFinished(() => opened.api.close());
  return opened;
}

function asBilled({ api: { billed } }) {
  return {
    input_tokens: billed.input_tokens,
    output_tokens: billed.output_tokens,
    cache_read_tokens: billed.cache_read_input_tokens,
    cache_write_tokens: billed.cache_creation_input_tokens,
  };
}

describe('an agent that answers at once costs one request a stage', () => {
  it.each([
    ['the default', ['start'], null, 'approved', 'sonnet opus sonnet opus'],
    ['quick', ['quick'], NO_CHECKS, 'passed', 'sonnet sonnet'],
    ['startup-fast', ['start', '--pipeline', 'startup-fast'], NO_CHECKS, 'passed', 'sonnet sonnet'],
    [
      'enterprise-secure',
      ['start', '--pipeline', 'enterprise-secure'],
      NO_CHECKS,
      'approved',
      'sonnet opus opus sonnet opus',
    ],
    ['tdd-strict', ['start', '--pipeline', 'tdd-strict'], NODE_TEST, 'approved', 'sonnet sonnet opus sonnet opus'],
  ])('in %s', async (_, args, config, status, models) => {
    const play = await theatre(config);
    const { code, stdout } = await play.cli(...args, TASK, '--json');
    const run = JSON.parse(stdout);

    expect([code, run.status]).toEqual([0, status]);
    expect(play.api.requests.map(({ model }) => model.split('-')[1]).join(' ')).toBe(models);
    expect(run.usage).toMatchObject(asBilled(play));
    expect(run.usage.cost_usd).toBeGreaterThan(0);
    expect(run.cost_estimated).toBe(false);
    expect(run.stages).toHaveLength(play.api.requests.length);
    for (const stage of run.stages) {
      const handoff = readJson(play.root, stage.handoff);
      const schema = readJson(packageFile('schemas', `${handoff.handoff_type.replaceAll('_', '-')}.schema.json`));
      const validate = new Ajv({ validateFormats: false }).compile(schema);
      expect(validate(handoff) || validate.errors).toBe(true);
    }
  });
});

it('counts what the API billed across client retries, repairs, questions and resumes', async () => {
  const play = await theatre(pipeline('implementation') + NO_CHECKS, {
    implementation: inTurn(
      { submit: { handoff: { coverage_gaps: [] } } },
      async (cue) => ({
        ...(await HONEST.implementation(cue)),
        submit: { handoff: development({ coverage_gaps: ['placeholder one', 'placeholder two', 'TBD TBD TBD'] }) },
      }),
      { submit: { blocked: { reason: 'Which gaps matter?', questions: ['Are fractions in scope?'] } } },
      HONEST.implementation,
    ),
  });
  expect((await play.cli('start', TASK)).code).toBe(3);
  expect(play.cues[2].message).toContain('"placeholder two" is filler');
  const run = JSON.parse((await play.cli('resume', '--answer', 'Yes.', '--json')).stdout);

  expect(run.status).toBe('passed');
  expect(run.stages[0].requests).toBe(4);
  expect(run.usage).toMatchObject(asBilled(play));
});

it("goes on with the developer's conversation in rework, and counts its earlier spend once", async () => {
  const play = await theatre(pipeline('implementation', 'testing') + NODE_TEST, WITH_REWORK);
  const run = JSON.parse((await play.cli('start', TASK, '--json')).stdout);

  expect(run.stages.map(({ continued }) => continued)).toEqual([false, false, true]);
  expect(play.api.requests[2].said[0]).toContain(TASK);
  expect(play.cues[2].brief).toContain('assert.equal(double(-2), -4);');
  expect(play.cues[2].brief).not.toContain('## Task');
  expect(run).toMatchObject({ status: 'passed', cost_estimated: false, usage: asBilled(play) });
});

it('runs the custom agent of the examples, whose schema the client itself could not read', async () => {
  const page = { path: 'README.md', title: 'Usage', change: 'added' };
  const documentation = inTurn(
    { submit: { handoff: { summary: 'Described it.', pages: [{ path: 'README.md' }] } } },
    { submit: { handoff: { summary: 'Described it.', pages: [page] } } },
  );
  const play = await theatre(null, { documentation });
  cpSync(packageFile('examples', 'custom-agent'), play.root, { recursive: true });
  appendFileSync(join(play.root, 'neuralrelay.yaml'), NO_CHECKS);
  const run = JSON.parse((await play.cli('start', TASK, '--json')).stdout);

  expect(run.status).toBe('approved');
  expect(play.api.requests[2].system).toContain('"$ref":"#/$defs/page"');
  expect(play.cues[3].message).toContain('handoff.pages[0].title: is missing');
  expect(readJson(play.root, run.stages[2].handoff)).toMatchObject({ handoff_type: 'docs_update', pages: [page] });
});

it('asks again twice when the client reports success with only prose, then fails', async () => {
  const play = await theatre(pipeline('implementation') + NO_CHECKS, { implementation: () => ({ say: 'Done!' }) });
  const { code, stdout } = await play.cli('start', TASK, '--json');
  expect(code).toBe(4);
  expect(JSON.parse(stdout)).toMatchObject({ status: 'failed', stages: [{ repairs: 2 }], usage: asBilled(play) });
});

it('passes the task on exactly, from any folder, and keeps escapes off the terminal', async () => {
  const task = '/clear @src/add.js "quoted" $(touch pwned) `x`\nsecond line';
  const question = { reason: 'Odd \u001b]0;title\u0007\u001b[2J\u009b31m task', questions: ['\u001b[31mWhy?'] };
  const play = await theatre(NO_CHECKS, { requirements: () => ({ submit: { blocked: question } }) });
  const from = { cwd: join(play.root, 'src'), env: play.env };
  const started = await launchCli(['start', '--task-file', '-'], { ...from, stdin: task }).finished;

  expect(play.cues[0].brief).toContain(`## Task\n${task}\n`);
  expect(play.api.requests[0].said.join().replace(play.cues[0].brief, '')).not.toContain('exports.add');
  for (const { stdout, stderr } of [
    started,
    await play.cli('status'),
    await play.cli('chain'),
    await play.cli('chain', '--json'),
  ]) {
    expect(stdout).toContain('Why?');
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
  }
});

describe('exit 2, with nothing spent and no chain', () => {
  it.each([
    [
      'a mistyped gate',
      'pipeline:\n  - name: a\n    agent: ba-agent\n    aproval: required\n',
      [],
      {},
      /neuralrelay.yaml:4.*"approval"/s,
    ],
    ['an unknown agent', 'pipeline:\n  - { name: a, agent: qa }\n', [], {}, /ba-agent.*test-agent/s],
    ['an unknown flag', NO_CHECKS, ['--pipline', 'x'], {}, /Did you mean --pipeline/],
    ['no login', NO_CHECKS, [], { ANTHROPIC_API_KEY: undefined }, /not logged in/],
    ['no login, detached', NO_CHECKS, ['--detach'], { ANTHROPIC_API_KEY: undefined }, /not logged in/],
    ['no client', NO_CHECKS, [], { NEURALRELAY_CLAUDE: 'no-such-claude' }, /NEURALRELAY_CLAUDE is "no-such-claude"/],
  ])('for %s', async (_, config, args, env, message) => {
    const play = await theatre(config);
    const { code, stdout, stderr } = await launchCli(['start', TASK, '--json', ...args], {
      cwd: play.root,
      env: { ...play.env, ...env },
    }).finished;
    expect(code).toBe(2);
    expect(stderr).toMatch(message);
    expect(JSON.parse(stdout).error.message).toMatch(message);
    expect(play.api.requests).toEqual([]);
    expect((await play.cli('status')).stderr).toContain('no runs yet');
  });
});

it('shows a dry run without a client, and writes nothing', async () => {
  const play = await theatre(null);
  const before = readdirSync(play.root);
  const env = { ...play.env, NEURALRELAY_CLAUDE: 'no-such-claude' };
  const { code, stdout } = await launchCli(['start', TASK, '--dry-run', '--json'], { cwd: play.root, env }).finished;
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    permissions: 'checks',
    checks: [{ run: 'npm test' }],
    brief: expect.stringContaining(TASK),
  });
  expect(readdirSync(play.root)).toEqual(before);
});

it('undoes a run from the command line, after showing what it will do', async () => {
  const play = await theatre(pipeline('implementation') + NO_CHECKS);
  await play.cli('start', TASK);
  expect((await play.cli('undo', '--dry-run')).stdout).toMatch(/delete +src\/double.js/);
  expect(readdirSync(join(play.root, 'src'))).toContain('double.js');
  expect((await play.cli('undo')).stdout).toContain('refs/neuralrelay/');
  expect(readdirSync(join(play.root, 'src'))).toEqual(['add.js']);
  expect((await play.cli('undo')).code).toBe(2);
});

it('runs the demo, in which the tester finds a real bug that rework fixes', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', 'demo/run.ts'], {
    cwd: packageFile(),
  });
  const root = /cd (.+) && node/.exec(stdout)[1];
  onTestFinished(() => rmSync(root, { recursive: true }));
  const run = JSON.parse((await launchCli(['status', '--json'], { cwd: root, env: {} }).finished).stdout);

  expect(stdout).toContain('SCRIPTED DEMO');
  expect(knownProjects()).toContainEqual(projectAt(root));
  expect(run).toMatchObject({ status: 'approved', rework_cycles: 1 });
  expect(run.findings).toMatchObject([
    { code: 'code_unused', subject: 'src/split.js' },
    { code: 'test_newly_failing', message: expect.stringContaining('add up to 99'), resolved: true },
  ]);
  expect(run.claims.filter((claim) => !claim.verified)).toEqual([]);
  expect(run.stages.map((stage) => stage.repairs)).toEqual([0, 0, 0, 0, 0]);
});
