import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, it } from 'vitest';
import { messageText } from '../../src/briefs/message.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { fitted } from '../../src/support/bounds.ts';
import { codeBlock } from '../../src/support/text.ts';

const REST = 'See the rest elsewhere.';
const numbered = (lines: number, text = '') => Array.from({ length: lines }, (_, at) => `- L${at} ${text}`).join('\n');

it('leaves short parts whole, keeps the start of a long one, and counts what it left out', () => {
  const [head, list, foot] = fitted(['Head', numbered(5000), 'Foot'], 4000, REST);
  const shown = list.match(/^- L/gm).length;
  expect([head, foot]).toEqual(['Head', 'Foot']);
  expect(list).toBe(`${numbered(shown)}\n\n(${5000 - shown} more lines left out for length. ${REST})`);
  expect(shown).toBeGreaterThan(400);
});

it('drops the last of too many parts, and says so', () => {
  const parts = fitted(Array(1000).fill('one\ntwo'), 4000, REST);
  expect(parts.at(-1)).toBe(`(${2 * (1001 - parts.length)} more lines left out for length. ${REST})`);
});

it('never passes its limit, breaks a character, or lets fenced text out', () => {
  const piece = fc.tuple(fc.constantFrom('a ', '語', '😀', '`', '\n', '\n# Out\n', '\n```\n'), fc.nat(900));
  const text = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.map(([one, n]) => one.repeat(n)).join(''));
  const parts = fc.array(text, { maxLength: 25 }).map((texts) => texts.map((one) => codeBlock(one, 'text')));
  const holds = fc.property(parts, fc.integer({ min: 4000, max: 20_000 }), (given, limit) => {
    const short = fitted(given, limit, REST).join('\n\n');
    expect(Buffer.byteLength(short)).toBeLessThanOrEqual(limit);
    expect(short).not.toMatch(/\ufffd|\p{Cs}/u);
    const { children } = fromMarkdown(short);
    expect(children.filter(({ type }) => type !== 'code').map((node) => node.children[0].value)).toEqual(
      short.match(/^\(.* for length\. .*\)$/gm) ?? [],
    );
  });
  fc.assert(holds, { seed: 16, numRuns: 60 });
});

it("keeps every owed line, the user's own words and the last section of a message", () => {
  const own = 'mine '.repeat(40_000);
  const huge = Array(13).fill(numbered(9000, 'more'));
  const owed = numbered(LIMITS.owedClaims, 'x'.repeat(5000));
  const { text, whole } = messageText(
    [{ is: 'own', text: own }, { is: 'owed', text: owed }, ...huge, 'Submit.'],
    'FILE',
  );
  expect(text.startsWith(own) && text.endsWith('\n\nSubmit.\n')).toBe(true);
  expect(Buffer.byteLength(text) - own.length).toBeLessThanOrEqual(LIMITS.messageBytes + 2);
  expect(text.match(/^- L\d+ x{400}/gm)).toHaveLength(LIMITS.owedClaims);
  expect(text).toContain('The whole message is in FILE');
  expect(whole).toContain(owed);
});
