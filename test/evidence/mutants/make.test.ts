import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { inTurns } from '../../../src/evidence/mutants/change.ts';
import { applyMutant, makeMutants } from '../../../src/evidence/mutants/make.ts';
import { readSyntax } from '../../../src/project/syntax/parse.ts';
import { packageFile } from '../../../src/support/package-files.ts';

const everyLine = (text: string) => new Set(text.split('\n').map((_, at) => at + 1));
const made = (path: string, text: string) => makeMutants(path, text, everyLine(text));
const edits = async (path: string, text: string) =>
  (await made(path, text)).map(({ before, after }) => `${before} -> ${after}`.trim());

describe('JavaScript', () => {
  it.each([
    ['if (a < b) {\nc;\n}', ['a < b -> a <= b', 'a < b -> false']],
    ['if (a === b) {\nc;\n}', ['a === b -> false', 'a === b -> true']],
    ['if (a && b) {\nc;\n}', ['b -> true', 'a && b -> false']],
    ['if (a || b) {\nc;\n}', ['b -> false', 'a || b -> true']],
    ['const c = a !== b;', ['a !== b -> a === b']],
    ['const c = a % b;', ['a % b -> a * b']],
    ['const c = Math.min(a, b);', ['Math.min(a, b) -> Math.max(a, b)']],
    ['await a.save(b);', ['await a.save(b); ->']],
    ['return true;', ['true -> false']],
    ['return a;', ['a -> undefined']],
    ['if (!a) {\nthrow new Error(`At ${b + 1}`);\n}', ['!a -> false', '!a -> true']],
    ['const most = a > b ? a : b;', ['a > b -> false', 'a > b -> true']],
  ])('makes of %j', async (code, expected) => {
    expect(await edits('a.js', `async function f(a, b) {\n${code}\n}`)).toEqual(expected);
  });

  it.each([
    'console.log(a + b);',
    'this.logger.info(a > b);',
    'if (a > b) {\nlog.warn(a);\n}',
    'assert(a > b);',
    "const c = a + '/' + b;",
    "const c = a || 'none';",
    'const c = a * 1;',
    'return null;',
    'for (let i = 0; i < a.length; i++) for (let j = 0; j < length; j++) {}',
    'if (cache.has(a)) return cache.get(a);',
    "if (process.platform === 'win32') return a;",
    '/* istanbul ignore next */\nif (a) return b;',
    'if (a > b) return;\nfs.rmSync(a + b);',
    'if (a > b) return;\nexecSync(a);',
  ])('makes nothing of %j', async (code) => {
    expect(await edits('a.js', `function f(a, b) {\n${code}\n}`)).toEqual([]);
  });

  it('leaves the statements of a script that removes files, but not its other functions', async () => {
    expect(await edits('a.js', 'if (a > 1) rmSync(b);\nconst f = () => a;')).toEqual(['a -> undefined']);
  });
});

it.each([
  [
    'a.py',
    'def f(a):\n    b = a\n    a.c = b\n    return [x for x in a if x is not None]',
    ['a.c = b ->', 'x is not None -> False', '[x for x in a if x is not None] -> None'],
  ],
  [
    'a.py',
    'def f(a: int = 1 + 2):\n    """Doc."""\n    assert a > 1\n    if a:  # pragma: no cover\n        a.b()\nif __name__ == "__main__":\n    f(1 + 2)',
    [],
  ],
  ['a.py', 'def f(a):\n    if (n := a):\n        raise ValueError(n + 1)', []],
  [
    'a.go',
    'package a\nfunc f(a *T) (T, error) {\n\tif err != nil {\n\t\treturn T{}, err\n\t}\n\ta.n++\n\treturn *a, nil\n}',
    ['a.n++ ->', 'return *a, nil -> return *new(T), nil'],
  ],
  ['a.go', 'package a\nfunc f(a string) string {\n\tdefer g(1 + 2)\n\treturn a\n}', ['return a -> return "mutant"']],
  [
    'a.rs',
    'fn f(a: &mut V) -> Option<u8> {\n    if let Some(b) = a.c {\n        a.push(b);\n    }\n    a.last()\n}',
    ['a.push(b); ->', 'a.last() -> None'],
  ],
  ['a.rs', 'fn f(v: &mut V) {\n#[cfg(feature = "x")]\n// Why.\n{ v.push(1 + 2); }\n}', []],
  ['a.rs', '#[cfg(windows)]\nfn f() -> u8 { 1 + 2 }\n#[cfg(test)]\nmod tests { fn g() -> u8 { 1 + 2 } }', []],
  ['a.d.ts', 'export const a = 1 + 2;', []],
])('makes of %s %j', async (path, text, expected) => {
  expect(await edits(path, text)).toEqual(expected);
});

it('keeps to the given lines, and names a mutant the same wherever its line goes', async () => {
  const text = 'const é = "😀", a = b + c;\r\nconst d = b + c;\r\nconst e = b * c;\r\n';
  const mutants = await makeMutants('a.js', text, new Set([1, 2]));
  expect(mutants.map(({ id }) => id)).toEqual([
    '`b + c` becomes `b - c` in a.js',
    '`b + c` becomes `b - c` (2) in a.js',
  ]);
  expect(applyMutant(text, mutants[0])).toBe(text.replace('b + c', 'b - c'));
  expect((await makeMutants('a.js', `\n${text}`, new Set([2, 3]))).map(({ id }) => id)).toEqual(
    mutants.map(({ id }) => id),
  );
});

it('gives each line and each file a turn before any has a second', async () => {
  const mutants = [...(await made('a.js', 'x = a + b + c;\ny = a < b;')), ...(await made('b.js', 'z = a * b;'))];
  expect(inTurns(mutants).map(({ path, line }) => `${path}:${line}`)).toEqual(['a.js:2', 'b.js:1', 'a.js:1', 'a.js:1']);
});

it('makes only mutants that differ from real code and still parse', async () => {
  const folder = packageFile('src/support');
  const faults: string[] = [];
  let all = 0;
  for (const name of readdirSync(folder)) {
    const text = readFileSync(`${folder}/${name}`, 'utf8');
    for (const mutant of await made(name, text)) {
      const broken = applyMutant(text, mutant);
      all += 1;
      if (broken === text || (await readSyntax('typescript', broken, (root) => root.hasError))) faults.push(mutant.id);
    }
  }
  expect(all).toBeGreaterThan(50);
  expect(faults).toEqual([]);
});
