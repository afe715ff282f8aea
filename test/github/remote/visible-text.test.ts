import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { visibleMarkdown } from '../../../src/github/remote/visible-text.ts';

const inTagCharacters = (text: string) =>
  text.replace(/./g, (one) => String.fromCodePoint(0xe0000 + one.charCodeAt(0)));

describe('what a reader of an issue sees', () => {
  it.each([
    ['a comment', 'Fix it <!-- HIDDEN --> now', 'Fix it  now'],
    ['a comment over paragraphs', '<!--\n\nHIDDEN\n\n```\nHIDDEN\n```\n-->\nFix it', 'Fix it'],
    ['a comment that is never closed', 'Fix it\n\n<!-- HIDDEN\n\nHIDDEN', 'Fix it'],
    ['a comment in a quoted list', '> - Fix it<!-- HIDDEN\n>   HIDDEN -->', '> - Fix it'],
    ['a comment after an escaped backtick', 'Fix \\`<!-- HIDDEN -->`', 'Fix \\``'],
    ['a comment after a fence that is none', '\u200b```\n<!-- HIDDEN -->\nFix it', '```\n\nFix it'],
    ['a comment after a byte order mark', '\ufeffFix <!-- HIDDEN -->it', 'Fix it'],
    ['a processing instruction', 'Fix it <?HIDDEN ?>', 'Fix it'],
    ['an unused definition', 'Fix it\n\n[//]: # (HIDDEN)', 'Fix it'],
    ['an unused footnote', 'Fix it[^a]\n\n[^a]: Soon\n\n[^b]: HIDDEN words', 'Fix it[^a]\n\n[^a]: Soon'],
    ['cells beyond the columns', '| a |\n|---|\n| b | HIDDEN |', '| a |\n|---|\n| b'],
    ['a comment between cells with a backtick each', 'a|b\n-|-\n`|<!--HIDDEN-->`', 'a|b\n-|-\n`|`'],
    ['the title of a definition', '[a]\n\n[a]: https://a.test "HIDDEN"', '[a]\n\n[a]: https://a.test'],
    ['the title of a link', '[**docs**](https://a.test "HIDDEN")', '[**docs**](https://a.test)'],
    ['a link with no text', 'Fix it[](HIDDEN)', 'Fix it'],
    ['words in an address', '[docs](<https://a.test HIDDEN>)', '[docs](https://a.test)'],
    ["an image's text", '![HIDDEN](https://a.test/1.png)', '![](https://a.test/1.png)'],
    ['attributes', '<img alt="a > HIDDEN" src="https://a.test/1.png">', '<img src="https://a.test/1.png">'],
    ["words after a fence's language", '```js HIDDEN\nf()\n```', '```js\nf()\n```'],
    ['tag characters', `Fix it${inTagCharacters('HIDDEN')}`, 'Fix it'],
    ['other invisible characters', '`F\u200bi\u202ex\u00ad i\ufe01t\u3164\x07`', '`Fix it`'],
  ])('has none of %s', (_, markdown, seen) => {
    expect(visibleMarkdown(markdown)).toBe(seen);
  });

  it.each([
    'The parser drops `<!-- this -->`.',
    '```html\n<!-- a comment -->\n<a title="x">\n```',
    '    <!-- indented code -->',
    '# Título 日本語\n\n- [ ] one\n- [x] two, <https://a.test>\n\n| a | b |\n|---|---|\n| 1 < 2 | 👍 |',
    '<details><summary>Log</summary>\n\nIt broke.\n\n</details>',
  ])('keeps %j whole', (markdown) => {
    expect(visibleMarkdown(markdown)).toBe(markdown);
  });

  it('leaves Markdown with nothing to hide as it is', () => {
    const pieces = fc.constantFrom(
      'a',
      ' ',
      '\n',
      '\n\n',
      '> ',
      '- ',
      '1. ',
      '*',
      '**',
      '`',
      '# ',
      '\t',
      '\\',
      '&amp;',
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 30 }), (parts) => {
        const markdown = `a${parts.join('')}a`;
        fc.pre(!markdown.includes('```'));
        expect(visibleMarkdown(markdown)).toBe(markdown);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  it('refuses nesting that is too deep to read', () => {
    expect(() => visibleMarkdown(`${'>'.repeat(8000)} a`)).toThrow(/nested too deeply/);
    const slow = '*a **a '.repeat(4000) + ' a** a*'.repeat(4000);
    expect(() => visibleMarkdown(slow, 50)).toThrow(/nested too deeply/);
  });
});
