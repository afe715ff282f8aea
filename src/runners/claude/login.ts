// Who pays for a stage. Claude Code alone ever uses the credentials.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { orUndefined, UserError } from '../../support/errors.ts';
import { fieldsOf, listOf } from '../../support/loose.ts';
import { oneLine } from '../../support/text.ts';
import { messageIn } from '../client.ts';
import { askClaude } from './client.ts';

/** What `claude auth status` prints. */
interface Status {
  loggedIn?: boolean;
  authMethod?: string;
  apiKeySource?: string;
  apiProvider?: string;
}

interface Login {
  /** For the user. Undefined where there is no login. */
  payer: string | undefined;
  /** The environment that gives a client this login. */
  env: NodeJS.ProcessEnv;
}

const KEY = 'ANTHROPIC_API_KEY';
const SUBSCRIPTION = 'your Claude subscription';

/** `claude -p` takes an exported key without asking, where the interactive client keeps to the subscription. */
export async function claudeLogin(env: NodeJS.ProcessEnv, cwd: string): Promise<Login> {
  if (hasUnwantedKey(env)) {
    const without = { ...env, [KEY]: undefined };
    const status = await statusWith(without, cwd);
    if (isSubscription(status, without))
      return { payer: `${payerOf(status, without)}, since ${KEY} is not approved in Claude Code`, env: without };
    if (status.loggedIn === false) return { payer: payerOf({ apiKeySource: KEY }, env), env };
  }
  const status = await statusWith(env, cwd);
  return { payer: status.loggedIn === false ? undefined : payerOf(status, env), env };
}

/** Whether a key is exported that a subscription would come before. */
export function hasUnwantedKey(env: NodeJS.ProcessEnv): boolean {
  const key = env[KEY]?.trim();
  if (!key) return false;
  const file = join(env.CLAUDE_CONFIG_DIR || env.HOME || homedir(), '.claude.json');
  const answers = fieldsOf(orUndefined(() => JSON.parse(readFileSync(file, 'utf8')).customApiKeyResponses));
  const isIn = (list: unknown): boolean => listOf(list).includes(key.slice(-20));
  // Unanswered, the client asks and recommends no. But a gateway is not handed the subscription's token unasked.
  return !isIn(answers.approved) && (isIn(answers.rejected) || !env.ANTHROPIC_BASE_URL);
}

/** The line on who pays. Throws where there is no login. */
export function paidBy({ payer, env }: Login): string {
  if (payer !== undefined) return `Paid by ${payer}`;
  const nested =
    env.CLAUDECODE || env.CLAUDE_PLUGIN_ROOT
      ? ' If this session uses CLAUDE_CODE_OAUTH_TOKEN, Claude Code keeps that from the programs it starts: log in, use --runner session, or start the run from a shell.'
      : '';
  throw new UserError(`Claude Code is not logged in. Run \`claude auth login\`, or set ${KEY}.${nested}`);
}

/** False too where the client cannot be asked, which the runner's own check reports. */
export async function lacksLogin(env: NodeJS.ProcessEnv, cwd: string): Promise<boolean> {
  return (await statusWith(env, cwd).catch(() => undefined))?.loggedIn === false;
}

async function statusWith(env: NodeJS.ProcessEnv, cwd: string): Promise<Status> {
  return messageIn((await askClaude(['auth', 'status'], env, cwd)).stdout.trim()) ?? {};
}

function isSubscription({ authMethod, apiKeySource }: Status, env: NodeJS.ProcessEnv): boolean {
  // The client calls a gateway's bearer token by the same name as that of `claude setup-token`.
  if (authMethod === 'oauth_token') return Boolean(env.CLAUDE_CODE_OAUTH_TOKEN) && !env.ANTHROPIC_AUTH_TOKEN;
  return authMethod === 'claude.ai' && apiKeySource === undefined;
}

function payerOf(status: Status, env: NodeJS.ProcessEnv): string {
  const { apiProvider = 'firstParty', apiKeySource, authMethod } = status;
  if (apiProvider === 'gateway') return "your company's gateway";
  if (apiProvider !== 'firstParty') return `your cloud provider (${oneLine(apiProvider, 30)})`;
  // Only the host, since a URL may hold a password.
  const host = orUndefined(() => new URL(env.ANTHROPIC_BASE_URL ?? '').host);
  const through = host && host !== 'api.anthropic.com' ? `, through the gateway at ${host}` : '';
  if (isSubscription(status, env)) return SUBSCRIPTION + through;
  if (authMethod === 'oauth_token') return `the account of a bearer token${through}`;
  return (apiKeySource ? `an API key (${oneLine(apiKeySource, 30)})` : "Claude Code's own login") + through;
}
