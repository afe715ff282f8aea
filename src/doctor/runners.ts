import { canFence } from '../processes/fencing.ts';
import type { PermissionLevel, Plan, RunnerName } from '../protocol/plan.ts';
import { askClaude, checkClaudeSandbox, findClaude } from '../runners/claude/client.ts';
import { checkFitness } from '../runners/claude/fitness.ts';
import { claudeLogin, paidBy } from '../runners/claude/login.ts';
import { askCodex, checkCodexLogin, checkCodexSandbox, defaultModel } from '../runners/codex/check.ts';
import { RELAY_VARIABLE } from '../runners/session/channel.ts';
import { sessionRunner } from '../runners/session/runner.ts';
import { UserError } from '../support/errors.ts';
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
  'Nothing here can stop a script from writing outside the project. On Linux that takes bubblewrap, and leave to use it.';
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
  return [...examined.flat(), ...(needsFence && !canFence(subject.env) ? [warning('fence', NO_FENCE)] : [])];
}

async function examineClaude(subject: Subject): Promise<Diagnosis[]> {
  const { env, root, level } = subject;
  const client = await tried(
    'client',
    () => claudeVersion(subject),
    env.NEURALRELAY_CLAUDE ? undefined : INSTALL_CLAUDE,
  );
  const sandbox = async (): Promise<string> => {
    checkClaudeSandbox(env, process.platform);
    return 'the programs that it needs are installed';
  };
  const bounds = (): Promise<string> =>
    checkFitness(env, root, level).then(() => 'its version and settings let a stage be kept in bounds');
  return [
    client,
    ...(client.state === 'ok'
      ? await Promise.all([examineClaudeLogin(subject), tried('client settings', bounds)])
      : []),
    ...(level === 'sandbox' ? [await tried('sandbox', sandbox)] : []),
  ];
}

async function claudeVersion({ env, root }: Subject): Promise<string> {
  const answer = await askClaude(['--version'], env, root);
  if (answer.ok) return `${oneLine(answer.stdout, 60)} at ${findClaude(env)}`;
  const said = oneLine(answer.stderr || answer.stdout, 200) || 'it said nothing.';
  throw new UserError(`${findClaude(env)} --version failed: ${said}`);
}

async function examineClaudeLogin({ env, root }: Subject): Promise<Diagnosis> {
  try {
    return ok('login', `${paidBy(await claudeLogin(env, root))}; ${UNPROVEN}`);
  } catch (error) {
    const problem = problemFrom('login', error, { command: 'claude auth login', why: 'log in' });
    const message = 'A separate Claude Code would have none, so stages will run as subagents of this session.';
    return env[RELAY_VARIABLE] ? ok('login', message) : problem;
  }
}

async function examineCodex({ env, root, level }: Subject): Promise<Diagnosis[]> {
  try {
    return await askCodex(env, root, async (server, client, isUntried) => {
      const model = async (): Promise<string> =>
        `${client}; its default model is ${(await defaultModel(server)) ?? 'not known'}`;
      const login = async (): Promise<string> => `${await checkCodexLogin(server)}; ${UNPROVEN}`;
      const sandbox = (): Promise<string> => checkCodexSandbox(server, level).then(() => 'it ran a command');
      const found = await tried('codex', model);
      return [
        isUntried && found.state === 'ok' ? warning('codex', found.message) : found,
        await tried('codex login', login, { command: 'codex login', why: 'log in' }),
        ...(level === 'shell' ? [] : [await tried('codex sandbox', sandbox)]),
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
