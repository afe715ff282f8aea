import { existsSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import type { Run } from '../../../src/chain/run.ts';
import { markdownText } from '../../../src/views/layout/markdown.ts';
import { worktreeSection } from '../../../src/views/worktree.ts';
import { development, passAll, review, SOURCE } from '../../support/calculator.ts';
import { byCycle, type Cast, type Move } from '../../support/cast.ts';
import { type Files, git, writeFiles } from '../../support/project.ts';
import { calculator, NO_CHECKS, pipeline, standing } from '../../support/runs.ts';
import { committed, develop, inWorktree, isolate, read, start, traces, WORK } from './support.ts';

const LIVE = ['w8Kq2Zx7', 'Lm4Rt9Vb3Nc6'].join('');
const SHAPED = `ghp_${'q7Zk2Lm9Xw4R'.repeat(3)}`;
const REVIEWED = `${NO_CHECKS}${pipeline('implementation', 'review')}settings: { max_rework_cycles: 0 }\n`;
const withKey = (key: string) => ({ 'src/double.js': `exports.double = (n) => n * 2;\nexports.key = '${key}';\n` });
const declaring = (write: Files): Move => ({
  ...develop(write),
  submit: { handoff: development(), test_changes: [{ test: 'src/double.js', reason: 'The key is made up.' }] },
});

/** The .env is in the user's tree alone. */
function project(cast: Cast, config = REVIEWED) {
  const rehearsal = calculator(config, cast, { '.gitignore': '.env\n' });
  writeFiles(rehearsal.root, { '.env': `PAY_KEY=${LIVE}\n` });
  return rehearsal;
}
const history = (root: string, run: Run) => git(root, 'log', '--patch', run.worktree!.branch);

isolate();

describe('a live key that the developer copies', () => {
  it('blocks though declared, stays out of every commit, and is not lost', async () => {
    const rehearsal = project({ implementation: byCycle(declaring(withKey(LIVE)), develop(SOURCE)) });
    const { root } = rehearsal;
    const run = await start(rehearsal);
    expect([run.status, standing(run)]).toEqual([
      'needs_attention',
      expect.arrayContaining(['secret_added src/double.js']),
    ]);
    expect(rehearsal.cues[1]?.message).toMatch(/secret_added: src\/double.js:2\n.*PAY_KEY/);
    expect(committed(root, run.worktree.branch)).toEqual(['test/double.test.js']);
    expect(read(run.worktree.root, 'src/double.js')).toContain(LIVE);
    expect(markdownText(worktreeSection(run))).toMatch(/for a secret: src\/double.js[^]*--rework/);
    expect(JSON.stringify([run.findings, rehearsal.requests])).not.toContain(LIVE);

    const reworked = inWorktree(await rehearsal.resume(run, { rework: '' }));
    expect([reworked.status, existsSync(run.worktree.path)]).toEqual(['approved', false]);
    expect(committed(root, run.worktree.branch)).toEqual(['src/double.js']);
    expect(history(root, reworked)).not.toContain(LIVE);
  });

  it('leaves the earlier version on the branch, where rework brings it in', async () => {
    const rehearsal = project({ implementation: byCycle(develop(), develop(withKey(LIVE))) });
    const first = await start(rehearsal);
    const run = inWorktree(await rehearsal.resume(first, { rework: 'Again' }));
    expect(run).toMatchObject({
      status: 'needs_attention',
      worktree: { commit: first.worktree.commit, leftOut: ['src/double.js'] },
    });
  });

  it('is kept out too where the checks could not know it', async () => {
    const gated = NO_CHECKS + pipeline('implementation, approval: required');
    const rehearsal = calculator(gated, { implementation: () => develop(withKey(LIVE)) });
    const paused = await start(rehearsal);
    vi.stubEnv('PAY_KEY', LIVE);
    const run = inWorktree(await rehearsal.resume(paused, { approve: true }));
    expect(run.worktree.leftOut).toEqual(['src/double.js']);
    expect(history(rehearsal.root, run)).not.toContain(LIVE);
  });
});

describe('a made-up key', () => {
  const refuses: Cast['review'] = (cue) => ({
    submit: {
      handoff: review({ verdict: 'changes_requested', quality_score: 4 }),
      outcomes: passAll(cue).map((outcome) => ({ ...outcome, status: 'fail' })),
    },
  });

  it.each<[string, Cast, string, string[]]>([
    ['declared and accepted', { implementation: () => declaring(withKey(SHAPED)) }, 'approved', WORK],
    ['not declared', { implementation: () => develop(withKey(SHAPED)) }, 'needs_attention', WORK.slice(1)],
    [
      'refused',
      { implementation: () => declaring(withKey(SHAPED)), review: refuses },
      'needs_attention',
      WORK.slice(1),
    ],
  ])('%s', async (_, cast, status, files) => {
    const rehearsal = project(cast);
    const run = await start(rehearsal);
    expect([run.status, committed(rehearsal.root, run.worktree.branch)]).toEqual([status, files]);
  });
});

it("refuses to commit the user's uncommitted work with a secret in it, before anything is made", async () => {
  const rehearsal = project({});
  writeFiles(rehearsal.root, { 'notes.md': `# Notes\n${LIVE}\n` });
  await expect(start(rehearsal, { includeUncommitted: true })).rejects.toThrow(/secret: notes.md:2 \(PAY_KEY\)\. Take/);
  expect(traces(rehearsal.root)).toEqual([]);

  git(rehearsal.root, 'add', 'notes.md');
  git(rehearsal.root, 'commit', '--quiet', '--message=Mine');
  git(rehearsal.root, 'mv', 'notes.md', 'moved.md');
  expect((await start(rehearsal, { includeUncommitted: true })).status).toBe('approved');
});
