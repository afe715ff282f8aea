// `both X` runs X on the base too. The reader of command lines takes it for X, so every rule holds for it as for X.
import { delimiter } from 'node:path';
import { platform } from '../processes/platforms/current.ts';
import type { RunnerName } from '../protocol/plan.ts';
import { toolName } from '../protocol/roles.ts';
import type { AgentRequest, Policy } from './runner.ts';

/** No engine is running while a stage is handed out. */
export function hasBoth({ writes, tools }: Policy, runner: RunnerName): boolean {
  return writes && tools.map(toolName).includes('Bash') && runner !== 'external' && platform.isPosix;
}

export function withPrograms(env: NodeJS.ProcessEnv, { programs }: AgentRequest): NodeJS.ProcessEnv {
  return programs ? { ...env, PATH: [programs, env.PATH || []].flat().join(delimiter) } : env;
}
