// NeuralRelay's default pipeline, with agents who each do their work and submit it in one response.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_HANDOFF_DIR } from '../../src/config/project-root.ts';
import { HONEST, PROJECT, TASK } from '../../test/support/calculator.ts';
import { type Files, repositoryWith } from '../../test/support/project.ts';
import { CLI, openTheatre, sealedEnv, type Theatre } from '../../test/support/sealed.ts';
import type { Command } from './timed.ts';

export const NO_CHECKS: Files = { 'neuralrelay.yaml': 'checks: none\n' };

/** One home for every run, because Claude Code's first start in a new one is slower than the rest. */
const home = sealedEnv();

export async function inProject<T>(root: string, work: (theatre: Theatre) => Promise<T>): Promise<T> {
  const theatre = await openTheatre(root, HONEST);
  try {
    return await work({ ...theatre, env: { ...home, ...theatre.api.env } });
  } finally {
    await theatre.api.close();
  }
}

/** In a new project, no result of an earlier run can be reused. */
export function inNewProject<T>(files: Files, work: (theatre: Theatre) => Promise<T>): Promise<T> {
  return inProject(repositoryWith({ ...PROJECT, ...files }), work);
}

export function relay({ root, env }: Theatre, ...args: string[]): Command {
  return { program: process.execPath, args: [CLI, ...args], cwd: root, env };
}

export function start(theatre: Theatre): Command {
  return relay(theatre, 'start', TASK);
}

export function latestChain(root: string): string {
  const chains = join(root, DEFAULT_HANDOFF_DIR);
  return join(chains, readdirSync(chains).toSorted().at(-1) ?? '');
}
