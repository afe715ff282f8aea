import { onTestFinished, vi } from 'vitest';
import { GitHubStandIn, useEnvironment } from '../support/github.ts';

/** A stand-in for GitHub, to which this process's environment leads until the test has ended. */
export async function openGitHub(): Promise<GitHubStandIn> {
  const github = await new GitHubStandIn().open();
  useEnvironment(vi.stubEnv, github.env);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    github.close();
  });
  return github;
}

/** From now on, a ruleset wants signed commits on these branches. `bypass` is as GitHub says it of this login. */
export function requireSigning(github: GitHubStandIn, branches: RegExp, bypass: string): void {
  const usual = github['rest'].bind(github);
  github['rest'] = (line, url, sent) => {
    const [, branch] = line.split('/rules/branches/');
    const types = branch && branches.test(branch) ? ['deletion', 'required_signatures'] : ['deletion'];
    if (branch) return [200, types.map((type) => ({ type, ruleset_id: 7 }))];
    return line.endsWith('/rulesets/7') ? [200, { current_user_can_bypass: bypass }] : usual(line, url, sent);
  };
}
