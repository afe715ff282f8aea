// Whatever is done to a file, a reader gives a result or a UserError that is safe to print.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadAgent } from '../../src/config/agent-file.ts';
import { readSchema } from '../../src/config/handoff-spec.ts';
import { readSubmissionFile } from '../../src/config/input.ts';
import { splitFrontMatter } from '../../src/config/markdown.ts';
import { readBudgetFlag } from '../../src/config/money.ts';
import { Problems } from '../../src/config/problems.ts';
import { durationMs } from '../../src/config/readers.ts';
import { nameParts } from '../../src/protocol/evidence.ts';
import { UserError } from '../../src/support/errors.ts';
import { decodeText } from '../../src/support/read-text.ts';
import { printable, duration as shown, unbroken } from '../../src/support/text.ts';
import { scratchFolder, writeFiles } from '../support/project.ts';
import { utf16 } from './load.ts';

const SEEDED = { seed: 1, numRuns: 200 };
const MARKS = '\n\r\t :,-#"\'`*&!|>()[]{}\\0\u00a0\u001b\u202e'.split('');
const PIECES = [...MARKS, '---\n', '```', 'null', '$ref', '__proto__', ''];

/** The text with a few slips in it. */
function mangled(text: string) {
  const slip = fc.record({ at: fc.nat(text.length), cut: fc.nat(6), put: fc.constantFrom(...PIECES) });
  return fc
    .array(slip, { minLength: 1, maxLength: 4 })
    .map((slips) => slips.reduce((now, { at, cut, put }) => now.slice(0, at) + put + now.slice(at + cut), text));
}

const root = scratchFolder();
const checked = (read: (problems: Problems) => unknown) => () => {
  const problems = new Problems(root);
  const result = read(problems);
  problems.throwIfAny();
  return result;
};

describe.each([
  {
    file: 'agents/mine.md',
    text: '---\ndescription: Use it: always\nmodel: opus\ntools: Read, Bash(git diff:*)\nmaxTurns: 9\n---\nWork.\n## Output\na.schema.json\n',
    read: checked((problems) => loadAgent({ ...problems.at('config', 1, 1), text: 'mine' }, root, problems)),
  },
  {
    file: 'a.schema.json',
    text: '{"type":"object","required":["a"],"properties":{"a":{"$ref":"#/definitions/b"}},"definitions":{"b":{"pattern":"^x+$"}}}',
    read: checked((problems) => readSchema(`${root}/a.schema.json`, problems)),
  },
  {
    file: 'answer.json',
    text: '```json\n{\n  "handoff": { "summary": "It is done.", "findings": ["a", "b"] }\n}\n```\n',
    read: () => readSubmissionFile('answer.json', root),
  },
])('$file', ({ file, text, read }) => {
  async function outcomeOf(content: string) {
    writeFiles(root, { [file]: content });
    try {
      return { result: await read() };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { refusal: error.message };
    }
  }

  it('is read, or refused by name, whatever slips it has', async () => {
    expect(await outcomeOf(text)).toEqual({ result: expect.any(Object) });
    await fc.assert(
      fc.asyncProperty(mangled(text), async (content) => {
        const { result, refusal = '' } = await outcomeOf(content);
        expect(result !== undefined || refusal.includes(file)).toBe(true);
        expect(printable(refusal)).toBe(refusal);
      }),
      SEEDED,
    );
  });
});

it('a text is the same in every encoding, and with any line ends', () => {
  const lines = fc.array(fc.string({ unit: 'grapheme' }));
  const encodings = [
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\ufeff${text}`),
    utf16,
    (text) => utf16(text).swap16(),
  ];
  fc.assert(
    fc.property(lines, fc.constantFrom('\n', '\r\n', '\r'), fc.constantFrom(...encodings), (given, end, encode) => {
      expect(decodeText(encode(given.join(end)), 'file', { what: 'task', limitBytes: 1e6 })).toBe(given.join('\n'));
    }),
    SEEDED,
  );
});

it("an agent's body starts on the line that is given for it", () => {
  fc.assert(
    fc.property(mangled('\n---\nmodel: opus\n---\nWork.\n---\nMore.'), (text) => {
      const parts = splitFrontMatter(text);
      fc.pre(parts !== undefined);
      expect(
        text
          .split('\n')
          .slice(parts.bodyLine - 1)
          .join('\n'),
      ).toBe(parts.body);
    }),
    SEEDED,
  );
});

it('a duration and an amount read as they are shown', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 3599 }), (amount) => {
      expect(durationMs({ kind: 'text', text: shown(amount * 1000) })).toBe(amount * 1000);
      expect(readBudgetFlag(`$${(amount / 100).toFixed(2)}`)).toBe(amount / 100);
    }),
    SEEDED,
  );
});

it("a test's name is split with nothing lost", () => {
  fc.assert(
    fc.property(mangled('Signer > ages > test_age[11 > 10]'), (name) => {
      expect(nameParts(name).join(' > ')).toBe(name);
    }),
    SEEDED,
  );
});

it('an unbroken text cannot begin a line', () => {
  fc.assert(
    fc.property(mangled('a  b\n## c\u2028d'), (text) => {
      expect(unbroken(text)).toMatch(/^.*$/);
    }),
    SEEDED,
  );
});
