import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packageFile } from '../../src/support/package-files.ts';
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
