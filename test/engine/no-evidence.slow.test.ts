import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { backupOf } from '../../src/chain/backup.ts';
import { exitCodeOf } from '../../src/cli/exit-codes.ts';
import { loadPlan } from '../../src/config/plan.ts';
import { runDetail } from '../../src/dashboard/local/run-detail.ts';
import { examineChecks } from '../../src/doctor/checks.ts';
import { openRepository } from '../../src/project/git/repository.ts';
import { UserError } from '../../src/support/errors.ts';
import { chainMarkdown } from '../../src/views/chain/markdown.ts';
import { outcomeText } from '../../src/views/outcome.ts';
import { runJson } from '../../src/views/run-json.ts';
import { ADD, development, HONEST, PROJECT, SOURCE, TASK, testFile, UNIT_TEST } from '../support/calculator.ts';
import { type Files, git, scratchFolder } from '../support/project.ts';
import { calculator, NODE_TEST, pipeline, stagesRun } from '../support/runs.ts';
import { lacks } from '../support/tools.ts';

const TWO = pipeline('requirements', 'implementation');
const DEVELOPER = pipeline('implementation');
const checks = (run) => `checks:\n  test: ${run}\n`;
const script = (test) => ({ 'package.json': JSON.stringify({ scripts: { test } }) });
const BROKEN = { 'src/add.js': 'exports.add = (a, b) => a - b;\n' };
const SKIPPED = { 'test/add.test.js': PROJECT['test/add.test.js'].replace('test(', 'test.skip(') };

/** A database that is up while a file outside the project exists. */
function database() {
  const file = join(scratchFolder(), 'up');
  const wait = `if (!require('fs').existsSync(${JSON.stringify(file)})) throw new Error('connect ECONNREFUSED');`;
  return { files: { 'wait-db.js': wait }, start: () => writeFileSync(file, ''), stop: () => rmSync(file) };
}

async function doctor({ root }) {
  const trial = { cwd: root, signal: new AbortController().signal, onCheck: () => {} };
  return examineChecks(await openRepository(root, { exclude: [] }), loadPlan({ root, cwd: root }).checks, trial);
}

async function refusal(play, options = {}) {
  const error = await play.start(TASK, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(play.requests).toEqual([]);
  const chains = join(play.root, play.store.handoffDir);
  expect(existsSync(chains) ? readdirSync(chains) : []).toEqual([]);
  return error.message;
}

describe('a base on which no test passes', () => {
  it.each<[string, [string, Files], string[]]>([
    [
      'the database is down, and the source does not parse',
      ['', { ...database().files, ...script('node wait-db.js && node --test'), 'src/add.js': 'exports.add = (' }],
      ['fails before any test runs', 'connect ECONNREFUSED'],
    ],
    [
      'an old lint error stands ahead of the tests',
      [checks('node lint.js && node --test'), { 'lint.js': 'console.log("a.js:3:1: a tab"); process.exit(1);' }],
      ['fails before any test runs', 'a.js:3:1: a tab'],
    ],
    ['every test is red', [NODE_TEST, BROKEN], ['no test that passes: 1 fails', 'Expected values|-1 == 5']],
    ['every test is skipped', [NODE_TEST, SKIPPED], ['skips every test', 'skipped 1']],
    [
      'the command finds none of the tests',
      [checks('node --test'), { 'test/add.test.js': null, 'src/add.spec.js': PROJECT['test/add.test.js'] }],
      ['finds no tests', 'tests 0'],
    ],
    [
      'a runner that goes by its exit code fails',
      [checks('node run.js'), { 'run.js': 'console.log("2 went wrong"); process.exit(1);' }],
      ['`junit`', '2 went wrong'],
    ],
    [
      'one suite is healthy and another is dead',
      [`${NODE_TEST}  e2e: node wait-db.js && node --test\n`, database().files],
      ['a part of the project. The check "e2e"', 'connect ECONNREFUSED'],
    ],
    [
      'the check hangs',
      [
        checks('{ run: node hang.js, timeout: 2s }'),
        { 'hang.js': 'console.log("Waiting"); setInterval(() => {}, 99);' },
      ],
      ['did not end within 2s', 'Waiting'],
    ],
  ])('is refused, by doctor too, where %s', async (_, [config, files], [cause, output]) => {
    const play = calculator(TWO + config, {}, files);
    const message = await refusal(play);
    expect(message).toContain(cause);
    expect(message).toMatch(new RegExp(output));
    expect(message).toContain('--fix-tests');
    expect(message).not.toContain('`timeout`');
    const problems = (await doctor(play)).filter(({ state }) => state === 'problem');
    expect(problems).toMatchObject([{ output: expect.stringMatching(output) }]);
  });

  it('is refused where there are test files and no command was found', async () => {
    const play = calculator(TWO, {}, { 'package.json': null });
    expect(await refusal(play)).toContain("No check runs the project's tests, such as test/add.test.js.");
    expect(await doctor(play)).toMatchObject([{ state: 'problem' }]);
  });

  it('is refused before the analyst is paid, however long the check takes to fail', async () => {
    const play = calculator(
      TWO + checks('node slow.js && node --test'),
      {},
      { 'slow.js': 'setTimeout(process.exit, 6000, 1);' },
    );
    expect(await refusal(play)).toContain('fails before any test runs');
  });

  it('leaves no branch behind in a worktree', async () => {
    const play = calculator(TWO + NODE_TEST, {}, BROKEN);
    expect(await refusal(play, { worktree: {} })).toContain('This was in a worktree');
    expect(git(play.root, 'branch', '--list', 'neuralrelay/*')).toBe('');
  });

  it('is measured afresh once the cause has passed', async () => {
    const db = database();
    const needsIt = `let skip = false;\ntry { require('../wait-db.js'); } catch { skip = true; }\nrequire('node:test').test('reads', { skip }, () => {});`;
    const play = calculator(DEVELOPER + NODE_TEST, {}, { ...db.files, 'test/add.test.js': needsIt });
    await refusal(play);
    db.start();
    expect((await play.start(TASK)).status).toBe('passed');
  });
});

it.skipIf(lacks('pytest'))('refuses where pytest stops at collection', async () => {
  const files = {
    'package.json': null,
    'test/add.test.js': null,
    'test_sub.py': 'import submodule_not_checked_out\n\ndef test_sub():\n    assert submodule_not_checked_out\n',
  };
  expect(await refusal(calculator(TWO + checks('pytest'), {}, files))).toMatch(
    /fails before any test runs[\s\S]*submodule_not_checked_out/,
  );
});

describe('a task to mend the tests', () => {
  const MEND = 'Fix the failing tests';

  it('starts, is sent back while they stay red, and passes once they do', async () => {
    let tries = 0;
    const implementation = async (cue) => {
      const move = await HONEST.implementation(cue);
      return tries++ === 0 ? move : { ...move, write: { 'src/add.js': PROJECT['src/add.js'] } };
    };
    const play = calculator(DEVELOPER + NODE_TEST, { implementation }, BROKEN);
    const run = await play.start(MEND);
    expect(play.requests[1].message).toContain('tests_not_mended: test/add.test.js::adds two numbers');
    expect([run.status, run.stages[0].repairs]).toEqual(['passed', 1]);
  });

  it('needs attention, with the output, if still no test runs', async () => {
    const play = calculator(DEVELOPER + checks('node wait-db.js && node --test'), {}, database().files);
    const run = await play.start(MEND);
    expect([run.status, run.reason.code, exitCodeOf(run)]).toEqual(['needs_attention', 'no_evidence', 1]);
    expect(stagesRun(run)).toEqual(['implementation', 'implementation 1']);
    expect(play.requests[0].message).toContain('connect ECONNREFUSED');
    expect(run.reason.message).not.toContain('ECONNREFUSED');
    for (const text of [outcomeText(run), await chainMarkdown(run, play.store, 60_000)])
      expect(text).toMatch(/fails\s+before\s+any\s+test\s+runs[\s\S]*connect ECONNREFUSED/);
  });
});

describe('the end of a run', () => {
  it('is no approval, and no rework, where a check replays its cache', async () => {
    const cached = join(scratchFolder(), 'cached');
    const files = {
      'runner.sh': `if [ -e ${cached} ]; then echo "cache hit"; else touch ${cached}; node --test; fi\n`,
    };
    const run = await calculator(pipeline('implementation', 'review') + checks('sh runner.sh'), {}, files).start(TASK);
    expect([run.status, run.reason.code]).toEqual(['needs_attention', 'no_evidence']);
    expect(run.reason.message).toContain('exit code 0 and no results');
    expect(stagesRun(run)).toEqual(['implementation', 'review']);
  });

  it('needs attention, with no rework, in a run that an earlier release began on such a base', async () => {
    const config = pipeline('implementation, approval: required', 'review') + checks('node wait-db.js && node --test');
    const play = calculator(config, {}, database().files);
    const paused = await play.start('Fix the tests');
    const journal = join(play.folder(paused), 'journal.jsonl');
    const asReleased = readFileSync(journal, 'utf8').replace(',"mendsTests":true', '').replace('Fix the tests', TASK);
    writeFileSync(journal, asReleased);
    rmSync(backupOf(play.folder(paused)), { recursive: true });
    const run = await play.resume(paused, { approve: true });
    expect([run.status, run.reason.code]).toEqual(['needs_attention', 'no_evidence']);
    expect(stagesRun(run)).toEqual(['implementation', 'review']);
  });

  it('passes at the next cycle once a database that went down is back', async () => {
    const db = database();
    db.start();
    let isUp = true;
    const implementation = (cue) => {
      if (isUp && cue.cycle === 0) db.stop();
      isUp = false;
      return HONEST.implementation(cue);
    };
    const config = `${DEVELOPER}${checks('node wait-db.js && node --test')}settings:\n  max_rework_cycles: 0\n`;
    const play = calculator(config, { implementation }, db.files);
    const run = await play.start(TASK);
    expect(run.reason).toMatchObject({ code: 'no_evidence', output: expect.stringContaining('ECONNREFUSED') });
    db.start();
    expect((await play.resume(run, { rework: '' })).status).toBe('passed');
  });
});

describe('a project with no tests', () => {
  const NO_TESTS = { 'package.json': null, 'test/add.test.js': null, 'app/tests.py': '# Create your tests here.\n' };

  it('runs, and says at the start and first thing at the end that nothing was checked', async () => {
    const files_changed = [{ path: 'src/double.js', change_type: 'created', summary: 'The function' }];
    const unit_tests_written = { count: 0, passing: 0, files: [], summary: 'There is no test runner' };
    const implementation = () => ({
      write: SOURCE,
      submit: { handoff: development({ files_changed, unit_tests_written }) },
    });
    const play = calculator(TWO, { implementation }, NO_TESTS);
    const run = await play.start(TASK);
    expect([run.status, exitCodeOf(run)]).toEqual(['passed', 0]);
    const detail = runDetail(run, play.events);
    expect(detail.timeline[2].text).toContain('There are no tests to run');
    const openings = [outcomeText(run), await chainMarkdown(run, play.store, 60_000)].map((text) => text.slice(0, 120));
    for (const text of [...openings, runJson(run, play.store).unchecked, detail.unchecked])
      expect(text).toContain('Nothing was checked');
    expect(await doctor(play)).toMatchObject([{ state: 'warning' }]);
  });

  it('is not said to be unchecked once the change brings tests that run', async () => {
    const implementation = async (cue) => ({
      ...(await HONEST.implementation(cue)),
      write: { ...SOURCE, ...UNIT_TEST, ...script('node --test') },
    });
    const play = calculator(DEVELOPER, { implementation }, NO_TESTS);
    const run = await play.start(TASK);
    expect([run.status, runJson(run, play.store).unchecked]).toEqual(['passed', null]);
  });
});

it('lets the analyst begin beside a long base, once a test has passed', async () => {
  // The base cannot end until the analyst has been asked.
  const asked = join(scratchFolder(), 'asked');
  const waits = `const look = setInterval(() => require('fs').existsSync(${JSON.stringify(asked)}) && clearInterval(look), 200);`;
  const requirements = (cue) => {
    writeFileSync(asked, '');
    return HONEST.requirements(cue);
  };
  const play = calculator(TWO + checks('node --test && node waits.js'), { requirements }, { 'waits.js': waits });
  expect((await play.start(TASK)).status).toBe('passed');
});

it('runs beside a suite that is only skipped, and with some tests red', async () => {
  const files = {
    'test/red.test.js': testFile(ADD, { 'was red': 'assert.equal(add(1, 1), 3);' }),
    'slow/db.js': SKIPPED['test/add.test.js'],
  };
  const run = await calculator(`${DEVELOPER + NODE_TEST}  e2e: node --test slow/db.js\n`, {}, files).start(TASK);
  expect(run.status).toBe('passed');
  expect(outcomeText(run)).toContain('skipped every test');
});
