import type { PermissionLevel, Plan, RunnerName } from '../protocol/plan.ts';
import { RELAY_VARIABLE } from '../runners/session/channel.ts';
import { sessionRunner } from '../runners/session/runner.ts';
import { examineClaude, examineSandbox } from './claude.ts';
import { examineCodex } from './codex.ts';
import { type Diagnosis, tried } from './diagnosis.ts';

interface Subject {
  env: NodeJS.ProcessEnv;
  root: string;
  level: PermissionLevel;
  /** Absent where the config has problems. */
  plan?: Plan;
}

const EXAMINERS: Record<RunnerName, (subject: Subject) => Promise<Diagnosis[]>> = {
  claude: async ({ env, root, level }) => [...(await examineClaude(env, root)), ...examineSandbox(env, level)],
  session: examineSession,
  codex: ({ env, root, level }) => examineCodex(env, root, level),
  external: async () => [{ topic: 'external', state: 'ok', message: 'any agent or person does the work' }],
};

/** Only these, so that a pipeline needs no client but its own. */
export async function examineRunners(names: readonly RunnerName[], subject: Subject): Promise<Diagnosis[]> {
  return (await Promise.all([...new Set(names)].map((name) => EXAMINERS[name](subject)))).flat();
}

async function examineSession({ env, plan }: Subject): Promise<Diagnosis[]> {
  if (env[RELAY_VARIABLE]) return plan ? [await tried('session', () => sessionRunner(env).check(plan))] : [];
  const message = 'Its stages run only from a Claude Code that has mods on. Run /neuralrelay doctor there to check it.';
  return [{ topic: 'session', state: 'warning', message }];
}
