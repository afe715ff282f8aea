import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { type ScratchWorktrees, withScratchWorktrees } from '../../../src/engine/worktree/scratch-worktrees.ts';
import { openRepository } from '../../../src/workspace/git/repository.ts';
import { ownIdentity } from '../../../src/workspace/processes/identity.ts';
import { relocatedVariables } from '../../../src/workspace/worktrees/relocation.ts';
import { git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { lacks } from '../../support/tools.ts';

let temporary: string;
beforeEach(() => {
  temporary = scratchFolder();
  vi.stubEnv('TMPDIR', temporary);
});
afterEach(() => vi.unstubAllEnvs());

const read = (root: string, path: string) => readFileSync(join(root, path), 'utf8');
const sh = (cwd: string, command: string) =>
  execSync(command, { cwd, env: relocatedVariables(process.env), encoding: 'utf8', stdio: 'pipe' }).trim();

async function from(root: string, withheld: string[], work: (worktrees: ScratchWorktrees) => Promise<void>) {
  const paths = withheld.map((path) => join(root, path));
  await withScratchWorktrees(await openRepository(root, { exclude: [] }), paths, work);
}

it('starts each from the same state, with uncommitted work and without what is withheld, in git or on disk', async () => {
  const top = repositoryWith({ '.gitignore': '.env\nlocal/\n', 'app/a.js': 'old', 'app/secret.js': 'SECRET' });
  const root = join(top, 'app');
  writeFiles(root, { 'a.js': 'new', 'b.js': 'untracked', '.env': 'KEY', 'local/secret.js': 'SECRET', 'local/x': '' });
  await from(root, ['secret.js', 'local/secret.js'], async (worktrees) => {
    writeFiles(root, { 'a.js': 'later', '.env': 'later' });
    await worktrees.lend(async (copy) => writeFiles(copy, { 'a.js': 'an agent', '.env': 'an agent' }));
    await worktrees.lend(async (copy) => {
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

it("shares packages between worktrees, and lets no write reach the user's or the next worktree's", async () => {
  const root = repositoryWith({ 'packages/own/index.js': 'module.exports = "user";' });
  writeFiles(root, { 'node_modules/dep/index.js': 'installed', 'node_modules/other/index.js': '' });
  symlinkSync(join(root, 'packages/own'), join(root, 'node_modules/own'), 'junction');
  await from(root, [], async (worktrees) => {
    await worktrees.lend(async (copy) => {
      expect(statSync(join(copy, 'node_modules/dep/index.js')).nlink).toBe(2);
      writeFiles(copy, {
        'node_modules/dep/index.js': 'patched in place',
        'node_modules/other': null,
        'packages/own/index.js': 'module.exports = "agent";',
      });
      expect(sh(copy, `node -p "require('own')"`)).toBe('agent');
    });
    expect(read(root, 'node_modules/dep/index.js')).toBe('installed');
    await worktrees.lend(async (copy) => {
      expect(read(copy, 'node_modules/dep/index.js')).toBe('installed');
      expect(existsSync(join(copy, 'node_modules/other/index.js'))).toBe(true);
    });
  });
});

it.skipIf(lacks('python3'))(
  "makes an active virtual environment with an editable install the worktree's own",
  async () => {
    const root = repositoryWith({ 'src/shop.py': 'WHO = "user"' });
    sh(root, 'python3 -m venv --without-pip .venv');
    const packages = sh(root, '.venv/bin/python -c "import site; print(site.getsitepackages()[0])"');
    writeFiles(packages, { '__editable__.shop.pth': `${root}/src\n` });
    writeFiles(root, { '.venv/bin/who': `#!${root}/.venv/bin/python\nimport shop, sys\nprint(shop.WHO, sys.prefix)` });
    sh(root, 'chmod +x .venv/bin/who');
    vi.stubEnv('PATH', `${root}/.venv/bin${delimiter}${process.env.PATH}`);
    await from(root, [], (worktrees) =>
      worktrees.lend(async (copy) => {
        writeFiles(copy, { 'src/shop.py': 'WHO = "agent"' });
        expect(sh(copy, 'who')).toBe(`agent ${copy}/.venv`);
        expect(process.env.PATH).toContain(`${root}/.venv/bin`);
      }),
    );
    expect(sh(root, 'who')).toBe(`user ${root}/.venv`);
  },
);

it("removes its worktrees and a killed process's, and not those of one that lives", async () => {
  writeFiles(temporary, {
    'neuralrelay-worktrees-dead/owner.json': JSON.stringify({ ...ownIdentity(), started: 'earlier' }),
    'neuralrelay-worktrees-live/owner.json': JSON.stringify(ownIdentity()),
  });
  const failing = from(repositoryWith({}), [], (worktrees) => worktrees.lend(() => Promise.reject(new Error('Broke'))));
  await expect(failing).rejects.toThrow('Broke');
  expect(readdirSync(temporary)).toEqual(['neuralrelay-worktrees-live']);
});
