// What the real package managers do with the lines that the policy gives them.
import { exec, execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { rulingOn } from '../../../src/runners/policy/approvals.ts';
import { folderWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { toolSet } from '../../support/tools.ts';
import { WRITER } from '../contract/harness.ts';
import { packageThatBuilds } from './packages.ts';

const newest = toolSet('managers-newest');
const older = [join(import.meta.dirname, '../../tools/node_modules/.bin'), process.env.PATH].join(delimiter);

function shellIn(root, PATH) {
  // For root, Yarn 1 keeps its cache outside HOME, and would replay the packages of an earlier run.
  const env = { PATH, HOME: scratchFolder(), YARN_CACHE_FOLDER: scratchFolder(), POETRY_KEYRING_ENABLED: 'false' };
  const asUser = (line) =>
    new Promise((resolve) =>
      exec(line, { cwd: root, env }, (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr })),
    );
  const asAgent = (line) => {
    const ruling = rulingOn(line, { root, policy: WRITER });
    if (!ruling.allowed) throw new Error(ruling.reason);
    return asUser(ruling.line);
  };
  return { asUser, asAgent };
}

describe.skipIf(newest.isLacking)('a new dependency', () => {
  // Each project approves of both packages' scripts, so that only our switch stands in their way.
  const specs = ['native@file:native.tgz', 'fresh@file:fresh.tgz'];
  const pnpm = { 'pnpm-workspace.yaml': `allowBuilds:\n${specs.map((spec) => `  "${spec}": true\n`).join('')}` };
  const berry = { '.yarnrc.yml': 'nodeLinker: node-modules\nenableScripts: true\n', 'yarn.lock': '' };

  it.each([
    ['npm', 'older', {}],
    ['npm', 'newest', {}],
    ['pnpm', 'older', pnpm],
    ['pnpm', 'newest', pnpm],
    ['yarn', 'older', {}],
    ['yarn', 'newest', berry],
    ['bun', 'newest', {}],
  ])('runs no script with %s (%s), and leaves built packages as they are', async (manager, age, files) => {
    const marks = scratchFolder();
    const root = folderWith({
      ...files,
      'native.tgz': packageThatBuilds('native', marks),
      'fresh.tgz': packageThatBuilds('fresh', marks),
      'package.json': JSON.stringify({
        name: 'project',
        scripts: { test: 'node -e "require(\'fresh\')"' },
        dependencies: { native: 'file:native.tgz' },
        trustedDependencies: ['native', 'fresh'],
        allowScripts: { 'file:native.tgz': true, 'file:fresh.tgz': true },
      }),
    });
    const { asUser, asAgent } = shellIn(root, age === 'newest' ? newest.path : older);
    expect(await asUser(`${manager} install`)).toMatchObject({ status: 0 });
    expect(readdirSync(marks)).toEqual(['native']);

    for (const line of ['add fresh@file:fresh.tgz', 'run test', 'install', 'remove fresh']) {
      expect(await asAgent(`${manager} ${line}`)).toMatchObject({ status: 0 });
      expect([line, readdirSync(marks)]).toEqual([line, ['native']]);
      expect(existsSync(join(root, 'node_modules/native/built'))).toBe(true);
    }
    await asUser(`${manager} add fresh@file:fresh.tgz`);
    expect(readdirSync(marks)).toContain('fresh');
  });

  it('can be written into package.json by hand, though pnpm then installs it unasked and holds its script back', async () => {
    const marks = scratchFolder();
    const manifest = (dependencies) => ({
      'package.json': JSON.stringify({ scripts: { test: 'true' }, dependencies }),
    });
    const root = folderWith({ ...manifest({}), 'fresh.tgz': packageThatBuilds('fresh', marks) });
    const { asUser, asAgent } = shellIn(root, newest.path);
    await asUser('pnpm install');
    writeFiles(root, manifest({ fresh: 'file:fresh.tgz' }));

    for (const line of ['pnpm test', 'pnpm install']) expect(await asAgent(line)).toMatchObject({ status: 0 });
    expect([existsSync(join(root, 'node_modules/fresh')), readdirSync(marks)]).toEqual([true, []]);
  });

  it.each([
    ['uv', '[tool.uv]\npackage = false\n[[tool.uv.index]]\ndefault = true'],
    ['poetry', '[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]'],
  ])('is not built from source by %s', async (manager, settings) => {
    const mark = join(scratchFolder(), 'built');
    const source = folderWith({
      'fresh-1.0/PKG-INFO': 'Metadata-Version: 2.2\nName: fresh\nVersion: 1.0\n',
      'fresh-1.0/pyproject.toml': '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
      'fresh-1.0/backend.py': `open(${JSON.stringify(mark)}, "w")`,
    });
    const archive = execFileSync('tar', ['cz', 'fresh-1.0'], { cwd: source });
    const index = createServer(({ url }, response) => {
      if (url?.endsWith('.gz')) response.end(archive);
      else response.setHeader('content-type', 'text/html').end('<a href="/fresh-1.0.tar.gz">fresh-1.0.tar.gz</a>');
    });
    await new Promise<void>((resolve) => index.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void index.close());
    const address = `name = "own"\nurl = "http://127.0.0.1:${(index.address() as AddressInfo).port}/simple"`;
    const root = folderWith({
      'pyproject.toml': `[project]\nname = "p"\nversion = "1"\nrequires-python = ">=3.9"\n${settings}\n${address}\n`,
    });
    const { asUser, asAgent } = shellIn(root, newest.path);

    expect(() => asAgent(`${manager} add ./fresh-1.0.tar.gz`)).toThrow('by its name');
    await asAgent(`${manager} add fresh`);
    expect(existsSync(mark)).toBe(false);
    await asUser(`${manager} add fresh`);
    expect(existsSync(mark)).toBe(true);
  });
});
