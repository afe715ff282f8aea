import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openChain } from '../../src/chain/open.ts';
import { cleanRuns } from '../../src/clean/clean.ts';
import { chooseOwnRun } from '../../src/cli/project.ts';
import { HONEST, PROJECT, TASK, WITH_REWORK } from '../support/calculator.ts';
import type { Cast } from '../support/cast.ts';
import { type Files, folderWith, git, repositoryWith, storeGit, writeFiles } from '../support/project.ts';
import { rehearse } from '../support/rehearsal.ts';
import { begin, halt, journalText, opening, writeChain } from '../views/runs.ts';

const ALL = { before: Number.POSITIVE_INFINITY, dryRun: false };
const UNCHECKED = { ...PROJECT, 'neuralrelay.yaml': 'checks: none\n' };

async function finished(root: string, cast: Cast = HONEST, uncommitted: Files = {}) {
  writeFiles(root, uncommitted);
  const rehearsal = rehearse(root, cast);
  const run = await rehearsal.start(TASK);
  const onlyCopies = async () => (await cleanRuns(rehearsal.store, ALL)).pruned[0]?.onlyCopies;
  return { store: rehearsal.store, run, folder: rehearsal.folder(run), onlyCopies };
}

const refs = (root: string) => storeGit(root, 'for-each-ref');

it('prunes a run whose work is committed, drafts and all, and keeps what reports need', async () => {
  const root = repositoryWith(UNCHECKED);
  const { store, run, folder, onlyCopies } = await finished(root, WITH_REWORK);
  git(root, 'add', '--all');
  git(root, 'commit', '--message=Double');
  writeFiles(root, { 'src/double.js': '// Rewritten since.\n' });

  expect((await cleanRuns(store, { ...ALL, before: 0 })).left).toMatchObject([{ reason: 'recent' }]);
  expect((await cleanRuns(store, { ...ALL, dryRun: true })).pruned).toHaveLength(1);
  expect([refs(root) !== '', existsSync(join(folder, 'briefs'))]).toEqual([true, true]);

  expect(await onlyCopies()).toEqual([]);
  expect(refs(root)).toBe('');
  expect(readdirSync(folder).filter((name) => /briefs|logs|evidence|journal|02-/.test(name))).toEqual([
    '02-dev-agent.json',
    'journal.jsonl',
  ]);
  expect(openChain(store, run.id)).toMatchObject({ run: { status: run.status } });
  expect(() => chooseOwnRun(store, run.id)).toThrow(/snapshots were cleaned/);
});

it("keeps the only copy of the agents' work, and of the user's", async () => {
  const root = repositoryWith(UNCHECKED);
  const { folder, onlyCopies } = await finished(root, HONEST, { 'notes.txt': 'Mine.\n' });
  writeFiles(root, { 'src/double.js': null, 'notes.txt': null });
  expect(await onlyCopies()).toEqual(['notes.txt', 'src/double.js']);
  expect([refs(root) !== '', existsSync(join(folder, 'evidence')), existsSync(join(folder, 'briefs'))]).toEqual([
    true,
    true,
    false,
  ]);
});

it("keeps a user's version that an agent wrote over, in a project with no git", async () => {
  const { onlyCopies } = await finished(folderWith(UNCHECKED), HONEST, {
    'src/double.js': '// Mine.\n',
  });
  expect(await onlyCopies()).toEqual(['src/double.js']);
});

it('leaves alone what is running, resumable, from 1.2 or damaged', async () => {
  const root = folderWith({});
  writeChain(root, '20260101-000001', { 'journal.jsonl': journalText(opening(), ...begin(0)) });
  writeChain(root, '20260101-000002', { 'journal.jsonl': journalText(opening(), halt('failed', 'crashed')) });
  writeChain(root, '20260101-000003', { '01-ba-agent.json': '{}' });
  writeChain(root, '20260101-000004', { 'journal.jsonl': 'garbage\n' });
  const { pruned, left } = await cleanRuns({ root, handoffDir: '.neuralrelay/handoffs' }, ALL);
  expect([pruned, left.map(({ reason }) => reason)]).toEqual([
    [],
    ['unfinished', 'unfinished', 'legacy', 'unreadable'],
  ]);
});
