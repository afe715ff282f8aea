import { canFence } from '../processes/fencing.ts';
import { canListProcesses } from '../processes/identity.ts';
import type { PermissionLevel, Plan, RunnerName } from '../protocol/plan.ts';
import { checkClaudeSandbox, findClaude } from '../runners/claude/client.ts';
import { checkFitness } from '../runners/claude/fitness.ts';
import { claudeLogin, paidBy } from '../runners/claude/login.ts';
import {
  askCodex,
  checkCodexLogin,
  checkCodexSandbox,
  checkRequirements,
  defaultModel,
} from '../runners/codex/check.ts';
import { RELAY_VARIABLE } from '../runners/session/channel.ts';
import { sessionRunner } from '../runners/session/runner.ts';
import { oneLine } from '../support/text.ts';
import { type Diagnosis, ok, problemFrom, tried, warning } from './diagnosis.ts';

interface Subject {
  env: NodeJS.ProcessEnv;
  root: string;
  level: PermissionLevel;
  /** Absent where the config has problems. */
  plan?: Plan;
}

const INSTALL_CLAUDE = { command: 'npm install -g @anthropic-ai/claude-code', why: 'install Claude Code' };
const INSTALL_CODEX = { command: 'npm install -g @openai/codex', why: 'install Codex' };
const NO_FENCE =
  'Nothing here can stop a script from writing outside the project. On Linux, install the package bubblewrap. Most containers do not let it run.';
const NO_LISTING =
  'Processes cannot be listed here, as in a sandbox on macOS. What a check or agent starts is ended only while it stays in its process group (on Windows, not at all).';
const IN_SESSION = 'A separate Claude Code would have none, so stages will run as subagents of this session.';
const UNPROVEN = 'only a run shows whether the service accepts it';

const EXAMINERS: Record<RunnerName, (subject: Subject) => Promise<Diagnosis[]>> = {
  claude: examineClaude,
  session: examineSession,
  codex: examineCodex,
  external: async () => [ok('external', 'any agent or person does the work')],
};

/** Only these, so that a pipeline needs no client but its own. */
export async function examineRunners(names: readonly RunnerName[], subject: Subject): Promise<Diagnosis[]> {
  const examined = await Promise.all([...new Set(names)].map((name) => EXAMINERS[name](subject)));
  // Codex has a sandbox of its own.
  const needsFence = subject.level === 'checks' && names.some((name) => name === 'claude' || name === 'session');
  return [
    ...examined.flat(),
    ...(needsFence && !canFence(subject.env) ? [warning('fence', NO_FENCE)] : []),
    ...(canListProcesses() ? [] : [warning('processes', NO_LISTING)]),
  ];
}

async function examineClaude({ env, root, level }: Subject): Promise<Diagnosis[]> {
  const sandbox = level === 'sandbox' ? [await tried('sandbox', () => checkClaudeSandbox(env))] : [];
  try {
    const login = await claudeLogin(env, root);
    const payer = (): string => (!login.payer && env[RELAY_VARIABLE] ? IN_SESSION : `${paidBy(login)}; ${UNPROVEN}`);
    return [
      ok('client', `Claude Code ${oneLine(login.profile.version, 30)} at ${findClaude(env)}`),
      await tried('login', payer, { command: 'claude auth login', why: 'log in' }),
      await tried('client settings', () => checkFitness(login.profile, level)),
      ...sandbox,
    ];
  } catch (error) {
    return [problemFrom('client', error, env.NEURALRELAY_CLAUDE ? undefined : INSTALL_CLAUDE), ...sandbox];
  }
}

async function examineCodex({ env, root, level }: Subject): Promise<Diagnosis[]> {
  try {
    return await askCodex(env, root, async (server, client, isUntried) => {
      const model = (await defaultModel(server).catch(() => undefined)) ?? 'not known';
      const login = async (): Promise<string> => `${await checkCodexLogin(server)}; ${UNPROVEN}`;
      return [
        (isUntried ? warning : ok)('codex', `${client}; its default model is ${model}`),
        await tried('codex login', login, { command: 'codex login', why: 'log in' }),
        await tried('codex settings', () => checkRequirements(server, level)),
        ...(level === 'shell' ? [] : [await tried('codex sandbox', () => checkCodexSandbox(server))]),
      ];
    });
  } catch (error) {
    return [problemFrom('codex', error, env.NEURALRELAY_CODEX ? undefined : INSTALL_CODEX)];
  }
}

async function examineSession({ env, plan }: Subject): Promise<Diagnosis[]> {
  if (env[RELAY_VARIABLE]) return plan ? [await tried('session', () => sessionRunner(env).check(plan))] : [];
  const message = 'Its stages run only from a Claude Code that has mods on. Run /neuralrelay doctor there to check it.';
  return [warning('session', message)];
}
