import { expect, test } from 'vitest';
import { readPatch } from '../../src/project/hunks.ts';

test('numbers the lines of each hunk, and leaves out the header', () => {
  const patch =
    '--- a/q.sql\n+++ b/q.sql\n@@ -3,2 +3,2 @@ f\n same\n--- a comment\n+++ x\n@@ -20 +21 @@\n-old\n+new\n\\ No newline\n';
  expect(readPatch(patch).lines).toEqual([
    { kind: 'hunk', text: '@@ -3,2 +3,2 @@ f' },
    { kind: 'same', text: ' same', before: 3, after: 3 },
    { kind: 'removed', text: '--- a comment', before: 4 },
    { kind: 'added', text: '+++ x', after: 4 },
    { kind: 'hunk', text: '@@ -20 +21 @@' },
    { kind: 'removed', text: '-old', before: 20 },
    { kind: 'added', text: '+new', after: 21 },
    { kind: 'remark', text: '\\ No newline' },
  ]);
});

test('has no line for a binary file', () => {
  expect(readPatch('').lines).toEqual([]);
});

test.each([
  ['CRLF', '@@ -2 +2 @@\n-a\r\n+b\r\n', { 2: 'b' }, { 2: ['a'] }, [[2, 2]]],
  ['no last line end', '@@ -1 +1,2 @@\n-a\n\\ No newline\n+a\n+b\n', { 1: 'a', 2: 'b' }, { 1: ['a'] }, [[1, 2]]],
  ['signs as text', '--- a/q\n+++ b/q\n@@ -1 +1 @@\n--- a\n+++ b\n', { 1: '++ b' }, { 1: ['-- a'] }, [[1, 1]]],
  ['a lone CR before a header', '@@ -0,0 +1 @@\n+a\r@@ -9 +9 @@\n', { 1: 'a\r@@ -9 +9 @@' }, {}, [[1, 1]]],
  ['only a removal', '@@ -4,2 +3,0 @@\n-a\n-b\n', {}, { 4: ['a', 'b'] }, [[4, 4]]],
  ['the same with context', '@@ -3,4 +3,2 @@\n x\n-a\n-b\n y\n', {}, { 4: ['a', 'b'] }, [[4, 4]]],
  ['a deleted file', '@@ -1 +0,0 @@\n-a\n', {}, { 1: ['a'] }, [[1, 1]]],
  [
    'two changes in a hunk',
    '@@ -1,2 +1,2 @@\n-a\n x\n+b\n',
    { 2: 'b' },
    { 1: ['a'] },
    [
      [1, 1],
      [2, 2],
    ],
  ],
])('marks %s', (_, patch, added, removed, hunks) => {
  const { marks } = readPatch(patch);
  expect(Object.fromEntries(marks.added)).toEqual(added);
  expect(Object.fromEntries(marks.removed)).toEqual(removed);
  expect(marks.hunks.map(({ start, end }) => [start, end])).toEqual(hunks);
});
