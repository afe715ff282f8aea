import { join } from 'node:path';
import { expect, it } from 'vitest';
import { findConfigFile, findProjectRoot } from '../../src/config/project-root.ts';
import { folderWith, repositoryWith } from '../support/project.ts';

it("prefers the nearest config to git's root", () => {
  const root = repositoryWith({
    'neuralrelay.yaml': '',
    'app/neuralrelay.yml': '',
    'app/src/a.js': '',
    'lib/b.js': '',
  });
  expect(findProjectRoot(join(root, 'app/src'))).toBe(join(root, 'app'));
  expect(findProjectRoot(join(root, 'lib'))).toBe(root);
  expect(findConfigFile(join(root, 'app'))).toBe(join(root, 'app/neuralrelay.yml'));
});

it("takes git's root where there is no config", () => {
  const root = repositoryWith({ 'src/.neuralrelay/handoffs/.keep': '' });
  expect(findProjectRoot(join(root, 'src'))).toBe(root);
  expect(findConfigFile(root)).toBeUndefined();
});

it('knows a worktree, whose .git is a file', () => {
  const root = folderWith({ '.git': 'gitdir: elsewhere', 'src/a.js': '' });
  expect(findProjectRoot(join(root, 'src'))).toBe(root);
});

it('finds earlier runs without git or a config', () => {
  const root = folderWith({ '.neuralrelay/handoffs/.keep': '', 'src/a.js': '' });
  expect(findProjectRoot(join(root, 'src'))).toBe(root);
});

it('falls back on the current folder', () => {
  const cwd = join(folderWith({ 'src/a.js': '' }), 'src');
  expect(findProjectRoot(cwd)).toBe(cwd);
});
