import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readLegacyChain } from '../../src/chain/legacy.ts';
import type { Run } from '../../src/chain/run.ts';
import { chainDocument } from '../../src/views/chain/run-chain.ts';
import { terminalText } from '../../src/views/layout/terminal.ts';
import { runJson } from '../../src/views/run-json.ts';
import { development, requirements, review, testing } from '../support/calculator.ts';
import { scratchFolder } from '../support/project.ts';
import { ID, PLAIN, writeChain } from '../views/runs.ts';

const read = (files: Record<string, string | Buffer>) => readLegacyChain(writeChain(scratchFolder(), ID, files)) as Run;
const json = JSON.stringify;

it('reads files as editors save them, and figures as models write them', () => {
  const chain = read({
    '01-ba-agent.json': `\ufeff${json(requirements())}`,
    '02-dev-agent.json': Buffer.from(`\ufeff${json(development({ tokens_used: '12,400' }))}`, 'utf16le'),
    '04-review-agent.json': json(review({ verdict: 'Changes requested', quality_score: '5' })),
    'rework-1.json': json({ rework_cycle: 1, issues_to_address: ['Keep the sign'] }),
  });
  expect(chain).toMatchObject({
    task: 'Add a function that doubles a number.',
    selfReported: { status: 'needs_attention', verdict: 'changes_requested', score: 5, tokens: 12_400 },
  });
  const text = terminalText(chainDocument(chain, 0), PLAIN);
  expect(text).toContain('1 rework cycle · 12.4k tokens, self-reported');
  expect(text).toContain('• Keep the sign');
  expect(text).not.toContain('$');
});

it('shows the rest of a chain with a broken file, and refuses one with nothing else', () => {
  const chain = read({ '01-ba-agent.json': json(requirements()), '02-dev-agent.json': '{"files' });
  expect(chain).toMatchObject({
    selfReported: { status: 'incomplete', tokens: null, unreadable: [expect.stringContaining('02-dev-agent.json')] },
  });
  expect(() => read({ '01-ba-agent.json': '[]' })).toThrow(/01-ba-agent.json: It is not a JSON object/);
});

it('calls no claim verified', () => {
  const chain = read({ '03-test-agent.json': json(testing({ property_verification: { confirmed: ['It doubles'] } })) });
  expect(runJson(chain, { root: '', handoffDir: 'h' })).toMatchObject({
    usage: null,
    claims: [{ text: 'It doubles', status: 'pass', verified: false }],
  });
});

it("takes a reviewer's approval for its word, and not for the status of a checked run", () => {
  const chain = read({ '04-review-agent.json': json(review()) });
  expect(chain.status).not.toBe('approved');
  expect(runJson(chain, { root: '', handoffDir: 'h' })).toMatchObject({ legacy: true, status: 'approved' });
});

it('opens whatever type a field has', () => {
  const names = Object.keys({ ...requirements(), ...development(), ...testing(), ...review(), tokens_used: 0 });
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom(...names), fc.jsonValue({ maxDepth: 2 })), (fields) => {
      const text = terminalText(chainDocument(read({ '01-agent.json': json(fields) }), 0), PLAIN);
      expect(text).not.toMatch(/\[object Object\]|undefined|NaN/);
    }),
    { seed: 3, numRuns: 60 },
  );
});
