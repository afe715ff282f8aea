import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packageFile } from '../../src/support/package-files.ts';
import { CODE_BLOCKS } from '../docs/pages.ts';
import { withCliOnPath } from '../plugin/claude.ts';
import { PROJECT, SOURCE } from '../support/calculator.ts';
import { type Files, git, repositoryWith, scratchFolder, writeFiles } from '../support/project.ts';
import { sealedEnv } from '../support/sealed.ts';

it('the pre-push hook stops a branch that breaks a test, whatever is checked out, and lets the rest go', () => {
  const [root, bare] = [repositoryWith(PROJECT), scratchFolder()];
  git(root, 'clone', '--quiet', '--bare', '.', bare);
  git(root, 'remote', 'add', '--fetch', 'origin', bare);
  cpSync(packageFile('examples/hooks/pre-push'), join(root, '.git/hooks/pre-push'));
  const env = sealedEnv(withCliOnPath());
  const push = (...refs: string[]) =>
    spawnSync('git', ['push', 'origin', ...refs], { cwd: root, env, encoding: 'utf8' });
  const commit = (files: Files) => {
    writeFiles(root, files);
    git(root, 'add', '--all');
    git(root, 'commit', '--quiet', '--message=Work');
  };
  commit({ 'src/add.js': 'exports.add = (a, b) => a - b;\n' });
  git(root, 'switch', '--quiet', '--create', 'good', 'origin/main');
  commit(SOURCE);
  git(root, 'tag', 'old', 'origin/main');
  writeFiles(root, { 'src/add.js': 'not committed' });

  expect(push('good', 'main')).toMatchObject({ status: 1, stdout: expect.stringContaining('adds two numbers') });
  expect([push('good', 'old').status, push(':good').status]).toEqual([0, 0]);
  expect(git(bare, 'log', '--format=%s', '--all')).toBe('Start\n');
});

it("the docs' lines for any other CI fail a change that breaks a test, in a clone of its branch alone", () => {
  const [origin, clone] = [repositoryWith(PROJECT), scratchFolder()];
  git(origin, 'switch', '--quiet', '--create', 'theirs');
  writeFiles(origin, { 'src/add.js': 'exports.add = (a, b) => a - b;\n' });
  git(origin, 'commit', '--quiet', '--all', '--message=Work');
  git(clone, 'clone', '--quiet', '--single-branch', origin, '.');
  const script = CODE_BLOCKS.find(({ value }) => value.includes('$TARGET_BRANCH'))?.value ?? '';
  const env = sealedEnv({ ...withCliOnPath(), TARGET_BRANCH: 'main' });
  const { status, stdout } = spawnSync('sh', ['-ec', script], { cwd: clone, env, encoding: 'utf8' });
  expect([status, stdout]).toEqual([1, expect.stringContaining('adds two numbers')]);
});
