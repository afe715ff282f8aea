// Questions for the user's Codex that cost nothing.
import type { PermissionLevel } from '../../protocol/plan.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { AppServer, RefusedCall } from './server.ts';

/** The ends of what has been tried. Its protocol is still changing, so another may ignore what keeps a stage in bounds. */
const OLDEST = '0.172';
const NEWEST = '0.177';
const PAYERS: Record<string, string> = { chatgpt: 'your ChatGPT subscription', apiKey: 'an API key' };
const QUESTIONS_TIMEOUT_MS = 60_000;

/** Starts Codex, sees that it is new enough, and lends it to `ask`. */
export async function askCodex<Answer>(
  env: NodeJS.ProcessEnv,
  cwd: string,
  ask: (server: AppServer, client: string, isUntried: boolean) => Promise<Answer>,
): Promise<Answer> {
  const server = new AppServer(env, cwd);
  const timer = setTimeout(() => void server.close(), QUESTIONS_TIMEOUT_MS);
  try {
    const version = await server.greet().catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(
        `${server.command} app-server did not answer (${error.message}). Codex ${OLDEST} or later is needed.`,
      );
    });
    if (version === undefined || version.localeCompare(OLDEST, 'en', { numeric: true }) < 0) {
      throw new UserError(
        `${server.command} is Codex ${version ?? 'of no known version'}, and ${OLDEST} or later is needed. Run \`codex update\`.`,
      );
    }
    const isUntried = version.localeCompare(`${NEWEST}.999`, 'en', { numeric: true }) > 0;
    const caution = isUntried ? ` (untried: NeuralRelay knows up to ${NEWEST})` : '';
    return await ask(server, `Codex ${version}${caution} at ${server.command}`, isUntried);
  } finally {
    clearTimeout(timer);
    await server.close();
  }
}

/** Returns who pays for Codex. It alone ever sees the credentials. */
export async function checkCodexLogin(server: AppServer): Promise<string> {
  const { account, requiresOpenaiAuth } = await server.call<{
    account: { type: string } | null;
    requiresOpenaiAuth: boolean;
  }>('account/read', {});
  if (!requiresOpenaiAuth) return 'paid through a provider from its config';
  if (account) return `paid by ${PAYERS[account.type] ?? account.type}`;
  throw new UserError('Codex is not logged in. Run `codex login`, or pipe a key to `codex login --with-api-key`.');
}

/** Runs a command in the sandbox. Where that cannot work, a stage would pay to watch its every command fail. */
export async function checkCodexSandbox(server: AppServer, level: PermissionLevel): Promise<void> {
  if (level === 'shell') return;
  const trial = { command: [process.execPath, '--version'], sandboxPolicy: { type: 'readOnly' } };
  const { exitCode, stderr } = await server
    .call<{ exitCode: number; stderr: string }>('command/exec', trial)
    .catch((error: unknown) => {
      if (error instanceof RefusedCall) return { exitCode: 1, stderr: error.message };
      throw error;
    });
  if (exitCode === 0) return;
  throw new UserError(
    `Codex's sandbox does not work on this machine (${oneLine(stderr, 200) || `exit code ${exitCode}`}). See \`codex doctor\`, or choose \`permissions: shell\`, which uses none.`,
  );
}

/** The model of a stage that names none. */
export async function defaultModel(server: AppServer): Promise<string | undefined> {
  const { model } = await server.userConfig();
  if (model) return model;
  const { data } = await server.call<{ data: { id: string; isDefault: boolean }[] }>('model/list', {});
  return data.find(({ isDefault }) => isDefault)?.id;
}
