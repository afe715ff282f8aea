import { expect, test } from 'vitest';
import { diffLines } from '../../../src/dashboard/web/pages/run/diff-lines.ts';

test('numbers the lines of each hunk, and leaves out the header', () => {
  const patch =
    '--- a/q.sql\n+++ b/q.sql\n@@ -3,2 +3,2 @@ f\n same\n--- a comment\n+++ x\n@@ -20 +21 @@\n-old\n+new\n\\ No newline\n';
  expect(diffLines(patch)).toEqual([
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
  expect(diffLines('')).toEqual([]);
});
