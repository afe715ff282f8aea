// Questions for the user's Codex that cost nothing.
import type { PermissionLevel } from '../../protocol/plan.ts';
import { errorMessage, UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { isOlder } from '../client.ts';
import { profileFor } from './invocation.ts';
import type { Requirements } from './messages.ts';
import { AppServer } from './server.ts';

/** The ends of what has been tried. Its protocol is still changing, so another may ignore what keeps a stage in bounds. */
const OLDEST = '0.172';
const NEWEST = '0.177';
const PAYERS: Record<string, string> = { chatgpt: 'your ChatGPT subscription', apiKey: 'an API key' };

/** Starts Codex, sees that it is new enough, and lends it to `ask`. */
export async function askCodex<Answer>(
  env: NodeJS.ProcessEnv,
  cwd: string,
  ask: (server: AppServer, client: string, isUntried: boolean) => Promise<Answer>,
): Promise<Answer> {
  const server = new AppServer(env, cwd);
  const { command } = server.launch;
  const needed = `Codex ${OLDEST} or later is needed. Run \`codex update\`.`;
  return server.onlyAsk(async () => {
    const version = await server.greet().catch((error: unknown) => {
      throw new UserError(`Codex's app server did not answer (${errorMessage(error)}). ${needed}`);
    });
    if (!version || isOlder(version, OLDEST))
      throw new UserError(`${command} is Codex ${version ?? 'of no known version'}, and ${needed}`);
    const isUntried = isOlder(`${NEWEST}.999`, version);
    const caution = isUntried ? ` (untried: NeuralRelay knows up to ${NEWEST})` : '';
    return ask(server, `Codex ${version}${caution} at ${command}`, isUntried);
  });
}

/** Returns who pays for Codex. It alone ever sees the credentials. */
export async function checkCodexLogin(server: AppServer): Promise<string> {
  const { account, requiresOpenaiAuth } = await server.call<{
    account: { type: string } | null;
    requiresOpenaiAuth: boolean;
  }>('account/read', {});
  if (!requiresOpenaiAuth) return "Paid through a provider from Codex's config";
  if (account) return `Paid by ${PAYERS[account.type] ?? account.type}`;
  throw new UserError('Codex is not logged in. Run `codex login`, or pipe a key to `codex login --with-api-key`.');
}

/** Refuses where an organization's requirements.toml rules out what a stage needs. */
export async function checkRequirements(server: AppServer, level: PermissionLevel): Promise<string> {
  const { requirements } = await server.call<{ requirements: Requirements | null }>('configRequirements/read', {});
  const { allowManagedHooksOnly, featureRequirements, allowedSandboxModes, allowedPermissionProfiles } =
    requirements ?? {};
  // Under `sandbox`, a stage that only reads needs no more than is always allowed.
  const mode = { shell: 'danger-full-access', checks: 'workspace-write', sandbox: 'read-only' }[level];
  const obstacles = {
    allow_managed_hooks_only: allowManagedHooksOnly,
    'features.hooks': featureRequirements?.hooks === false,
    allowed_sandbox_modes: allowedSandboxModes && !allowedSandboxModes.includes(mode),
    allowed_permission_profiles: allowedPermissionProfiles && !allowedPermissionProfiles[profileFor(level)],
  };
  const [setting] = Object.entries(obstacles).find(([, isInTheWay]) => isInTheWay) ?? [];
  if (setting === undefined) return 'they let a stage be kept in bounds';
  throw new UserError(
    `Codex's managed requirements set ${setting}, so no stage can run under \`permissions: ${level}\`. Ask whoever manages them, or use another runner.`,
  );
}

/** Runs a command in the sandbox. Where that cannot work, a stage would pay to watch its every command fail. */
export async function checkCodexSandbox(server: AppServer): Promise<string> {
  const trial = { command: [process.execPath, '--version'], sandboxPolicy: { type: 'readOnly' } };
  const { exitCode, stderr } = await server
    .call<{ exitCode: number; stderr: string }>('command/exec', trial)
    .catch((error: unknown) => ({ exitCode: 1, stderr: errorMessage(error) }));
  if (exitCode === 0) return 'it ran a command';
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
