// Who gets which credentials.
import { gitIn, orNone } from '../src/project/git/command.ts';
import { packageFile } from '../src/support/package-files.ts';

/** Tokens, and the files by which a step sets outputs or reaches into later steps. */
const NOT_FOR_AGENTS =
  /^((GH|GITHUB)_(ENTERPRISE_)?TOKEN|GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)|ACTIONS_.*|NEURALRELAY_(TOKEN|ACTION_STATE))$/;

export function forAgents(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !NOT_FOR_AGENTS.test(name)));
}

/** As `actions/checkout` does unless it is told not to. */
export async function keepsToken(cwd: string): Promise<boolean> {
  return (await orNone(gitIn({ cwd })(['config', '--name-only', '--get-regexp', '^http\\..*extraheader$']))) !== null;
}

/** What lets `gh` and `git push` use GH_TOKEN on this server, with nothing written to disk. */
export function gitHubLogin(serverUrl: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const helper = `credential.${serverUrl}.helper`;
  const settings = [
    // An empty helper drops the others, one of which might store the token.
    [helper, ''],
    [helper, '!gh auth git-credential'],
    // The project's tests, which agents write, could have left a hook.
    ['core.hooksPath', packageFile('action', 'hooks')],
  ];
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  return {
    GH_HOST: new URL(serverUrl).hostname,
    GH_ENTERPRISE_TOKEN: env.GH_TOKEN ?? '',
    GIT_CONFIG_COUNT: String(first + settings.length),
    ...Object.fromEntries(
      settings.flatMap(([key, value], at) => [
        [`GIT_CONFIG_KEY_${first + at}`, key],
        [`GIT_CONFIG_VALUE_${first + at}`, value],
      ]),
    ),
  };
}
