import { expect, it } from 'vitest';
import { fileTree } from '../../src/briefs/code/tree.ts';

it('names every file of a small project, code first, and folds hidden folders', () => {
  const paths = ['README.md', 'src/b/c.js', 'src/a.md', 'src/z.js', '.github/workflows/ci.yml', '../outside.js'];
  expect(fileTree(paths, 2000)).toBe('./ README.md\n.github/ (+1)\nsrc/ z.js a.md\nsrc/b/ c.js');
});

it.each([
  ['deep', (at: number) => `packages/p${at % 50}/src/m${at % 1000}/f${at}.ts`, 'packages/p7/src/ (+1000)'],
  ['flat', (at: number) => `f${at}.ts`, '(+49940)'],
  ['wide', (at: number) => `d${at}/f.ts`, 'more folders'],
])('keeps to its budget with 50,000 files: %s', (_, pathOf, expected) => {
  const tree = fileTree(
    Array.from({ length: 50_000 }, (_, at) => pathOf(at)),
    2000,
  );
  expect(tree.length).toBeLessThanOrEqual(2000);
  expect(tree).toContain(expected);
});

it('names the source before tests, docs and examples', () => {
  const many = (folder) => Array.from({ length: 12 }, (_, at) => `${folder}/a_long_name_${at}.py`);
  const tree = fileTree(['docs', 'examples', 'lib', 'tests'].flatMap(many), 300);
  expect(tree).toMatch(/^docs\/ \(\+12\)\nexamples\/ \(\+12\)\nlib\/ a_long_name_0.py .*\ntests\/ \(\+12\)$/);
});
