// Who pays for a stage. Claude Code alone ever uses the credentials.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { orUndefined, UserError } from '../../support/errors.ts';
import { fieldsOf, listOf, textOf } from '../../support/loose.ts';
import { oneLine } from '../../support/text.ts';
import { profileOf } from './control.ts';
import type { Profile } from './fitness.ts';

export interface Login {
  /** For the user. Null where there is no login. */
  payer: string | null;
  /** The environment that gives a client this login. */
  env: NodeJS.ProcessEnv;
  /** A company's settings may come with the login. */
  profile: Profile;
}

const KEY = 'ANTHROPIC_API_KEY';

/** `claude -p` takes an exported key without asking, where the interactive client keeps to the subscription. */
export async function claudeLogin(env: NodeJS.ProcessEnv, cwd: string): Promise<Login> {
  if (hasUnwantedKey(env)) {
    const without = { ...env, [KEY]: undefined };
    const profile = await profileOf(without, cwd);
    if (isSubscription(profile) && hasUnwantedKey(inEffect(env, profile)))
      return { payer: `${payerOf(profile, env)}, since ${KEY} is not approved in Claude Code`, env: without, profile };
  }
  const profile = await profileOf(env, cwd);
  return { payer: payerOf(profile, env), env, profile };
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
  if (payer !== null) return `Paid by ${payer}`;
  const nested =
    env.CLAUDECODE || env.CLAUDE_PLUGIN_ROOT
      ? ' If this session uses CLAUDE_CODE_OAUTH_TOKEN, Claude Code keeps that from the programs it starts: log in, use --runner session, or start the run from a shell.'
      : '';
  throw new UserError(`Claude Code is not logged in. Run \`claude auth login\`, or set ${KEY}.${nested}`);
}

/** False too where the client cannot be asked, which the runner's own check reports. */
export async function lacksLogin(env: NodeJS.ProcessEnv, cwd: string): Promise<boolean> {
  // An exported key is a login, wanted or not.
  return !env[KEY] && (await claudeLogin(env, cwd).catch(() => undefined))?.payer === null;
}

/** The `env` of the client's settings comes before its environment. */
function inEffect(env: NodeJS.ProcessEnv, { settings }: Profile): NodeJS.ProcessEnv {
  const set = Object.entries(fieldsOf(fieldsOf(settings.effective).env));
  return { ...env, ...Object.fromEntries(set.map(([name, value]) => [name, textOf(value)])) };
}

function isSubscription({ account: { subscriptionType, tokenSource, apiKeySource } }: Profile): boolean {
  return !apiKeySource && (Boolean(subscriptionType) || textOf(tokenSource).startsWith('CLAUDE_CODE_OAUTH_TOKEN'));
}

function payerOf(profile: Profile, env: NodeJS.ProcessEnv): string | null {
  const named = (field: string): string => oneLine(textOf(profile.account[field]), 30);
  const [provider, key, token] = [named('apiProvider'), named('apiKeySource'), named('tokenSource')];
  if (provider === 'gateway') return "your company's gateway";
  const isCloud = provider !== '' && provider !== 'firstParty';
  const url = inEffect(env, profile)[`ANTHROPIC_${isCloud ? `${provider.toUpperCase()}_` : ''}BASE_URL`];
  // Only the host, since a URL may hold a password.
  const host = orUndefined(() => new URL(url ?? '').host);
  const through = host && host !== 'api.anthropic.com' ? `, through the gateway at ${host}` : '';
  if (isCloud) return `your cloud provider (${provider})${through}`;
  if (isSubscription(profile)) return `your Claude subscription${through}`;
  if (token === 'ANTHROPIC_AUTH_TOKEN') return `the account of a bearer token${through}`;
  if (key) return `an API key (${key})${through}`;
  return token === 'none' ? null : `Claude Code's own login${through}`;
}
