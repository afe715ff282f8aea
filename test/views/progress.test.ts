import { afterEach, expect, it, vi } from 'vitest';
import type { EventBody } from '../../src/chain/events.ts';
import { foldJournal } from '../../src/chain/fold.ts';
import { progressView } from '../../src/views/progress.ts';
import { begin, billed, finish, ID, opening, START, timed } from './runs.ts';

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

function watch(bodies: EventBody[], isTTY = false) {
  const chunks: string[] = [];
  const stream = { isTTY, columns: 80, rows: 24, write: (chunk: string) => chunks.push(chunk) };
  const view = progressView(stream as unknown as NodeJS.WriteStream);
  const events = timed(opening(), ...bodies);
  for (const [index, event] of events.entries()) view.onEvent(event, foldJournal(events.slice(0, index + 1)));
  return { view, output: () => chunks.join('') };
}

it('gives a pipe one plain line for each thing that matters', () => {
  const refused: EventBody = { type: 'tool_denied', denial: { subject: 'npm install x', rule: 'npm install' } };
  const sent = { type: 'message_sent', conversation: 'c', file: '' } as const;
  const { output } = watch([
    ...begin(0),
    { type: 'phase_changed', phase: 'thinking' },
    { type: 'tool_started', call: { id: '1', tool: 'Read', effect: 'none', summary: 'a.js' } },
    billed(2000, 0.1),
    refused,
    refused,
    { type: 'phase_changed', phase: 'retrying', detail: 'overloaded (529), try 1 in 2s' },
    { ...sent, message: { kind: 'continue', fault: { kind: 'stalled', message: 'It went quiet.' } } },
    { ...sent, message: { kind: 'repair', problems: ['A gap is \x1b[31mfiller.'] } },
    finish({ acceptance_criteria: ['a', 'b'] }),
  ]);
  expect(output()).toBe(`Run ${ID} · Add double(n)
  • Spending limit: $25.00 (the default; --budget changes it).

requirements (1 of 4) · ba-agent · opus
  ! Refused: npm install x
    To allow it, under settings in neuralrelay.yaml: allow: ["npm install"]
  ! API retry: overloaded (529), try 1 in 2s
  ! It went quiet. Going on in the same conversation.
  ! Sent back for repair, with 1 problem:
    A gap is filler.
  → 2 criteria · 10s · 2.0k tokens · ~$0.10
`);
});

it('ticks in a terminal between events, until it is closed', () => {
  vi.stubEnv('TERM', 'xterm');
  vi.useFakeTimers({ now: START + 3000 });
  const { view, output } = watch([...begin(0), { type: 'phase_changed', phase: 'thinking' }], true);
  vi.advanceTimersByTime(5000);
  expect(output()).toContain('thinking for 5s');
  view.close();
  expect(vi.getTimerCount()).toBe(0);
});
