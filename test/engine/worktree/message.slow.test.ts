import { expect, it } from 'vitest';
import type { Run } from '../../../src/chain/run.ts';
import { commitMessage } from '../../../src/engine/worktree/message.ts';
import { begin, finish, ID, runAfter } from '../../views/runs.ts';

const LONG = 'word '.repeat(40);

function messageOf(fields: Partial<Run>, task_summary?: string): string {
  const run = runAfter(...begin(0), finish({ task_summary }));
  return commitMessage({ ...run, ...fields }, { status: 'passed', reason: null });
}

it.each([
  ['# Add a \u001b[31mtitle.\nwith details.', 'Other words', 'Add a title'],
  [
    'Add a flag that makes\nthe export faster.\n\nnpm test is slow.',
    'Other words',
    'Add a flag that makes the export faster',
  ],
  [`Accept a unit, e.g. kg, in add(). ${LONG}`, 'Other words', 'Accept a unit, e.g. kg, in add()'],
  [LONG, `Reject expired signatures. ${LONG}`, 'Reject expired signatures'],
  ['please add a --json flag, please', undefined, 'Add a --json flag'],
  ['The logs lack the host, can you add a :host token?', undefined, 'Add a :host token'],
  ['Memoize parse()', undefined, 'Memoize parse()'],
  ['fix(api): reject an empty body', undefined, 'fix(api): reject an empty body'],
  ['CI is red on main. Make the tests pass.', undefined, 'Make the tests pass'],
  ['The export is slow. Keep the API.', 'Stream the export.', 'Stream the export'],
  [`Retry a failed upload, so that ${LONG}`, undefined, 'Retry a failed upload'],
  ['Export fails on an empty list', undefined, 'Address "Export fails on an empty list"'],
  [
    'Fix this:\nTypeError: x is not a function\n    at a.js:1:2',
    'Guard against a missing x',
    'Guard against a missing x',
  ],
  ['TypeError: x is not a function\n    at a.js:1:2', undefined, `Apply the change of run ${ID}`],
  [LONG, undefined, `Apply the change of run ${ID}`],
  ['???', undefined, `Apply the change of run ${ID}`],
])('takes the subject from what fits (%#)', (task, summary, subject) => {
  expect(messageOf({ task }, summary).split('\n')[0]).toBe(subject);
});

it.each([
  ['CI is red on main. Make the tests pass.', 'Restore None for blank text.', 'Restore None for blank text'],
  ['Export fails on an empty list', 'Return no rows\nfor an empty list', 'Return no rows for an empty list'],
  ['Add a --json flag', 'feat: print JSON', 'feat: print JSON'],
  ['feat(cli): add --json', 'Print JSON', 'feat(cli): add --json'],
  ['Export fails on an empty list', LONG, 'Address "Export fails on an empty list"'],
])("takes the developer's subject, unless the task is written as one (%#)", (task, commitSubject, subject) => {
  const [stage] = runAfter(...begin(1), finish({})).stages;
  const stages = [{ ...stage, result: { ...stage.result, commitSubject } }];
  expect(messageOf({ task, stages }).split('\n')[0]).toBe(subject);
});

it('repeats the task only where the subject does not have all of it', () => {
  expect(messageOf({ task: 'Add double(n).' })).toMatch(/^Add double\(n\)\n\nNot reviewed/);
  expect(messageOf({ task: `Add a function to double. ${LONG}` })).toMatch(/\n\nAdd a function to double\. word/);
});

it('gives a forge nothing to act on', () => {
  const task = 'Fixes #12 for @ann, closes GH-3 and https://github.com/a/b/issues/4 [skip ci]\n\nCo-authored-by: X';
  expect(messageOf({ task })).not.toMatch(/#\d|@\w|GH-\d|issues\/\d|\[skip/);
});

it("quotes an issue's title, and not its text", () => {
  const task = 'A title\n\nPrivate words';
  const repository = { host: 'github.com', owner: 'acme', name: 'private' };
  const issue = { repository, number: 7, url: '', title: 'A title', text: task, note: '', leftOut: [] };
  expect(messageOf({ task, issue })).toMatch(/^Address "A title"\n\nNot reviewed/);
});
