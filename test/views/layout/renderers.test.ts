import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { list, paragraph, table, toned } from '../../../src/views/layout/compose.ts';
import type { Document } from '../../../src/views/layout/document.ts';
import { markdownText } from '../../../src/views/layout/markdown.ts';
import { screenOf } from '../../../src/views/layout/screen.ts';
import { terminalText } from '../../../src/views/layout/terminal.ts';

const SEEDED = { seed: 7, numRuns: 100 };
const PIECES = [
  '\x1b[2J',
  '\x1b]0;t\x07',
  '\x1b',
  '[',
  '\x9b',
  '\r',
  '\n',
  '\t',
  '\u202e',
  '|',
  '\\',
  '```',
  '<b>',
  '# ',
  '数字',
  '🙂',
  'word ',
  'x'.repeat(90),
];
const awkward = fc.array(fc.constantFrom(...PIECES), { maxLength: 10 }).map((pieces) => pieces.join(''));

function wrapped(text: string): Document {
  const blocks = [
    paragraph(text, toned('bad', text)),
    ...list([{ text, notes: [text] }], text),
    ...table([{ title: 'A' }, { title: 'B' }], [[text, toned('dim', text)]]),
  ];
  return [{ title: text, blocks }];
}

function whole(text: string): Document {
  return [
    {
      blocks: [
        { kind: 'verbatim', text, language: 'diff' },
        { kind: 'commands', items: [{ command: text, why: text }] },
      ],
    },
  ];
}

afterEach(() => vi.unstubAllEnvs());

describe('in a terminal', () => {
  it('lets no control character through', () => {
    fc.assert(
      fc.property(awkward, (text) => {
        const shown = terminalText([...wrapped(text), ...whole(text)], { width: 80, colour: false });
        expect(shown).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
      }),
      SEEDED,
    );
  });

  it('keeps within the width, with colour and wide characters', () => {
    fc.assert(
      fc.property(awkward, fc.constantFrom(40, 80), (text, width) => {
        const lines = terminalText(wrapped(text), { width, colour: true }).split('\n');
        expect(lines.filter((line) => stringWidth(line) > width)).toEqual([]);
      }),
      SEEDED,
    );
  });

  it('loses no character in wrapping', () => {
    fc.assert(
      fc.property(fc.stringMatching(/^[ab ]{0,60}$/), fc.integer({ min: 2, max: 12 }), (text, width) => {
        const lines = terminalText([{ blocks: [paragraph(text)] }], { width, colour: false }).split('\n');
        expect(lines.join('').replaceAll(' ', '')).toBe(text.replaceAll(' ', ''));
        expect(lines.filter((line) => line.length > width)).toEqual([]);
      }),
      SEEDED,
    );
  });

  it('lines columns up by cells, not characters', () => {
    const document = [
      {
        blocks: table(
          [{ title: 'Name' }, { title: 'N', figures: true }],
          [
            ['数字です', '1'],
            [toned('good', 'ab'), '22'],
          ],
        ),
      },
    ];
    const shown = stripVTControlCharacters(terminalText(document, { width: 80, colour: true }));
    expect(shown.split('\n')).toEqual(['Name       N', '数字です   1', 'ab        22']);
  });

  it('shows a control character of a diff, where dropping it would hide it', () => {
    expect(terminalText(whole('+a\x1b]0;hidden\x07'), { width: 80, colour: false })).toContain(
      '+a\\u001b]0;hidden\\u0007',
    );
  });

  it('has colour only on a terminal, and never with NO_COLOR', () => {
    vi.stubEnv('CI', '1').stubEnv('TERM', 'xterm').stubEnv('NO_COLOR', '');
    expect([screenOf({}).colour, screenOf({ isTTY: true }).colour]).toEqual([false, true]);
    vi.stubEnv('NO_COLOR', '1');
    expect(screenOf({ isTTY: true }).colour).toBe(false);
  });
});

describe('in Markdown', () => {
  it('keeps any text in its cell', () => {
    fc.assert(
      fc.property(awkward, (text) => {
        const lines = markdownText([{ blocks: table([{ title: 'A' }, { title: 'B' }], [[text, text]]) }]).split('\n');
        const markup = lines[2]
          ?.replace(/\\./g, '')
          .replaceAll('<br>', '')
          .match(/[|<`[]/g);
        expect([lines.length, markup]).toEqual([3, ['|', '|', '|']]);
      }),
      SEEDED,
    );
  });

  it('makes a fence longer than any in the text', () => {
    expect(markdownText([{ blocks: [{ kind: 'verbatim', text: '````\n# Out', language: 'diff' }] }])).toBe(
      '`````diff\n````\n# Out\n`````',
    );
  });

  it.each([
    ['# Approved', '\\# Approved'],
    ['---', '\\---'],
    ['1. one\n\n- two', '1\\. one<br>- two'],
    ['![x](y) snake_case _it_', '!\\[x\\](y) snake_case \\_it\\_'],
  ])('leaves %j as text', (text, expected) => {
    expect(markdownText([{ blocks: [paragraph(text)] }])).toBe(expected);
  });
});
