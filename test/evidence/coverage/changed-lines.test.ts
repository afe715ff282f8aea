import { expect, it } from 'vitest';
import { summariseCoverage } from '../../../src/evidence/coverage/changed-lines.ts';

const rates = { before: 0.812, now: 0.84 };

it('counts a changed line as run if any check ran it', () => {
  const patch = '@@ -1,0 +2,2 @@\n+a();\n+b();\n@@ -9 +11,3 @@\n-old();\n+c();\n+d();\n+// Why.\n';
  const reports = [{ 'a.ts': { ran: [2], missed: [3, 11, 12, 13, 40] } }, { 'a.ts': { ran: [3], missed: [2] } }];
  expect(summariseCoverage(reports, [{ path: 'a.ts', text: patch }], rates)).toEqual({
    delta: '81.2% to 84.0% of lines; 2 of 4 changed lines ran',
    uncovered: [{ path: 'a.ts', lines: [{ start: 11, end: 12 }] }],
  });
});

it('names a file that no test loaded, unless it has nothing to run or is in another language', () => {
  const added = (path: string, text: string) => ({ path, text: `@@ -0,0 +1 @@\n+${text}\n` });
  const changed = [
    added('new.js', 'function f() {}'),
    added('types.ts', 'type A = 1;'),
    added('tool.py', 'def f(): pass'),
  ];
  const summary = summariseCoverage([{ 'a.ts': { ran: [1], missed: [] } }], changed, rates);
  expect(summary?.uncovered).toEqual([{ path: 'new.js', lines: [{ start: 1, end: 1 }] }]);
});
