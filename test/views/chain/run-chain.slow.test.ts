import { beforeAll, describe, expect, it } from 'vitest';
import type { Run } from '../../../src/chain/run.ts';
import { correctionItems, handoffBlocks } from '../../../src/views/chain/handoff.ts';
import { chainDocument, chainPage } from '../../../src/views/chain/run-chain.ts';
import { terminalText } from '../../../src/views/layout/terminal.ts';
import { ledgerSections } from '../../../src/views/ledger.ts';
import { PROJECT, TASK, WITH_REWORK } from '../../support/calculator.ts';
import { repositoryWith } from '../../support/project.ts';
import { rehearse } from '../../support/rehearsal.ts';
import { begin, claim, finish, halt, PLAIN, runAfter } from '../runs.ts';

describe('a run with rework', () => {
  let run: Run;
  let text: string;
  beforeAll(async () => {
    run = await rehearse(repositoryWith(PROJECT), WITH_REWORK).start(TASK);
    text = terminalText(chainDocument(run, Date.now(), { verbose: true }), PLAIN);
  });

  it('is told in order', () => {
    expect(text.match(/^(testing|Rework|Left|Verified).*/gm)).toEqual([
      'Left for you to check · 4 of 6 claims',
      'Left out of scope',
      'Verified by tests that NeuralRelay ran · 2 of 6 claims',
      'testing (3 of 4)',
      'Rework 1',
    ]);
  });

  it('puts the change before what is settled, and keeps the rest for --verbose', () => {
    const diff = [{ title: 'DIFF', blocks: [] }];
    const [short, posted] = [chainDocument, chainPage].map((view) => terminalText(view(run, 0, { diff }), PLAIN));
    const marks = /^(Left for|DIFF|Verified|Stages|Re-discovery)|Gaps admitted|Chain quality/gm;
    expect(short.match(marks)).toEqual(['Left for', 'DIFF', 'Verified']);
    expect(posted.match(marks)).toEqual(['Left for', 'DIFF', 'Verified', 'Stages', 'Gaps admitted']);
    expect(text.match(marks)).toEqual(expect.arrayContaining(['Chain quality', 'Re-discovery']));
  });

  it('tells a gap that a bug stands for only as the bug, in the handoffs too', () => {
    const claims = run.claims.map((one) => (['G1', 'P1'].includes(one.id) ? { ...one, twin: 'B1' } : one));
    const shown = terminalText(chainDocument({ ...run, claims }, 0, { verbose: true }), PLAIN);
    const twins = /Negative numbers are untested|equals n \+ n/;
    expect([twins.test(text), twins.test(shown), shown.includes('• Zero is untested')]).toEqual([true, false, true]);
  });

  it('shows the fixed bug with its test', () => {
    expect(text).toMatch(
      /B1 +bug +fixed +A negative number loses its sign \(high; in what the\s+change adds or alters\)\n +test\/double.edge.test.js::doubles a negative/,
    );
  });

  it('sets what was claimed beside what was measured', () => {
    expect(text).toContain('Its own tests, failing: claimed 0, measured 1');
  });

  it('does not repeat what a later cycle left as it was', () => {
    expect(text.match(/• Zero is untested/g)).toHaveLength(1);
  });
});

it('puts the worst claims first, and never calls a word a pass', () => {
  const judgement = { status: 'pass', stage: 'review', cycle: 0 } as const;
  const claims = [
    claim('G1', { status: 'pass', judgement }),
    claim('R1'),
    claim('AC1', { status: 'fail', verified: true, tests: ['a::b'], judgement }),
  ];
  expect(terminalText(ledgerSections(claims), PLAIN)).toBe(`Left for you to check · 3 of 3 claims
  Id   Kind       Result   Claim
  AC1  criterion  FAIL     Text of AC1
                  blocks   a::b
                           review says pass.
  R1   risk       open     Text of R1
                           No stage has judged it.
  G1   gap        no test  Text of G1
                           review says pass.`);
});

it('names each file on which the agent and git differ', () => {
  const file = (path: string) => ({ path, change_type: 'modified' });
  const handoff = {
    files_changed: [file('a'), file('b')],
    evidence: { claimed: { files_changed: [file('a'), file('c')] } },
  };
  expect(correctionItems(handoff).map(({ text }) => text)).toEqual([
    'c: claimed modified, measured no change',
    'b: claimed nothing, measured modified',
  ]);
});

it('puts a custom handoff into prose, all of it', () => {
  const handoff = {
    handoff_type: 'docs',
    links_ok: false,
    summary: 'Updated.',
    issues: [{ page: 'a.md', lines: [1, 2] }],
    none: [],
  };
  expect(terminalText([{ blocks: handoffBlocks(handoff, { builtIn: false }) }], PLAIN)).toBe(
    'Updated.\nLinks ok: no\nIssues\n  • Page: a.md\n    Lines: 1, 2',
  );
});

it('leaves out what only pads a handoff', () => {
  const handoff = {
    coverage_gaps: ['Zero is untested', 'Not applicable: the developer named no gap 2.', 'TBD'],
    properties_believed: [{ property: 'Not applicable: the developer named no property.', confidence: 'low' }],
  };
  expect(terminalText([{ blocks: handoffBlocks(handoff, { builtIn: true }) }], PLAIN)).toBe(
    'Gaps admitted\n  • Zero is untested',
  );
});

it('shows unasked the handoff that waits for approval', () => {
  const run = runAfter(
    ...begin(0),
    finish({ task_summary: 'The plan' }, [], true),
    halt('paused', 'approval_required'),
  );
  expect(terminalText(chainDocument(run, 0), PLAIN)).toContain('The plan');
});
