import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { development, PROJECT, SOURCE, TASK, UNIT_TEST } from '../../support/calculator.ts';
import { inTurn } from '../../support/cast.ts';
import { git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { launchCli, openTheatre, sealedEnv } from '../../support/sealed.ts';
import { committed, lines, SOLO, WORK } from './support.ts';

interface Printed {
  id: string;
  status: string;
  worktree: { root: string; branch: string };
}

const project = () => repositoryWith({ ...PROJECT, 'neuralrelay.yaml': SOLO, 'secret.txt': 'HUSH' });

it('starts four at once from two checkouts, and takes a submission from inside a worktree', async () => {
  const [root, linked, env] = [project(), join(scratchFolder(), 'linked'), sealedEnv()];
  git(root, 'worktree', 'add', '--detach', linked);
  writeFiles(root, { 'node_modules/dep/index.js': '' });
  const cli = (cwd: string, ...args: string[]) => launchCli(args, { cwd, env }).finished;
  const starts = await Promise.all(
    Array.from({ length: 4 }, (_, at) =>
      cli(at % 2 ? linked : root, 'start', TASK, '--worktree', '--runner', 'external', '--json'),
    ),
  );
  expect(starts.map(({ code, stderr }) => code === 3 || stderr)).toEqual(Array(4).fill(true));
  expect(lines(root, 'branch', '--list', 'neuralrelay/*')).toHaveLength(4);

  const { id, worktree } = JSON.parse(starts[0]?.stdout ?? '') as Printed;
  writeFiles(worktree.root, { ...SOURCE, ...UNIT_TEST, 'handoff.json': JSON.stringify({ handoff: development() }) });
  const done = await cli(worktree.root, 'resume', id, '--submission', 'handoff.json');
  expect([done.code, done.stderr]).toEqual([0, '']);
  expect(committed(root, worktree.branch)).toEqual(WORK);
  expect(existsSync(worktree.root)).toBe(false);
  expect((await cli(root, 'chain', id, '--diff')).stdout).toContain('+exports.double');
});

it('says in a dry run what becomes of uncommitted work, and writes nothing', async () => {
  const cwd = project();
  writeFiles(cwd, { 'new.js': '' });
  const preview = async (flag: string) =>
    (await launchCli(['quick', TASK, '--dry-run', flag], { cwd, env: sealedEnv() }).finished).stdout;
  expect(await preview('--worktree')).toContain('Your uncommitted work (1 file) is not included');
  expect(await preview('--include-uncommitted')).toContain('Your uncommitted work (1 file) is included');
  expect(['.neuralrelay', '.git/neuralrelay'].filter((path) => existsSync(join(cwd, path)))).toEqual([]);
});

it("holds the real client to the user's local deny rules, and goes on after a kill", async () => {
  const root = project();
  writeFiles(root, {
    '.git/info/exclude': '.claude/\n',
    '.claude/settings.local.json': JSON.stringify({ permissions: { deny: [`Read(/${root}/secret.txt)`] } }),
  });
  const theatre = await openTheatre(root, {
    implementation: inTurn(
      { calls: [{ tool: 'Read', input: { file_path: 'secret.txt' } }] },
      {
        calls: Object.entries({ ...SOURCE, ...UNIT_TEST }).map(([file_path, content]) => ({
          tool: 'Write',
          input: { file_path, content },
        })),
      },
      () => new Promise(() => {}),
      { submit: { handoff: development() } },
    ),
  });
  onTestFinished(() => theatre.api.close());
  const first = theatre.launch('start', TASK, '--worktree');
  await vi.waitUntil(() => theatre.cues.length === 3, { timeout: 150_000 });
  first.child.kill('SIGKILL');
  await first.finished;
  expect(theatre.cues[1]?.message).toMatch(/denied/);

  const run = JSON.parse((await theatre.cli('resume', '--json')).stdout) as Printed;
  expect([run.status, committed(root, run.worktree.branch)]).toEqual(['passed', WORK]);
  expect(git(root, 'status', '--porcelain')).toBe('');
});

it('begins no run after Ctrl-C at a --detach that is still making its worktree', async () => {
  const mark = join(scratchFolder(), 'setting-up');
  const config = `${SOLO}settings:\n  worktree_setup: touch ${mark} && sleep 100\n`;
  const cwd = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': config });
  const args = ['start', TASK, '--worktree', '--detach', '--runner', 'external'];
  const { child, finished } = launchCli(args, { cwd, env: sealedEnv() });
  await vi.waitUntil(() => existsSync(mark), { timeout: 60_000 });
  child.kill('SIGINT');
  expect((await finished).code).toBe(130);
  expect(lines(cwd, 'branch', '--list', 'neuralrelay/*')).toEqual([]);
});
