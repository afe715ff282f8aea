import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT } from '../../support/calculator.ts';
import { contentsOf, git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { launchCli, sealedEnv } from '../../support/sealed.ts';

const BROKEN = { 'src/add.js': 'exports.add = (a, b) => a - b;\n' };

it.each([
  ['SIGINT', 130, 'stopped'],
  ['SIGKILL', null, 'interrupted'],
] as const)(
  'leaves the project as it was after %s in a check that writes, and can go on',
  async (signal, code, status) => {
    const mark = join(scratchFolder(), 'mark');
    const check = `echo "// tidied" >> src/add.js; if [ ! -e ${mark} ]; then touch ${mark}; sleep 60; fi; node --test`;
    const root = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': `checks:\n  test: '${check}'\n` });
    writeFiles(root, BROKEN);
    const options = { cwd: root, env: sealedEnv() };
    const state = () => [
      contentsOf(root),
      git(root, 'status', '--porcelain', '--branch'),
      git(root, 'worktree', 'list'),
    ];
    const before = state();
    const { child, finished } = launchCli(['verify', '--no-mutants'], options);
    await expect.poll(() => existsSync(mark), { timeout: 30_000 }).toBe(true);
    child.kill(signal);
    expect((await finished).code).toBe(code);
    expect(state()).toEqual(before);
    expect(JSON.parse((await launchCli(['status', '--json'], options).finished).stdout).status).toBe(status);
    const resumed = await launchCli(['resume'], options).finished;
    expect([resumed.code, resumed.stdout]).toEqual([
      1,
      expect.stringContaining('test newly failing: adds two numbers'),
    ]);
    expect(state()).toEqual(before);
  },
);

it('prints one document, and annotates on the other stream, on GitHub and from a hook', async () => {
  const root = repositoryWith({ ...PROJECT, 'package.json': '{"scripts":{"test":"git add --all && node --test"}}' });
  writeFiles(root, BROKEN);
  const sarif = join(scratchFolder(), 'verify.sarif');
  const hook = { GIT_DIR: join(root, '.git'), GIT_INDEX_FILE: join(root, '.git/index') };
  const options = { cwd: join(root, 'src'), env: { ...sealedEnv(), ...hook, GITHUB_ACTIONS: 'true' } };
  const { code, stdout, stderr } = await launchCli(['verify', '--json', '--sarif', sarif], options).finished;
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { command: 'verify', files_changed: [{ path: 'src/add.js' }], findings: [{ place: { path: 'test/add.test.js' } }] },
  ]);
  expect(stderr).toMatch(
    /^::error file=test\/add\.test\.js,line=\d+,title=test newly failing%3A adds two numbers::.*\n$/,
  );
  expect(JSON.parse(readFileSync(sarif, 'utf8')).runs[0].results).toMatchObject([{ ruleId: 'test_newly_failing' }]);
  expect(git(root, 'status', '--porcelain')).toBe(' M src/add.js\n');
  const page = await launchCli(['verify', '--markdown'], options).finished;
  expect(page.stdout).toMatch(/^# Verify \S+: needs attention\n.*## Blocking \(1\)/s);
});
