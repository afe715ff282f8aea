import { describe, expect, it } from 'vitest';
import { canonical } from '../../../src/project/syntax/nodes.ts';
import { type Grammar, grammarOf, readSyntax } from '../../../src/project/syntax/parse.ts';

describe('readSyntax', () => {
  it.each([
    ['a.ts', 'function f(a: number): void {}'],
    ['a.tsx', 'function f(a: number) { return <b />; }'],
    ['a.mjs', 'function f() {}'],
    ['a.py', 'def f():\n    pass\n'],
    ['a.go', 'func f() {}\n'],
    ['a.rs', 'fn f() {}'],
    ['A.java', 'class f {}'],
  ])('parses %s', async (path, text) => {
    const read = await readSyntax(grammarOf(path) as Grammar, text, (root) => [
      root.hasError,
      root.firstChild?.childForFieldName('name')?.text,
    ]);
    expect(read).toEqual([false, 'f']);
  });

  it('gives up on other languages, and on text that is too long or too deep', async () => {
    expect(grammarOf('a.rb')).toBeNull();
    expect(await readSyntax('javascript', ' '.repeat(2_000_001), canonical)).toBeNull();
    expect(await readSyntax('javascript', `${'['.repeat(20_000)}${']'.repeat(20_000)}`, canonical)).toBeNull();
  });
});

describe('canonical', () => {
  it('ignores what a formatter changes, and nothing else', async () => {
    const js = (text: string) => readSyntax('javascript', text, canonical);
    expect(await js("f(x => 'a', [1, 2,],); // why")).toBe(await js('f(\n  (x) => "a",\n  [1, 2]\n)'));
    expect(await js("f('a b')")).not.toBe(await js("f('a  b')"));
    const py = (text: string) => readSyntax('python', text, canonical);
    expect(await py('if a:\n  b()\n  c()\n')).not.toBe(await py('if a:\n  b()\nc()\n'));
  });
});
