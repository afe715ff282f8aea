import type { PermissionLevel } from '../protocol/plan.ts';
import { askCodex, checkCodexLogin, checkCodexSandbox, defaultModel } from '../runners/codex/check.ts';
import type { AppServer } from '../runners/codex/server.ts';
import { type Diagnosis, problemFrom, tried } from './diagnosis.ts';

export async function examineCodex(env: NodeJS.ProcessEnv, root: string, level: PermissionLevel): Promise<Diagnosis[]> {
  try {
    return await askCodex(env, root, async (server, client) => [
      await tried(
        'codex',
        async () => `${client}; its default model is ${(await defaultModel(server)) ?? 'not known'}`,
      ),
      await examineLogin(server),
      ...(level === 'shell' ? [] : [await examineSandbox(server, level)]),
    ]);
  } catch (error) {
    const install = { shell: 'npm install -g @openai/codex', why: 'install Codex' };
    return [problemFrom('codex', error, env.NEURALRELAY_CODEX ? undefined : install)];
  }
}

function examineLogin(server: AppServer): Promise<Diagnosis> {
  const look = async (): Promise<string> =>
    `${await checkCodexLogin(server)}; only a run shows whether the service accepts it`;
  return tried('codex login', look, { shell: 'codex login', why: 'log in' });
}

function examineSandbox(server: AppServer, level: PermissionLevel): Promise<Diagnosis> {
  return tried('codex sandbox', () => checkCodexSandbox(server, level).then(() => 'it ran a command'));
}
