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
