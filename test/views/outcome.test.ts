import { afterEach, describe, expect, it, vi } from 'vitest';
import { summariseRun } from '../../src/analytics/summarise.ts';
import type { EventBody } from '../../src/chain/events.ts';
import type { Run } from '../../src/chain/run.ts';
import { NO_USAGE } from '../../src/protocol/usage.ts';
import { runWithoutUsage } from '../../src/views/hidden-usage.ts';
import { terminalText } from '../../src/views/layout/terminal.ts';
import { nextCommands } from '../../src/views/next-commands.ts';
import { outcomeText } from '../../src/views/outcome.ts';
import { statusDocument } from '../../src/views/status.ts';
import { statusLabel, statusLine, statusWord } from '../../src/views/status-line.ts';
import { begin, billed, claim, finish, halt, ID, PLAIN, runAfter, START } from './runs.ts';

afterEach(() => vi.unstubAllEnvs());

const commands = (run: Run) =>
  nextCommands(run).map(({ command }) => command.replace('neuralrelay ', '').replace(ID, 'ID'));
const ASKED: EventBody = { type: 'question_asked', reason: 'Unclear', questions: [] };
const EDITED: EventBody = {
  type: 'tree_observed',
  tree: 't',
  shared: [],
  findings: [],
  edits: [{ path: 'a.js', before: null, after: { mode: '100644', blob: 'b' } }],
};

describe('the next command', () => {
  it.each<[string, EventBody[], string[]]>([
    ['running', [], ['status ID --follow', 'tell ID "NOTE"', 'stop ID']],
    ['running, with edits', [EDITED], ['status ID --follow', 'tell ID "NOTE"', 'stop ID', 'undo ID']],
    ['approved', [EDITED, halt('approved')], ['chain ID --diff', 'commit ID', 'undo ID']],
    ['stuck', [halt('needs_attention', 'rework_stuck')], ['chain ID', 'resume ID --rework "NOTE"']],
    ['asking', [ASKED, halt('paused', 'blocked')], ['resume ID --answer "TEXT"']],
    ['stopped while asking', [ASKED, halt('stopped', 'stopped')], ['resume ID --answer "TEXT"', 'tell ID "NOTE"']],
    [
      'at a gate',
      [finish({}, [], true), halt('paused', 'approval_required')],
      ['chain ID', 'resume ID --approve', 'resume ID --answer "TEXT"'],
    ],
    ['handed out', [halt('paused', 'submission_required')], ['resume ID --submission FILE']],
    ['out of quota', [halt('paused', 'quota')], ['resume ID --wait', 'resume ID']],
    ['logged out', [halt('failed', 'authentication')], ['claude auth login', 'resume ID']],
    ['without a client', [halt('failed', 'client_missing')], ['doctor', 'resume ID']],
    ['failed for a cause of a later release', [halt('failed', 'novel')], ['resume ID']],
    ['stopped', [EDITED, halt('stopped', 'stopped')], ['resume ID', 'tell ID "NOTE"', 'undo ID']],
    [
      'undone',
      [EDITED, halt('stopped', 'stopped'), { type: 'run_undone', recoveryRef: 'r' }],
      ['chain ID --diff', 'start "TASK"'],
    ],
  ])('for a run that is %s', (_, events, expected) => {
    expect(commands(runAfter(...begin(1), ...events))).toEqual(expected);
  });

  it("names the login of the stage's own client", () => {
    const run = runAfter(...begin(1), halt('failed', 'authentication'));
    const stages = run.plan.stages.map((stage, at) => (at === 1 ? { ...stage, runner: 'codex' } : stage));
    expect(commands({ ...run, plan: { ...run.plan, stages } })).toEqual(['codex login', 'resume ID']);
  });

  it('quotes a refused command for the shell', () => {
    const refused: EventBody = { type: 'tool_denied', denial: { subject: 'make $X', rule: 'make $X' } };
    expect(commands(runAfter(...begin(1), refused, ASKED, halt('paused', 'blocked')))).toContain(
      "resume ID --allow 'make $X'",
    );
  });

  it('is a slash command in Claude Code', () => {
    vi.stubEnv('NEURALRELAY_HOST', 'claude-code');
    expect(outcomeText(runAfter())).toContain(`  /neuralrelay stop ${ID}`);
  });
});

describe('the outcome', () => {
  it('tells what blocks from what is open, on a word, or not checked', () => {
    const claims = [
      claim('B1', { status: 'fail', severity: 'high' }),
      claim('G1'),
      claim('G2', { status: 'pass' }),
      claim('AC1', { status: 'pass', verified: true }),
    ];
    const text = outcomeText(runAfter(...begin(2), finish({}, claims), halt('needs_attention', 'rework_limit')));
    expect(text).toContain('Blocking\n  ✗ B1 Text of B1 (high)\n\nStill open\n  G1 Text of G1\n\n');
    expect(text).toContain("Only on an agent's word\n  G2 Text of G2\n\nNot checked\n  • No check has run.");
    expect(text).not.toContain('AC1');
  });
});

describe('status', () => {
  const call = { id: '1', tool: 'Bash', effect: 'any', summary: 'npm\n\x1b[2Jtest' } as const;
  const working = runAfter(...begin(1), billed(12_340, 0.25), { type: 'tool_started', call });

  it('fits on a line, with the age of the phase', () => {
    expect(statusLine(working, START + 16_000)).toBe(
      'implementation (2 of 4) · opus · running a tool for 12s: Bash npm test · 16s · 12.3k tokens · ~$0.25',
    );
  });

  it('lists the stages still to come', () => {
    expect(terminalText(statusDocument(working, START), PLAIN)).toMatch(
      /implementation +opus +running.*\n +testing +sonnet +to come\n +review/,
    );
  });

  it('never prices unknown tokens at nothing', () => {
    expect(statusLine(runAfter(...begin(0), billed(500, 0)), START)).toMatch(/500 tokens · \$\?$/);
    expect(statusLine(runAfter(...begin(0), billed(5, 1), finish({}), ...begin(1), billed(5, 0)), START)).toMatch(
      /~\$1\.00\+$/,
    );
    expect(statusLine(runAfter(...begin(0), billed(5, 0.001)), START)).toMatch(/~\$0\.0010$/);
  });

  it("drops the ~ once the figure is the client's", () => {
    const reported = { ...NO_USAGE, input_tokens: 5, cost_usd: 0.5 };
    const run = runAfter(...begin(0), billed(5, 0.4), {
      type: 'reply_received',
      reply: { kind: 'prose', text: '' },
      reported,
    });
    expect(statusLine(run, START)).toMatch(/ \$0\.50$/);
  });

  it('shows no usage with token_tracking off', () => {
    const run = runWithoutUsage(working);
    expect(statusLine(run, START) + terminalText(statusDocument(run, START), PLAIN)).not.toMatch(
      /token|cost|\$|12\.3k/i,
    );
  });
});

it('names no model for a stage that is handed out', () => {
  const run = runAfter(...begin(1), halt('paused', 'submission_required'));
  const stages = run.plan.stages.map((stage) => ({ ...stage, runner: 'external' }));
  const text = terminalText(statusDocument({ ...run, plan: { ...run.plan, stages } }, START), PLAIN);
  expect(text).toMatch(/implementation +external/);
  expect(text).not.toMatch(/opus|sonnet/);
});

it('gives one line to all the tests that pass without the change', () => {
  const finding = (code, subject) => ({ code, subject, message: 'Because.', blocking: false, resolved: false });
  const guards = ['a', 'b', 'c'].map((name) => finding('test_passes_without_change', `t.js::${name}`));
  const run = runAfter(...begin(1), halt('approved'));
  const text = outcomeText({ ...run, findings: [...guards, finding('test_flaky', 't.js::d')] });
  expect(text).toContain('3 new or edited tests also pass without the change');
  expect(text.match(/t\.js::\w/g)).toEqual(['t.js::d']);
});

describe('refused commands', () => {
  const refused = (rule: string): EventBody => ({ type: 'tool_denied', denial: { subject: rule, rule } });
  const paused = (events: EventBody[], reason: string, allow: string[] = []): Run => {
    const run = runAfter(...begin(1), ...events, { ...ASKED, reason }, halt('paused', 'blocked'));
    return { ...run, plan: { ...run.plan, settings: { ...run.plan.settings, allow } } };
  };

  it('are no longer listed once an entry covers them', () => {
    const text = outcomeText(paused([refused('make seed'), refused('tool up')], 'Stuck', ['make']));
    expect([text.includes('make seed'), text.includes("--allow 'tool up'")]).toEqual([false, true]);
  });

  it('begin with the latest, which a long list would cut off', () => {
    const many = Array.from({ length: 12 }, (_, at) => refused(`tool ${at}`));
    expect(outcomeText(paused(many, 'Stuck'))).toContain('Refused commands\n  • implementation: tool 11\n');
  });

  it.each([
    ['I need to run `make seed` first.', ["resume ID --allow 'make seed'"]],
    ['Should `npm test` pass with `a b`?', []],
    ['I need to run `git push origin`.', []],
  ])('include one that is asked for and was never tried: %s', (reason, offered) => {
    expect(commands(paused([], reason)).slice(1)).toEqual(offered);
  });
});

it("does not call a reviewer's remark failing", () => {
  const claims = [claim('I1', { status: 'fail', severity: 'low' }), claim('AC1', { status: 'fail' })];
  expect(outcomeText(runAfter(...begin(1), finish({}, claims), halt('needs_attention')))).toContain(
    'claims: 1 failing, 1 raised in review',
  );
});

it.each([
  ['start', true, 'approved, not verified', 'warn'],
  ['verify', true, 'approved, not verified', 'warn'],
  ['verify', false, 'approved', 'good'],
])('labels a run of %s with no verified claim (untested: %s) as %s', (command, untested, word, tone) => {
  const summary = summariseRun(runAfter(halt('approved')));
  expect(statusLabel({ ...summary, command, untested })).toEqual({ word, tone });
});

it("ends with the run's page, where there is one", () => {
  expect(outcomeText({ ...runAfter(halt('passed')), page: 'http://127.0.0.1:1/runs/x' })).toMatch(/\/runs\/x$/);
});

it('labels a run alike from its journal and from its summary, where its suite showed nothing', () => {
  const check = { name: 'test', run: 'npm test', cwd: '.' };
  const measured = { checks: [{ check, outcome: 'failed', counts: null }], testFiles: ['a.test.js'] };
  const run = { ...runAfter(halt('passed')), command: 'verify', measured, baseline: measured };
  expect([statusWord(run), statusLabel(summariseRun(run)).word]).toEqual(Array(2).fill('passed, not verified'));
});
