import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { restoreChain } from '../../src/chain/backup.ts';
import { openChain } from '../../src/chain/open.ts';
import { listKnownIds, loadRun } from '../../src/chain/store.ts';
import { cleanRuns } from '../../src/clean/clean.ts';
import { develop, GATED, isolate, SOLO } from '../engine/worktree/support.ts';
import { releasedFile, releasedIds, restoreProject } from '../released/released.ts';
import { HONEST, PROJECT, TASK } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { contentsOf, folderWith, git, scratchFolder, writeFiles } from '../support/project.ts';
import { type Rehearsal, rehearse } from '../support/rehearsal.ts';
import { calculator, NODE_TEST } from '../support/runs.ts';
import { launchCli, openTheatre, sealedEnv } from '../support/sealed.ts';

isolate();

const cli = (cwd: string, ...args: string[]) => launchCli(args, { cwd, env: sealedEnv() }).finished;
const EDITS = {
  implementation: () => develop({ 'src/add.js': '// The agent was here.\nexports.add = (a, b) => a + b;\n' }),
};
const ALL = { before: Number.POSITIVE_INFINITY, dryRun: false };

function editLines(file: string, change: (lines: string[]) => string[]): void {
  writeFileSync(file, change(readFileSync(file, 'utf8').split('\n')).join('\n'));
}
const lastEdit = (lines: string[]) => lines.findLastIndex((line) => line.includes('"edits":[{'));

async function ran(play: Rehearsal = calculator(SOLO, EDITS)) {
  const before = contentsOf(play.root);
  const run = await play.start(TASK);
  return { ...play, run, before, folder: play.folder(run), journal: join(play.folder(run), 'journal.jsonl') };
}

describe('undo takes the edits back', () => {
  const HARM: Record<string, (journal: string, root: string) => unknown> = {
    'the line of the edits is garbled': (journal) => editLines(journal, (lines) => lines.with(lastEdit(lines), '\0\0')),
    'that line is deleted': (journal) => editLines(journal, (lines) => lines.toSpliced(lastEdit(lines), 1)),
    'the journal is emptied': (journal) => writeFileSync(journal, ''),
    'git clean': (_, root) => git(root, 'clean', '-fdx'),
  };
  test.each(Object.keys(HARM))('after %s', async (harm) => {
    const { root, before, folder, journal } = await ran();
    HARM[harm]?.(journal, root);
    const left = existsSync(journal) ? readFileSync(journal, 'utf8') : '';
    const { code, stderr } = await cli(root, 'undo');
    expect([code, stderr]).toEqual([0, expect.stringContaining('put back from its backup')]);
    expect([contentsOf(root), git(root, 'status', '--porcelain')]).toEqual([before, '']);
    const kept = readdirSync(folder).filter((name) => name.includes('damaged'));
    expect(kept.map((name) => readFileSync(join(folder, name), 'utf8'))).toEqual(left ? [left] : []);
  });

  test('in a project without git, and in a linked worktree', async () => {
    const linked = join(scratchFolder(), 'linked');
    git(calculator(SOLO).root, 'worktree', 'add', linked);
    for (const root of [folderWith({ ...PROJECT, 'neuralrelay.yaml': SOLO }), linked]) {
      const { before, journal } = await ran(rehearse(root, EDITS));
      rmSync(journal);
      await cli(root, 'undo');
      expect(contentsOf(root)).toEqual(before);
    }
  });
});

test.each([undefined, {}])(
  'a run goes on through git clean, and then resumes after another (worktree: %j)',
  async (worktree) => {
    const play = calculator(`${NODE_TEST}${GATED.replace(/checks:.*\n/, '')}`, {
      implementation: (cue) => {
        git(play.root, 'clean', '-fdx');
        return HONEST.implementation(cue);
      },
    });
    const paused = await play.start(TASK, { worktree });
    expect([paused.status, loadRun(play.folder(paused)).events]).toEqual([
      'paused',
      JSON.parse(JSON.stringify(play.events)),
    ]);
    expect(git(play.root, 'status', '--porcelain')).not.toContain('.neuralrelay');
    git(play.root, 'clean', '-fdx', '.neuralrelay');
    expect((await play.resume(paused, { approve: true })).status).toBe('passed');
    expect(existsSync(join(play.folder(paused), '01-dev-agent.json'))).toBe(true);
  },
);

test('so does one of the real client, in the middle of a stage, and it can be undone', async () => {
  const { root } = calculator(SOLO);
  const before = contentsOf(root);
  const { write, submit } = EDITS.implementation();
  const afterCleaning = () => {
    git(root, 'clean', '-fdx');
    return { write: { 'src/double.js': '// Again.\n' } };
  };
  const theatre = await openTheatre(root, { implementation: inTurn({ write }, afterCleaning, { write, submit }) });
  onTestFinished(() => theatre.api.close());
  expect(await theatre.cli('start', TASK)).toMatchObject({ code: 0 });
  await theatre.cli('undo');
  expect(contentsOf(root)).toEqual(before);
});

test('a damaged backup replaces nothing, and one that is behind loses no event', async () => {
  const { root, run, folder, journal } = await ran();
  const whole = readFileSync(journal, 'utf8');
  const copy = join(root, '.git/neuralrelay/chains/.neuralrelay/handoffs', run.id, 'journal.jsonl');
  editLines(copy, (lines) => lines.toSpliced(-4, 3));
  editLines(journal, (lines) => lines.with(1, 'garbage'));
  restoreChain(folder);
  appendFileSync(copy, 'garbage\n');
  expect([restoreChain(folder), readFileSync(journal, 'utf8')]).toEqual([undefined, whole]);
});

test('status names a run whose folder is gone, and puts it back only when asked', async () => {
  const { root, run, folder } = await ran();
  rmSync(folder, { recursive: true });
  expect([(await cli(root, 'status')).stderr, existsSync(folder)]).toEqual([
    expect.stringContaining(`status ${run.id}`),
    false,
  ]);
  expect(JSON.parse((await cli(root, 'status', run.id, '--json')).stdout)).toMatchObject({ status: run.status });
});

test.each(['before', 'after'])('a run whose folder is deleted %s clean does not come back', async (when) => {
  const { root, store, folder } = await ran();
  git(root, 'add', '--all');
  git(root, 'commit', '--message=Work');
  if (when === 'before') rmSync(folder, { recursive: true });
  expect((await cleanRuns(store, ALL)).pruned).toMatchObject([{ onlyCopies: [] }]);
  if (when === 'after') rmSync(folder, { recursive: true });
  expect(listKnownIds(store)).toEqual([]);
});

describe('a run of 2.0, which has no backup', () => {
  const [id = ''] = releasedIds('2.0');
  function released() {
    const root = restoreProject('2.0');
    const { run } = loadRun(releasedFile('2.0', 'handoffs', id));
    git(root, 'restore', `--source=${run.tree}`, '.');
    const store = { root, handoffDir: '.neuralrelay/handoffs' };
    return {
      root,
      store,
      folder: join(root, store.handoffDir, id),
      journal: join(root, store.handoffDir, id, 'journal.jsonl'),
    };
  }

  test.each(['tool_started', 'reply_received', 'stage_started', 'tree_measured', 'run_halted'])(
    'is undone as a whole one is, with its last %s damaged',
    async (type) => {
      const [whole, { root, journal }] = [released(), released()];
      editLines(journal, (lines) =>
        lines.with(
          lines.findLastIndex((line) => line.includes(`"type":"${type}"`)),
          '{"ty',
        ),
      );
      const ends = await Promise.all([cli(whole.root, 'undo', id), cli(root, 'undo', id)]);
      expect(ends).toMatchObject([{ code: 0 }, { code: 0, stdout: expect.stringContaining('Undid') }]);
      expect(contentsOf(root)).toEqual(contentsOf(whole.root));
    },
  );

  test('is not half undone when a line of its edits is damaged', async () => {
    const { root, journal } = released();
    const before = contentsOf(root);
    editLines(journal, (lines) => lines.with(lastEdit(lines), '{"ty'));
    expect(await cli(root, 'undo', id)).toMatchObject({ code: 2, stderr: expect.stringContaining('log --patch') });
    expect(contentsOf(root)).toEqual(before);
  });

  test.each([{ 'journal.jsonl': '' }, { 'journal.jsonl': null, evidence: null }])(
    'is no chain of 1.2 with %j',
    (files) => {
      const { store, folder } = released();
      writeFiles(folder, files);
      expect(openChain(store, id)).toMatchObject({
        kind: 'unreadable',
        problem: expect.stringContaining('empty or missing'),
      });
    },
  );
});
