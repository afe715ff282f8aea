import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runSummarySchema } from '../../src/analytics/summary-schema.ts';
import { readHistory, summariesOf, summaryOf } from '../../src/history/summaries.ts';
import { cacheKey, writeCached } from '../../src/history/summary-cache.ts';
import { ownIdentity } from '../../src/processes/identity.ts';
import { git, repositoryWith, scratchFolder, writeFiles } from '../support/project.ts';
import { aSummary } from '../support/summaries.ts';
import { begin, billed, finish, halt, ID, journalText, opening, writeChain } from '../views/runs.ts';

const OTHER = '20260302-120000';
const CACHE = '.neuralrelay/cache/summaries';
const WORK = [...begin(1), billed(4321, 0.5), finish({})];
const PASSED = journalText(opening(), ...WORK, halt('passed'));

function project(journal = PASSED, root = scratchFolder()) {
  const store = { root, handoffDir: '.neuralrelay/handoffs' };
  const folder = writeChain(root, ID, { 'journal.jsonl': journal });
  const all = () => [...summariesOf(store)];
  return { root, store, all, journal: join(folder, 'journal.jsonl'), entry: join(root, CACHE, ID) };
}

it('gives the same from the cache, and does read it', () => {
  const { store, all } = project();
  const [first, history] = [all(), readHistory(store)];
  expect(first).toMatchObject([{ id: ID, summary: { status: 'passed', cost: { usage: { cost_usd: 0.5 } } } }]);
  expect(history).toMatchObject([{ stage: 'implementation', usd: 0.5 }]);
  expect(all()).toEqual(first);

  writeCached(store, ID, cacheKey(store, ID) ?? '', { summary: aSummary(), records: [] });
  expect([all(), readHistory(store)]).toMatchObject([[{ summary: aSummary() }], []]);
});

it('sees a journal grow', () => {
  const { all, journal } = project();
  all();
  appendFileSync(journal, journalText({ type: 'run_undone', recoveryRef: 'ref' }));
  expect(all()).toMatchObject([{ summary: { undone: true } }]);
});

it.each([
  ['running', ownIdentity()],
  ['interrupted', { ...ownIdentity(), pid: 2 ** 22 + 1 }],
])('never caches a run that is %s', (status, process) => {
  const { all, entry } = project(journalText(opening({ process }), ...WORK));
  expect([all(), existsSync(entry)]).toMatchObject([[{ summary: { status } }], false]);
});

it.each<[string, (text: string) => string]>([
  ['empty', () => ''],
  ['cut short', (text) => text.slice(0, -9)],
  ['changed', (text) => text.replaceAll('4321', '1234')],
])('replaces an entry that is %s', (_, damage) => {
  const { all, entry } = project();
  const [expected, text] = [all(), readFileSync(entry, 'utf8')];
  writeFileSync(entry, damage(text));
  expect([all(), readFileSync(entry, 'utf8')]).toEqual([expected, text]);
});

it('does without a cache that cannot be written', () => {
  const { root, all } = project();
  writeFiles(root, { '.neuralrelay/cache': 'a file in the way' });
  expect(all()).toEqual(project().all());
});

it("writes through no link in an entry's place", () => {
  const { root, all, entry } = project();
  writeFiles(root, { 'mine.txt': 'mine', [`${CACHE}/.gitignore`]: '*' });
  symlinkSync(join(root, 'mine.txt'), entry);
  all();
  expect(readFileSync(join(root, 'mine.txt'), 'utf8')).toBe('mine');
});

it('keeps the cache out of git, and forgets a chain that was deleted', () => {
  const { root, all, journal } = project(PASSED, repositoryWith({}));
  all();
  rmSync(join(journal, '..'), { recursive: true });
  expect(git(root, 'status', '--porcelain')).toBe('');
  expect([all(), readdirSync(join(root, CACHE))]).toEqual([[], ['.gitignore']]);
});

it.each([
  ['a line that is no event', 'garbage\n'],
  ['a time that is none', PASSED.replace(/("run_halted".*"at":")[^"]+/, '$1soon')],
  ['a count that is none', PASSED.replace('"input_tokens":4321,', '')],
])('names a journal with %s, and goes on', (_, journal) => {
  const { root, all } = project(journal);
  writeChain(root, OTHER, { 'journal.jsonl': PASSED });
  expect(all()).toMatchObject([
    { kind: 'unreadable', id: ID, problem: expect.stringContaining(ID) },
    { kind: 'summary', summary: { id: OTHER } },
  ]);
});

it('has nothing for a run that has not begun, or for what is no id', () => {
  const { store } = project('');
  expect([ID, OTHER, '..', `../handoffs/${ID}`].map((id) => summaryOf(store, id))).toEqual(Array(4).fill(undefined));
});

it.each([OTHER, '20269999-999999'])('marks the 1.2 chain %s as self-reported, with no cost', (id) => {
  const { root, store } = project();
  const review = { verdict: 'Approved', quality_score: '9', total_tokens: '12,400' };
  writeChain(root, id, { '04-review-agent.json': JSON.stringify(review) });
  const found = summaryOf(store, id);
  expect(runSummarySchema.parse(found?.kind === 'summary' && found.summary)).toMatchObject({
    self_reported: true,
    self_reported_tokens: 12_400,
    status: 'approved',
    scores: { quality: 9 },
    cost: null,
  });
});

it("keeps a 1.2 reviewer's prose out of the verdict", () => {
  const { root, store } = project();
  writeChain(root, OTHER, { '04-review-agent.json': JSON.stringify({ verdict: 'No: src/pay.js leaks the key' }) });
  expect(summaryOf(store, OTHER)).toMatchObject({ summary: { status: 'needs_attention', verdict: 'other' } });
});
