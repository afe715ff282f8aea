// Where a push goes. Anyone may have written the project's config, so only the user can tie a token to a server.
import { SERVER_RULE, serverUrl } from '../../config/team.ts';
import { UserError } from '../../support/errors.ts';
import { isLoopback } from './loopback.ts';

export interface Destination {
  server: string;
  token: string;
}

export interface Choices {
  /** `--server` */
  flag?: string;
  /** `team.server` */
  configured?: string;
  env: NodeJS.ProcessEnv;
}

export function chooseServer({ flag, configured, env }: Choices): string | undefined {
  return flag === undefined ? (configured ?? ownServer(env)) : readServer('--server', flag);
}

export function chooseDestination(choices: Choices): Destination {
  const server = chooseServer(choices);
  if (server === undefined) {
    throw new UserError(
      'No team server is set. Set NEURALRELAY_SERVER to its URL, and NEURALRELAY_TOKEN to your token.',
    );
  }
  const tiedTo = ownServer(choices.env) ?? (choices.flag === undefined ? undefined : server);
  if (tiedTo === undefined) {
    throw new UserError(
      `This project's config names ${server}, but a token goes only where you say. If that is your team's server, set NEURALRELAY_SERVER to it, and NEURALRELAY_TOKEN to your token for it.`,
    );
  }
  if (tiedTo !== server) {
    const namer = choices.flag === undefined ? "This project's config" : '--server';
    throw new UserError(
      `${namer} names ${server}, but NEURALRELAY_SERVER ties your token to ${tiedTo}, so nothing was sent. Set NEURALRELAY_SERVER and NEURALRELAY_TOKEN for the server that you mean, or pass --server ${tiedTo}.`,
    );
  }
  return { server, token: readToken(choices.env) };
}

export function isUnencrypted(server: string): boolean {
  const { protocol, hostname } = new URL(server);
  return protocol === 'http:' && !isLoopback(hostname);
}

function ownServer(env: NodeJS.ProcessEnv): string | undefined {
  return env.NEURALRELAY_SERVER ? readServer('NEURALRELAY_SERVER', env.NEURALRELAY_SERVER) : undefined;
}

function readServer(origin: string, written: string): string {
  const server = serverUrl(written.trim());
  if (server === undefined) throw new UserError(`${origin}: expected ${SERVER_RULE}.`);
  return server;
}

function readToken(env: NodeJS.ProcessEnv): string {
  const token = env.NEURALRELAY_TOKEN?.trim() ?? '';
  // Another service's secret, pasted by mistake, is not sent.
  if (/^nrt_[\w-]+$/.test(token)) return token;
  const fault = token === '' ? 'is not set' : 'is not a token, which begins with "nrt_"';
  throw new UserError(
    `NEURALRELAY_TOKEN ${fault}. Whoever runs the server makes one with \`neuralrelay token create NAME --scope write\`.`,
  );
}
