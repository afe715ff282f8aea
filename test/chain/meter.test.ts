import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  EMPTY_METER,
  isEstimated,
  meterUsage,
  withNewConversation,
  withProcessEnded,
  withStreamed,
} from '../../src/chain/meter.ts';
import { NO_USAGE, sumUsage, type Usage } from '../../src/protocol/usage.ts';

function usage(tokens: number): Usage {
  return { ...NO_USAGE, input_tokens: tokens, output_tokens: 2 * tokens, cost_usd: tokens / 1000 };
}

// `unheard` is a process that saved its total, and whose result never reached the journal.
const PROCESS = fc.record({
  tokens: fc.integer({ min: 0, max: 5000 }),
  ends: fc.constantFrom('reporting', 'unheard', 'killed'),
  fresh: fc.boolean(),
});

test("however a conversation's processes end, each token is counted once", () => {
  const property = fc.property(fc.array(PROCESS), (processes) => {
    let meter = EMPTY_METER;
    let saved = NO_USAGE;
    for (const { tokens, ends, fresh } of processes) {
      if (fresh) [meter, saved] = [withNewConversation(meter), NO_USAGE];
      if (ends !== 'killed') saved = sumUsage([saved, usage(tokens)]);
      meter = withProcessEnded(withStreamed(meter, usage(tokens), true), ends === 'reporting' ? saved : null);
    }
    const spent = sumUsage(processes.map(({ tokens }) => usage(tokens)));
    expect(meterUsage(meter)).toEqual({ ...spent, cost_usd: expect.closeTo(spent.cost_usd) });
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test("the client's cost replaces our estimate", () => {
  const streaming = withStreamed(EMPTY_METER, usage(100), true);
  const ended = withProcessEnded(streaming, { ...usage(100), cost_usd: 7 });
  expect([isEstimated(streaming), isEstimated(ended)]).toEqual([true, false]);
  expect(meterUsage(ended).cost_usd).toBe(7);
});

test('a client that counts from zero in each process is added up', () => {
  const meter = [100, 300, 50].reduce(
    (before, tokens) => withProcessEnded(withStreamed(before, usage(tokens), true), usage(tokens)),
    EMPTY_METER,
  );
  expect(meterUsage(meter)).toEqual(usage(450));
});
