import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, vi } from 'vitest';
import type { Run } from '../../../src/chain/run.ts';
import type { Worktree } from '../../../src/protocol/worktree.ts';
import { development, SOURCE, TASK, UNIT_TEST } from '../../support/calculator.ts';
import type { Move } from '../../support/cast.ts';
import { type Files, git, scratchFolder } from '../../support/project.ts';
import type { Rehearsal } from '../../support/rehearsal.ts';
import { NO_CHECKS, pipeline } from '../../support/runs.ts';

export const DEVELOPER = pipeline('implementation');
/** A developer alone, with nothing to run. */
export const SOLO = DEVELOPER + NO_CHECKS;
/** The same, and it pauses with the work done. */
export const GATED = pipeline('implementation, approval: required') + NO_CHECKS;
export const WORK = ['src/double.js', 'test/double.test.js'];

/** Gives each test its own place for worktrees, and a git that knows nobody. */
export function isolate(): void {
  beforeEach(() => {
    vi.stubEnv('NEURALRELAY_WORKTREES', scratchFolder());
    vi.stubEnv('GIT_CONFIG_GLOBAL', join(scratchFolder(), 'none'));
    vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
    for (const role of ['AUTHOR', 'COMMITTER']) {
      vi.stubEnv(`GIT_${role}_NAME`, undefined);
      vi.stubEnv(`GIT_${role}_EMAIL`, undefined);
    }
  });
  afterEach(() => vi.unstubAllEnvs());
}

export function develop(write: Files = {}, run?: string): Move {
  return { write: { ...SOURCE, ...UNIT_TEST, ...write }, run, submit: { handoff: development() } };
}

export async function start(rehearsal: Rehearsal, request = {}): Promise<Run & { worktree: Worktree }> {
  return inWorktree(await rehearsal.start(TASK, { worktree: request }));
}

export function inWorktree(run: Run): Run & { worktree: Worktree } {
  if (run.worktree === null) throw new Error('The run has no worktree.');
  if (run.reason?.code === 'engine_error') throw new Error(run.reason.message);
  return { ...run, worktree: run.worktree };
}

export const lines = (root: string, ...args: string[]) =>
  git(root, ...args)
    .split('\n')
    .filter(Boolean);
export const read = (root: string, path: string) => readFileSync(join(root, path), 'utf8');

/** The files that the latest commit of a ref changes. */
export const committed = (root: string, ref: string) =>
  lines(root, 'show', '--name-only', '--no-renames', '--format=', ref);

/** The worktrees on disk and on git's record, the branches and the chains that runs have left. */
export function traces(root: string): string[] {
  const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);
  const home = process.env.NEURALRELAY_WORKTREES ?? '';
  return [
    ...namesIn(home).flatMap((shelf) => namesIn(join(home, shelf)).map(() => 'folder')),
    ...lines(root, 'worktree', 'list')
      .slice(1)
      .map(() => 'worktree'),
    ...lines(root, 'branch', '--list', 'neuralrelay/*').map(() => 'branch'),
    ...namesIn(join(root, '.neuralrelay/handoffs')).map(() => 'chain'),
  ];
}
