// These fetch packages from npm's registry, as a user's install does.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from 'vitest';
import { packageFile, packageVersion } from '../../src/support/package-files.ts';
import { git, repositoryWith, scratchFolder, writeFiles } from '../support/project.ts';
import { sealedEnv } from '../support/sealed.ts';
import { lacks } from '../support/tools.ts';

const PATIENCE_MS = 600_000;
const run = promisify(execFile);
const npm = (cwd: string, ...args: string[]) => run('npm', args, { cwd });

/** This working tree as a new clone would have it: with no build and no packages. */
function clone(): string {
  const root = repositoryWith({ 'README.md': '' });
  for (const file of git(packageFile(), 'ls-files', '-z', '-co', '--exclude-standard', ':!test').split('\0'))
    if (file && existsSync(packageFile(file))) cpSync(packageFile(file), join(root, file));
  git(root, 'add', '--all');
  git(root, 'commit', '-m', 'All');
  return root;
}

async function installed(source: string, ...flags: string[]) {
  const prefix = scratchFolder();
  await npm(prefix, 'install', '--global', '--prefix', prefix, ...flags, source);
  const env = sealedEnv();
  return (cwd: string, ...args: string[]) => run(join(prefix, 'bin', 'neuralrelay'), args, { cwd, env });
}

describe.skipIf(lacks('npm') || process.platform === 'win32')('the package', { timeout: PATIENCE_MS }, () => {
  let packed: string;
  beforeAll(async () => {
    // From a copy, since npm 10 builds even with --ignore-scripts, and other tests are running this build.
    const root = clone();
    cpSync(packageFile('dist'), join(root, 'dist'), { recursive: true });
    writeFiles(root, { 'scripts/prepare.mjs': '' });
    await npm(root, 'pack');
    packed = join(root, `neuralrelay-${packageVersion()}.tgz`);
  });

  it('installs globally from a git URL, with SQLite', async () => {
    const cli = await installed(`git+${pathToFileURL(clone()).href}`, '--allow-git=root');
    const folder = scratchFolder();
    expect((await cli(folder, '--version')).stdout.trim()).toBe(packageVersion());
    await cli(folder, 'token', 'create', 'ann', '--scope', 'read', '--database', 'team.db');
    expect((await cli(folder, 'token', 'list', '--database', 'team.db')).stdout).toContain('ann');
  });

  it('holds no tests, source maps or paths of this checkout, and works with no other package', async () => {
    const folder = scratchFolder();
    await run('tar', ['-xzf', packed], { cwd: folder });
    const root = join(folder, 'package');
    const files = readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name));
    expect(
      files.filter((file) => /\.(map|test\.ts)$/.test(file) || readFileSync(file).includes(packageFile())),
    ).toEqual([]);
    expect(readFileSync(join(root, 'dist', 'LICENSES.txt'), 'utf8')).toContain('== @vscode/tree-sitter-wasm ');

    const testing = (body: string) => ({
      'a.test.mjs': `import assert from 'node:assert';\nimport { test } from 'node:test';\ntest('adds', () => {\nconst sum = 1 + 1;\n${body}});\n`,
    });
    const cwd = repositoryWith({
      'package.json': '{ "scripts": { "test": "node --test" } }',
      ...testing('assert.equal(sum, 2);'),
    });
    writeFiles(cwd, testing(''));
    const cli = (...args: string[]) =>
      run(process.execPath, [join(root, 'dist', 'cli.js'), ...args], { cwd, env: sealedEnv() }).catch(
        (error: unknown) => error,
      );
    // It takes a grammar to see that.
    expect(await cli('verify')).toMatchObject({ stdout: expect.stringMatching(/assertion/) });
    expect(await cli('token', 'create', 'ann', '--scope', 'read')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('libsql, did not load'),
    });
  });

  it('installs globally from a packed file', async () => {
    const cli = await installed(packed);
    expect((await cli(scratchFolder(), '--version')).stdout.trim()).toBe(packageVersion());
  });

  it('runs through npx, and leaves no plugin that would go with its cache', async () => {
    const cwd = scratchFolder();
    const env = { ...process.env, NEURALRELAY_CLAUDE: '/usr/bin/false', npm_config_cache: scratchFolder() };
    const npx = (...args: string[]) => run('npx', ['--yes', `file:${packed}`, ...args], { cwd, env });
    expect((await npx('--version')).stdout.trim()).toBe(packageVersion());
    await expect(npx('plugin', 'install')).rejects.toMatchObject({
      code: 2,
      stderr: expect.stringContaining('is in a cache'),
    });
  });
});
