import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { outcomeText } from '../../../src/views/outcome.ts';
import { issue, review } from '../../support/calculator.ts';
import { byCycle } from '../../support/cast.ts';
import { git, repositoryWith, storeGit, writeFiles } from '../../support/project.ts';
import { calculator, NO_CHECKS, pipeline } from '../../support/runs.ts';
import {
  committed,
  DEVELOPER,
  develop,
  GATED,
  inWorktree,
  isolate,
  lines,
  read,
  SOLO,
  start,
  traces,
  WORK,
} from './support.ts';

isolate();

const numbered = (first: string, last: string) => `${first}\n2\n3\n4\n5\n${last}\n`;

describe('the commit', () => {
  it('has nothing that was carried over, or that the set-up or the checks wrote', async () => {
    const settings =
      'settings: { worktree_setup: "sh setup.sh" }\nchecks: { build: "echo $$ > made.js; echo $$ > report.txt" }\n';
    const rehearsal = calculator(
      DEVELOPER + settings,
      {
        implementation: () =>
          develop(
            { 'secrets.json': 'edited', 'config.js': numbered('set up', 'agent') },
            'echo 1 | tee made.js local.js',
          ),
      },
      {
        'setup.sh': `printf '${numbered('set up', '6')}' > config.js; echo > local.js; cp "$NEURALRELAY_PROJECT/setup.sh" copy.sh`,
        'config.js': numbered('1', '6'),
        '.worktreeinclude': 'secrets.json',
      },
    );
    const { root } = rehearsal;
    writeFiles(root, { 'secrets.json': 'KEY' });
    const { id, worktree } = await start(rehearsal);
    expect(committed(root, worktree.branch)).toEqual(['config.js', ...WORK]);
    expect(git(root, 'show', `${worktree.branch}:config.js`)).toBe(numbered('1', 'agent'));
    expect(storeGit(root, 'show', `refs/neuralrelay/${id}/saved:secrets.json`)).toBe('edited');
    expect(read(root, 'secrets.json')).toBe('KEY');
    expect(worktree).toMatchObject({ leftOut: [], removed: { saved: ['config.js', 'local.js', 'secrets.json'] } });
  });

  it("goes through the user's filters and line endings, in their name, with no hook or signature", async () => {
    const write = { 'crlf.txt': 'a\r\nb\r\n', 'new.big': 'HELLO', ':odd *.txt': '', 'gone.txt': null };
    const files = { '.gitattributes': '*.big filter=case\n', 'old.big': 'stored', 'crlf.txt': 'a\n', 'gone.txt': '' };
    const rehearsal = calculator(GATED, { implementation: () => develop(write) }, files);
    const { root } = rehearsal;
    const config = {
      'core.autocrlf': 'true',
      'filter.case.clean': 'tr A-Z a-z',
      'filter.case.smudge': 'tr a-z A-Z',
      'user.name': 'Ann',
      'user.email': 'ann@example.invalid',
      'commit.gpgsign': 'true',
      'gpg.program': 'false',
    };
    for (const [name, value] of Object.entries(config)) git(root, 'config', name, value);
    for (const hook of ['pre-commit', 'post-checkout', 'reference-transaction']) {
      writeFiles(root, { [`.git/hooks/${hook}`]: '#!/bin/sh\nexit 1\n' });
      chmodSync(join(root, '.git/hooks', hook), 0o755);
    }
    const paused = await start(rehearsal);
    expect(['old.big', 'crlf.txt'].map((path) => read(paused.worktree.root, path))).toEqual(['STORED', 'a\r\nb\r\n']);
    const { branch } = inWorktree(await rehearsal.resume(paused, { approve: true })).worktree;
    expect(committed(root, branch)).toEqual([':odd *.txt', 'crlf.txt', 'gone.txt', 'new.big', ...WORK]);
    expect(['crlf.txt', 'new.big'].map((path) => git(root, 'show', `${branch}:${path}`))).toEqual(['a\nb\n', 'hello']);
    expect(lines(root, 'log', '-1', '--format=%an %cn', branch)).toEqual(['Ann Ann']);
  });

  it('is made for a run that needs attention, with no git identity, and says so', async () => {
    const objecting = review({ verdict: 'changes_requested', quality_score: 5, issues: [issue('It overflows')] });
    const rehearsal = calculator(
      `${pipeline('implementation', 'review')}${NO_CHECKS}settings: { max_rework_cycles: 0 }`,
      {
        implementation: () => develop(),
        review: ({ owed }) => ({
          submit: {
            handoff: objecting,
            outcomes: owed.map((id) => ({ id, status: 'open', note: 'No test shows it' })),
          },
        }),
      },
    );
    const run = await start(rehearsal);
    const { branch } = run.worktree;
    expect(git(rehearsal.root, 'log', '-1', '--format=%an%n%B', branch)).toMatch(
      /^NeuralRelay\nAdd double\(n\)\n\nNEEDS ATTENTION: /,
    );
    expect(outcomeText(run)).toContain('although it needs attention');
    expect(outcomeText(run).split('\n').at(-1)).toContain(`git merge ${branch}`);
  });

  it('is made once, wherever a crash falls', async () => {
    const rehearsal = calculator(SOLO, { implementation: () => develop() });
    const run = await start(rehearsal);
    const journal = join(rehearsal.folder(run), 'journal.jsonl');
    const events = read(journal, '').trimEnd().split('\n');
    for (const lost of [1, 2, 3]) {
      writeFileSync(journal, `${events.slice(0, -lost).join('\n')}\n`);
      const again = await rehearsal.resume(run);
      expect([again.status, again.worktree?.commit]).toEqual(['passed', run.worktree.commit]);
    }
    expect(lines(rehearsal.root, 'rev-list', `main..${run.worktree.branch}`)).toEqual([run.worktree.commit]);
    expect(rehearsal.requests).toHaveLength(1);
  });

  it("is followed by a rework's, on top of what the user has added", async () => {
    const rehearsal = calculator(SOLO, { implementation: byCycle(develop(), develop({ 'more.js': '' })) });
    const { root } = rehearsal;
    const run = await start(rehearsal);
    git(root, 'switch', run.worktree.branch);
    writeFiles(root, { 'src/add.js': 'mine' });
    git(root, 'commit', '--all', '--message=Mine');
    await expect(rehearsal.resume(run, { rework: 'Add more' })).rejects.toThrow(/is checked out in/);
    git(root, 'switch', 'main');
    await rehearsal.resume(run, { rework: 'Add more' });
    const subjects = lines(root, 'log', '--format=%s', run.worktree.branch);
    expect(subjects).toEqual(['Add more', 'Mine', 'Add double(n)', 'Start']);
    expect(committed(root, run.worktree.branch)).toEqual(['more.js']);
  });

  it('is not made where nothing changed, and no branch stays', async () => {
    const rehearsal = calculator(pipeline('requirements') + NO_CHECKS);
    expect((await start(rehearsal)).worktree.commit).toBeNull();
    expect(traces(rehearsal.root)).toEqual(['chain']);
  });

  it("leaves out an edit in a submodule, which has the user's pinned files, and keeps the folder for it", async () => {
    const rehearsal = calculator(SOLO, { implementation: () => develop({ 'lib/a.js': 'agent' }) });
    const { root } = rehearsal;
    git(
      root,
      '-c',
      'protocol.file.allow=always',
      'submodule',
      'add',
      repositoryWith({ 'a.js': '', 'b.js': 'pinned' }),
      'lib',
    );
    git(root, 'commit', '--message=Submodule');
    writeFiles(root, { 'lib/b.js': 'uncommitted' });
    const { worktree } = await start(rehearsal);
    expect(worktree).toMatchObject({ leftOut: ['lib/a.js'], removed: null });
    expect([read(worktree.root, 'lib/b.js'), existsSync(join(worktree.root, 'lib/.git'))]).toEqual(['pinned', false]);
    expect(committed(root, worktree.branch)).toEqual(WORK);
    expect(git(worktree.root, 'status', '--porcelain')).toBe('');
  });
});
