import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { visibleCommands } from '../../src/cli/plugin/command-line.ts';
import { packageFile, packageVersion } from '../../src/support/package-files.ts';
import { cliGrammar } from '../cli/plugin/grammar.ts';
import { folderWith, scratchFolder, writeFiles } from '../support/project.ts';
import { launchCli, sealedEnv } from '../support/sealed.ts';
import { binWith, claudePlugin, headless, PLUGIN, pluginCopy, stageProject } from './claude.ts';

const stubs = readdirSync(join(PLUGIN, 'skills'));

describe('the plugin', () => {
  it.each(['plugin', '.'])('passes strict validation of %s', (folder) => {
    expect(claudePlugin(sealedEnv(), 'validate', '--strict', packageFile(folder))).toMatchObject({ code: 0 });
  });

  it('has a stub for each command of the CLI, and no other', async () => {
    const commands = visibleCommands(await cliGrammar()).map((command) => command.name());
    expect(stubs.toSorted()).toEqual([...commands, 'neuralrelay', 'go', 'drop'].toSorted());
  });

  it.each(stubs)('hides the stub %s from the model, and runs nothing from it', (name) => {
    const stub = readFileSync(join(PLUGIN, 'skills', name, 'SKILL.md'), 'utf8');
    expect(stub).toMatch(/\ndisable-model-invocation: true\n---\n\nNeuralRelay did not run/);
    expect(stub).not.toMatch(/\$ARGUMENTS|!`|```!/);
  });

  it("has the package's version", () => {
    const manifest = JSON.parse(readFileSync(join(PLUGIN, '.claude-plugin', 'plugin.json'), 'utf8'));
    expect(manifest.version).toBe(packageVersion());
  });
});

describe('a broken set-up says how to install', () => {
  it.each([true, false])('Node (mod: %s)', async (mod) => {
    const theatre = await stageProject();
    const env = { PATH: binWith({ sh: '/bin/sh' }) };
    const { stdout } = await headless(theatre, '/neuralrelay status', { plugin: pluginCopy({ mod }), env });
    expect(stdout).toContain('Install Node 20.19 or later');
    expect(theatre.api.requests).toEqual([]);
  });

  it.each([true, false])('the package (mod: %s)', async (mod) => {
    const theatre = await stageProject();
    const env = { PATH: binWith({ sh: '/bin/sh', node: process.execPath }) };
    const { stdout } = await headless(theatre, '/neuralrelay status', { plugin: pluginCopy({ mod }), env });
    expect(stdout).toMatch(/needs the `neuralrelay` program on PATH.*npm install --global/);
    expect(theatre.api.requests).toEqual([]);
  });

  it('the build, and its dependencies', () => {
    const root = folderWith({ 'package.json': '{ "name": "neuralrelay", "type": "module" }' });
    renameSync(pluginCopy({ mod: true }), join(root, 'plugin'));
    const launcher = [join(root, 'plugin', 'launch.mjs'), 'command'];
    const complaint = () => spawnSync(process.execPath, launcher, { env: {}, encoding: 'utf8' }).stderr;
    expect(complaint()).toContain(`NeuralRelay is not built. Run \`npm install\` in ${root}`);
    writeFiles(root, { 'dist/cli.js': "import 'commander';" });
    expect(complaint()).toMatch(/could not start\. Run `npm install` in .*\n.*Cannot find package 'commander'/);
  });
});

describe('plugin install', () => {
  it('can be repeated, and follows a package that has moved and been upgraded', async () => {
    const theatre = await stageProject();
    const { env } = theatre;
    const install = (root: string) =>
      spawnSync(process.execPath, [join(root, 'dist', 'cli.js'), 'plugin', 'install'], { env, encoding: 'utf8' });
    const installed = () =>
      JSON.parse(claudePlugin(env, 'list', '--json').stdout).filter(({ id }: { id: string }) =>
        id.startsWith('neuralrelay'),
      );

    const first = join(scratchFolder(), 'first place');
    for (const part of ['package.json', 'dist', '.claude-plugin'])
      cpSync(packageFile(part), join(first, part), { recursive: true });
    renameSync(pluginCopy({ mod: true }), join(first, 'plugin'));
    symlinkSync(packageFile('node_modules'), join(first, 'node_modules'));
    expect(install(first)).toMatchObject({ status: 0, stdout: expect.stringContaining('/neuralrelay start') });
    expect(install(first).status).toBe(0);
    expect(installed()).toMatchObject([{ version: packageVersion(), enabled: true }]);

    const second = join(scratchFolder(), 'second');
    renameSync(first, second);
    for (const file of ['package.json', 'plugin/.claude-plugin/plugin.json'].map((path) => join(second, path))) {
      writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), version: '99.0.0' }));
    }
    expect(install(second).status).toBe(0);
    expect(installed()).toMatchObject([{ version: '99.0.0', enabled: true }]);
    expect((await headless(theatre, '/neuralrelay --version', { plugin: null })).stdout).toContain('99.0.0');
  });

  it("passes on the client's refusal", async () => {
    const env = sealedEnv({ NEURALRELAY_CLAUDE: '/usr/bin/false' });
    const { code, stderr } = await launchCli(['plugin', 'install'], { cwd: scratchFolder(), env }).finished;
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(/marketplace add .* failed/) });
  });
});
