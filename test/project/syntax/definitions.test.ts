import { expect, it } from 'vitest';
import { definitionsIn } from '../../../src/project/syntax/definitions.ts';

it.each([
  [
    'a.ts',
    '/** Doc. */\nexport function f(): void {\n}\nexport const g = () => {\n};\nclass C {\n  m() {\n  }\n}\nconst N = 1; // one\ntype T = 1;',
    'f 1-3, g 4-5, C 6-9, m 7-8, N 10-10, T 11-11',
  ],
  [
    'a.js',
    "exports.h = function () {\n};\ndescribe('suite', () => {\n  it('works', () => {\n  });\n});",
    'h 1-2, suite 3-6, works 4-5',
  ],
  [
    'a.py',
    '@cache\ndef f():\n    pass\n\nclass C:\n    # Why.\n    def m(self):\n        pass\n',
    'f 1-3, C 5-8, m 7-8',
  ],
  [
    'a.go',
    'package a\n\n// F does.\nfunc F() {\n}\n\ntype S struct {\n}\n\nfunc (s S) M() {\n}\n',
    'F 3-5, S 7-8, M 10-11',
  ],
  ['a.rs', '/// Doc.\n#[test]\nfn f() {\n}\nimpl S {\n  fn m(&self) {\n  }\n}\n', 'f 1-4, S 5-8, m 6-7'],
  ['A.java', 'class A {\n  @Test\n  void m() {\n  }\n}\n', 'A 1-5, m 2-4'],
  ['a.rb', 'def f\nend\n', ''],
])('finds the definitions of %s', async (path, text, expected) => {
  const found = await definitionsIn(path, text);
  expect(found.map(({ name, start, end }) => `${name} ${start}-${end}`).join(', ')).toBe(expected);
});
