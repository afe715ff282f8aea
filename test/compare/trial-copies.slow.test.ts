import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { type LendCopy, withTrialCopies } from '../../src/compare/trial-copies.ts';
import { environmentAt } from '../../src/project/copy/environment.ts';
import { homeOf } from '../../src/project/copy/places.ts';
import { openRepository } from '../../src/project/git/repository.ts';
import { git, repositoryWith, scratchFolder, writeFiles } from '../support/project.ts';
import { lacks } from '../support/tools.ts';

beforeEach(() => vi.stubEnv('XDG_DATA_HOME', scratchFolder()));
afterEach(() => vi.unstubAllEnvs());

const read = (root: string, path: string) => readFileSync(join(root, path), 'utf8');
const sh = (cwd: string, command: string) =>
  execSync(command, { cwd, env: environmentAt(cwd), encoding: 'utf8', stdio: 'pipe' }).trim();

async function from(root: string, withheld: string[], work: (lend: LendCopy) => Promise<void>) {
  const paths = withheld.map((path) => join(root, path));
  await withTrialCopies(await openRepository(root, { exclude: [] }), paths, work);
}

it('starts each from the same state, with uncommitted work and without what is withheld, in git or on disk', async () => {
  const top = repositoryWith({ '.gitignore': '.env\nlocal/\n', 'app/a.js': 'old', 'app/secret.js': 'SECRET' });
  const root = join(top, 'app');
  writeFiles(root, { 'a.js': 'new', 'b.js': 'untracked', '.env': 'KEY', 'local/secret.js': 'SECRET', 'local/x': '' });
  await from(root, ['secret.js', 'local/secret.js'], async (lend) => {
    writeFiles(root, { 'a.js': 'later', '.env': 'later' });
    await lend(async (copy) => writeFiles(copy, { 'a.js': 'an agent', '.env': 'an agent' }));
    await lend(async (copy) => {
      expect(['a.js', 'b.js', '.env', 'local/x'].map((path) => read(copy, path))).toEqual([
        'new',
        'untracked',
        'KEY',
        '',
      ]);
      expect(['secret.js', 'local/secret.js'].filter((path) => existsSync(join(copy, path)))).toEqual([]);
      expect(git(copy, 'cat-file', '--batch-all-objects', '--batch')).not.toMatch(/secret|KEY/i);
      expect(git(copy, 'status', '--porcelain')).toBe('');
    });
  });
  expect(read(root, 'secret.js')).toBe('SECRET');
});

it("gives each its own packages, and lets no write reach the user's or the next one's", async () => {
  const root = repositoryWith({ 'packages/own/index.js': 'module.exports = "user";' });
  writeFiles(root, { 'node_modules/dep/index.js': 'installed', 'node_modules/other/index.js': '' });
  symlinkSync(join(root, 'packages/own'), join(root, 'node_modules/own'), 'junction');
  await from(root, [], async (lend) => {
    await lend(async (copy) => {
      writeFiles(copy, {
        'node_modules/dep/index.js': 'patched in place',
        'node_modules/other': null,
        'target/.rustc_info.json': '',
        'packages/own/index.js': 'module.exports = "agent";',
      });
      git(copy, 'commit', '--all', '--message=An answer');
      expect(sh(copy, `node -p "require('own')"`)).toBe('agent');
    });
    expect(read(root, 'node_modules/dep/index.js')).toBe('installed');
    await lend(async (copy) => {
      expect(read(copy, 'node_modules/dep/index.js')).toBe('installed');
      expect(['node_modules/other/index.js', 'target'].map((path) => existsSync(join(copy, path)))).toEqual([
        true,
        false,
      ]);
      expect(git(copy, 'cat-file', '--batch-all-objects', '--batch')).not.toContain('agent');
    });
  });
});

it.skipIf(lacks('python3'))("makes an active virtual environment with an editable install the copy's own", async () => {
  const root = repositoryWith({ 'src/shop.py': 'WHO = "user"' });
  sh(root, 'python3 -m venv --without-pip .venv');
  const packages = sh(root, '.venv/bin/python -c "import site; print(site.getsitepackages()[0])"');
  writeFiles(packages, { '__editable__.shop.pth': `${root}/src\n` });
  writeFiles(root, { '.venv/bin/who': `#!${root}/.venv/bin/python\nimport shop, sys\nprint(shop.WHO, sys.prefix)` });
  sh(root, 'chmod +x .venv/bin/who');
  vi.stubEnv('PATH', `${root}/.venv/bin${delimiter}${process.env.PATH}`);
  await from(root, [], (lend) =>
    lend(async (copy) => {
      writeFiles(copy, { 'src/shop.py': 'WHO = "agent"' });
      expect(sh(copy, 'who')).toBe(`agent ${copy}/.venv`);
      expect(process.env.PATH).toContain(`${root}/.venv/bin`);
    }),
  );
  expect(sh(root, 'who')).toBe(`user ${root}/.venv`);
});

it('removes its copies when a trial breaks', async () => {
  const failing = from(repositoryWith({}), [], (lend) => lend(() => Promise.reject(new Error('Broke'))));
  await expect(failing).rejects.toThrow('Broke');
  expect(readdirSync(homeOf('copies'))).toEqual([]);
});
