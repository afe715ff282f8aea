import type { PermissionLevel, RunnerName } from '../../protocol/plan.ts';
import { RELAY_VARIABLE } from '../../runners/session/channel.ts';
import { examineClaude, examineSandbox } from './claude.ts';
import { examineCodex } from './codex.ts';
import type { Diagnosis } from './diagnosis.ts';

type Examiner = (env: NodeJS.ProcessEnv, root: string, level: PermissionLevel) => Promise<Diagnosis[]>;

const EXAMINERS: Record<RunnerName, Examiner> = {
  claude: async (env, root, level) => [...(await examineClaude(env, root)), ...examineSandbox(env, level)],
  session: async (env) => [examineSession(env)],
  codex: examineCodex,
  external: async () => [{ topic: 'external', state: 'ok', message: 'any agent or person does the work' }],
};

/** Only these, so that a pipeline needs no client but its own. */
export async function examineRunners(
  names: readonly RunnerName[],
  { env, root, level }: { env: NodeJS.ProcessEnv; root: string; level: PermissionLevel },
): Promise<Diagnosis[]> {
  return (await Promise.all([...new Set(names)].map((name) => EXAMINERS[name](env, root, level)))).flat();
}

function examineSession(env: NodeJS.ProcessEnv): Diagnosis {
  if (env[RELAY_VARIABLE]) return { topic: 'session', state: 'ok', message: 'this Claude Code can run stages' };
  const message =
    'Its stages run only from /neuralrelay in a Claude Code that has mods. From here, add --runner claude.';
  return { topic: 'session', state: 'warning', message };
}
