import type { PermissionLevel } from '../protocol/plan.ts';
import { askClaude, checkClaudeLogin, checkClaudeSandbox, findClaude } from '../runners/claude/client.ts';
import { RELAY_VARIABLE } from '../runners/session/channel.ts';
import { UserError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { type Diagnosis, problemFrom } from './diagnosis.ts';

export async function examineClaude(env: NodeJS.ProcessEnv, root: string): Promise<Diagnosis[]> {
  let client: Diagnosis;
  try {
    const { ok, stdout, stderr } = await askClaude(['--version'], env, root);
    if (!ok)
      throw new UserError(
        `${findClaude(env)} --version failed: ${oneLine(stderr || stdout, 200) || 'it said nothing.'}`,
      );
    client = { topic: 'client', state: 'ok', message: `${oneLine(stdout, 60)} at ${findClaude(env)}` };
  } catch (error) {
    const install = { shell: 'npm install -g @anthropic-ai/claude-code', why: 'install Claude Code' };
    return [problemFrom('client', error, env.NEURALRELAY_CLAUDE ? undefined : install)];
  }
  return [client, await examineLogin(env, root)];
}

async function examineLogin(env: NodeJS.ProcessEnv, root: string): Promise<Diagnosis> {
  try {
    const method = await checkClaudeLogin(env, root);
    if (method !== 'unknown')
      return { topic: 'login', state: 'ok', message: `${method}; only a run shows whether the service accepts it` };
    const remedy = { shell: 'claude update', why: 'get a client that can say' };
    return { topic: 'login', state: 'warning', message: 'The client did not say whether it is logged in.', remedy };
  } catch (error) {
    const problem = problemFrom('login', error, { shell: 'claude auth login', why: 'log in' });
    const message = 'A separate Claude Code would have none, so stages will run as subagents of this session.';
    return env[RELAY_VARIABLE] ? { topic: 'login', state: 'ok', message } : problem;
  }
}

export function examineSandbox(env: NodeJS.ProcessEnv, level: PermissionLevel): Diagnosis[] {
  if (level !== 'sandbox') return [];
  try {
    checkClaudeSandbox(env, process.platform);
    return [{ topic: 'sandbox', state: 'ok', message: 'the programs that it needs are installed' }];
  } catch (error) {
    return [problemFrom('sandbox', error)];
  }
}
