import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { openChain } from '../../../src/chain/open.ts';
import { chooseOwnRun } from '../../../src/cli/project.ts';
import { development, TASK } from '../../support/calculator.ts';
import { folderWith, writeFiles } from '../../support/project.ts';
import { calculator, NO_CHECKS, pipeline } from '../../support/runs.ts';
import { CLI, launchCli, sealedEnv } from '../../support/sealed.ts';
import { begin, billed, finish, halt, ID, journalText, opening, writeChain } from '../../views/runs.ts';

const LATER = '20260302-120000';
const GOOD = journalText(
  opening(),
  ...begin(1),
  billed(4321, 0.5),
  finish({ tokens_used: 4321, evidence: { usage: { input_tokens: 4321 } } }),
  halt('passed'),
);

function project(later?: string, config = '') {
  const root = folderWith({ 'neuralrelay.yaml': config });
  writeChain(root, ID, { 'journal.jsonl': GOOD });
  const folder = later === undefined ? '' : writeChain(root, LATER, { 'journal.jsonl': later });
  const cli = (...args: string[]) => launchCli(args, { cwd: root, env: sealedEnv({ CI: '1' }) }).finished;
  return { store: { root, handoffDir: '.neuralrelay/handoffs' }, folder, cli };
}

it('names a damaged chain and goes on, but acts on no other in its place', async () => {
  const { cli, store } = project('garbage\n');
  for (const { code, stdout, stderr } of await Promise.all([cli('status'), cli('chain'), cli('report')])) {
    expect([code, stderr]).toEqual([0, expect.stringContaining(`Skipped ${LATER}`)]);
    expect(stdout).toContain('passed');
    expect(stdout).not.toContain('\x1b');
  }
  expect(() => chooseOwnRun(store, undefined)).toThrow(/not a journal event[^]*give its id/);
});

it('refuses a newer format', async () => {
  const { code, stderr } = await project(journalText(opening({ format: 99 }))).cli('status', LATER);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Upgrade NeuralRelay')]);
});

it.each([{ task: 7 }, { plan: {} }])('takes a journal with %j for damaged', (fields) => {
  expect(openChain(project(journalText(opening(fields))).store, LATER).kind).toBe('unreadable');
});

it.each(['', '{"type":"run_started","for'])('takes a journal of %j for a run that is starting', (text) => {
  const { store, folder } = project(text);
  expect(openChain(store, LATER)).toMatchObject({ kind: 'empty', starting: true });
  utimesSync(folder, 0, 0);
  expect(openChain(store, LATER)).toMatchObject({ kind: 'empty', starting: false });
});

it('hides the usage of earlier runs too, once token_tracking is off', async () => {
  const { cli } = project(undefined, 'settings:\n  token_tracking: false\n');
  for (const { code, stdout } of await Promise.all([
    cli('chain', '--json'),
    cli('report', '--json'),
    cli('status', '--follow'),
    cli('runs'),
  ])) {
    expect([code, stdout.match(/4321|4\.3k|\$/)]).toEqual([0, null]);
  }
});

it('prints no secret of the project for posting, of a run or of a 1.2 chain', async () => {
  const secret = 'q7Zk2Lm9Xw4Rt8Vb';
  const { cli, store } = project();
  writeFiles(store.root, { '.env': `ANYTHING=${secret}\n` });
  const said = journalText(opening(), ...begin(0), finish({ summary: `Uses ${secret} now` }), halt('passed'));
  writeChain(store.root, ID, { 'journal.jsonl': said });
  writeChain(store.root, LATER, { '01-ba-agent.json': JSON.stringify({ task_summary: `Uses ${secret} now` }) });
  for (const id of [ID, LATER]) expect((await cli('chain', id, '--markdown')).stdout).toMatch(/Uses (\\?\*){3} now/);
});

it("masks the project's secrets in a brief's code, and in the diff for posting", async () => {
  const secret = 'q7Zk2Lm9Xw4Rt8Vb';
  const handoff = development({
    files_changed: [],
    functions_added: [],
    unit_tests_written: { count: 1, passing: 1, files: [], summary: '' },
  });
  const implementation = () => ({
    write: { 'src/key.js': `export const key = '${secret}';\n` },
    submit: { handoff },
  });
  const play = calculator(
    pipeline('implementation', 'review') + NO_CHECKS,
    { implementation },
    { '.gitignore': '.env\n' },
  );
  writeFiles(play.root, { '.env': `ANYTHING=${secret}\n` });
  await play.start(TASK);
  expect(play.cues.find(({ stage }) => stage === 'review')?.brief).toContain("key = '[redacted]';");
  const { stdout } = await launchCli(['chain', '--markdown', '--diff'], { cwd: play.root, env: sealedEnv({}) })
    .finished;
  expect(stdout).toContain("+export const key = '***';");
});

it('keeps the heavy libraries out of status', () => {
  const code = readFileSync(join(dirname(CLI), 'status.cjs'), 'utf8');
  const bundled = Array.from(code.matchAll(/^\/\/ .*node_modules\/([^/]+)/gm), ([, name = '']) => name);
  expect(bundled).toContain('picocolors');
  expect(
    bundled.filter((name) => /^(zod|yaml|ajv|@secretlint|dotenv|log-update|web-tree-sitter|pg)/.test(name)),
  ).toEqual([]);
});

it('shows the same status from compiled code that it kept, and replaces what V8 refuses', () => {
  const { store } = project();
  const copy = folderWith({ 'package.json': readFileSync(join(dirname(CLI), '..', 'package.json')) });
  const dist = join(copy, 'dist');
  for (const name of ['cli.js', 'status.cjs']) cpSync(join(dirname(CLI), name), join(dist, name));
  const status = () =>
    execFileSync(process.execPath, [join(dist, 'cli.js'), 'status', ID], {
      cwd: store.root,
      env: sealedEnv(),
      encoding: 'utf8',
    });
  const first = status();
  expect(first).toContain(ID);
  const cache = join(dist, readdirSync(dist).find((name) => name.endsWith('.cache')) ?? 'none');
  const { ino } = statSync(cache);
  expect([status(), statSync(cache).ino]).toEqual([first, ino]);
  writeFileSync(cache, 'of another Node');
  expect(status()).toBe(first);
  expect(statSync(cache).size).toBeGreaterThan(100_000);
});

it('lists the runs newest first, damaged and 1.2 chains too, and says when there are more', async () => {
  const { cli, store } = project('garbage\n');
  const handoff = { handoff_type: 'requirements', task_summary: 'An old task' };
  writeChain(store.root, '20250101-120000', { '01-ba-to-dev.json': JSON.stringify(handoff) });
  const [all, some, bad] = await Promise.all([cli('runs'), cli('runs', '-n', '2', '--json'), cli('runs', '-n', '0')]);
  expect(all.stdout.trimEnd().split('\n').slice(1)).toEqual([
    expect.stringMatching(`^${LATER} +unreadable .*not a journal event`),
    expect.stringMatching(`^${ID} +passed, not verified +\\d+\\w +~?\\$0.50 +Add double\\(n\\)$`),
    expect.stringMatching(/^20250101-120000 +incomplete .*\(1\.2\) An old task$/),
  ]);
  expect(JSON.parse(some.stdout)).toMatchObject({ runs: [{ id: LATER }, { id: ID, cost_usd: 0.5 }], more: 1 });
  expect((await cli('runs', '-n', '1')).stdout).toContain('2 more: neuralrelay runs --limit all');
  expect([bad.code, bad.stderr]).toEqual([2, expect.stringContaining('--limit takes')]);
});
