import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { PROJECT, TASK } from '../../support/calculator.ts';
import { git, repositoryWith } from '../../support/project.ts';
import { launchCli, openTheatre, sealedEnv } from '../../support/sealed.ts';

it('takes a project from init to ready, and spends nothing', async () => {
  const root = repositoryWith(PROJECT);
  const theatre = await openTheatre(root, {});
  const { api } = theatre;
  try {
    expect((await theatre.cli('init')).stdout).toContain('test: npm test');
    const written = readFileSync(join(root, 'neuralrelay.yaml'), 'utf8');
    expect((await theatre.cli('init', '--template', 'tdd-strict')).code).toBe(2);
    expect(readFileSync(join(root, 'neuralrelay.yaml'), 'utf8')).toBe(written);

    const [doctor, preview] = await Promise.all([theatre.cli('doctor'), theatre.cli('start', TASK, '--dry-run')]);
    expect([doctor.code, doctor.stdout]).toEqual([0, expect.stringContaining('check test: 1 passed')]);
    expect(preview.stdout).toMatch(
      /implementation +dev-agent +developer +claude +opus[^]*Permissions: checks[^]*First brief[^]*Add double/,
    );
    expect([api.requests, git(root, 'status', '--porcelain')]).toEqual([[], '?? neuralrelay.yaml\n']);
  } finally {
    await api.close();
  }
});

it('has doctor report every problem at once, each with a next command', async () => {
  const config =
    'pipeline:\n  - { name: a, agent: dev-agnet }\nchecks:\n  test: no-such-runner\n  lint: node -e "process.exit(1)"\n';
  const cwd = repositoryWith({ 'neuralrelay.yaml': config });
  const { code, stdout } = await launchCli(['doctor', '--json'], { cwd, env: sealedEnv() }).finished;
  const { diagnoses } = JSON.parse(stdout) as { diagnoses: Record<string, string>[] };
  expect(code).toBe(2);
  expect(diagnoses.filter(({ state }) => state !== 'ok').map(({ topic, state, next }) => [topic, state, next])).toEqual(
    [
      ['config', 'problem', 'neuralrelay doctor'],
      ['login', 'problem', 'claude auth login'],
      ['check test', 'problem', 'no-such-runner'],
      ['check lint', 'warning', 'node -e "process.exit(1)"'],
    ],
  );
});
