import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { startRequest } from '../../src/cli/start-request.ts';
import { targetForNewRun, targetForRun } from '../../src/github/target.ts';
import { HONEST, PROJECT, TASK } from '../support/calculator.ts';
import { branchesOf, commitOn, type GitHubStandIn, HOST, type Hosted } from '../support/github.ts';
import { git, repositoryWith, writeFiles } from '../support/project.ts';
import { NO_CHECKS, pipeline } from '../support/runs.ts';
import { launchCli, openTheatre } from '../support/sealed.ts';
import { lacks } from '../support/tools.ts';
import { runAfter } from '../views/runs.ts';
import { openGitHub } from './stand-in.ts';

describe.skipIf(lacks('gh'))('where a pull request would go', () => {
  let github: GitHubStandIn;
  let root: string;
  let hosted: Hosted;
  const store = () => ({ root, handoffDir: '.neuralrelay/handoffs' });
  const target = (worktree = {}) => targetForNewRun(store(), worktree);

  beforeEach(async () => {
    github = await openGitHub();
    root = repositoryWith({ 'a.txt': 'a' });
    hosted = github.host(root);
  });

  it('is the default branch from a local one, which is found out with no push', async () => {
    git(root, 'switch', '--quiet', '--create', 'scratch');
    writeFiles(root, { 'a.txt': 'uncommitted' });
    const repository = { host: HOST, owner: 'acme', name: 'calculator' };
    expect(await target()).toEqual({ repository, base: 'main', remote: 'origin', remoteOwner: 'acme' });
    expect(branchesOf(hosted)).toEqual(['main']);
  });

  it('is the current branch, once its commits are on GitHub', async () => {
    git(root, 'switch', '--quiet', '--create', 'release/#2{x}');
    git(root, 'commit', '--quiet', '--allow-empty', '--message=Mine');
    await expect(target()).rejects.toThrow(/which main of acme\/calculator does not have/);
    git(root, 'push', '--quiet', 'origin', 'HEAD:elsewhere');
    await expect(target()).rejects.toThrow(/would publish your own commits too\. Push them first/);
    git(root, 'push', '--quiet', 'origin', 'HEAD');
    expect((await target()).base).toBe('release/#2{x}');
  });

  it('is the branch that --base names, whose latest commit is fetched with no ref moved', async () => {
    github.serveFetches(root, hosted);
    const theirs = commitOn(hosted, 'refs/heads/release/1.x', { 'a.txt': 'released' });
    git(hosted.bare, 'tag', 'v1', theirs);
    const refs = git(root, 'for-each-ref');
    const request = await startRequest(
      { command: 'quick', words: ['Fix it'], cwd: root },
      { pr: true, base: 'release/1.x' },
    );
    expect(request).toMatchObject({ worktree: { commit: theirs }, pullRequest: { base: 'release/1.x' } });
    expect([git(root, 'show', `${theirs}:a.txt`), git(root, 'for-each-ref')]).toEqual(['released', refs]);
    expect(existsSync(join(root, '.git', 'FETCH_HEAD'))).toBe(false);
  });

  it("is that branch for a batch's tasks too, which start from it", async () => {
    github.serveFetches(root, hosted);
    const theirs = commitOn(hosted, 'refs/heads/develop', PROJECT);
    writeFiles(root, { 'neuralrelay.yaml': NO_CHECKS + pipeline('implementation'), 'tasks.yaml': `- task: ${TASK}\n` });
    const { api, env } = await openTheatre('.', HONEST);
    const args = ['batch', 'tasks.yaml', '--pr', '--base', 'develop'];
    const finished = await launchCli(args, { cwd: root, env: { ...env, ...github.env } }).finished;
    await api.close();
    expect([finished, hosted.pulls]).toMatchObject([{ code: 0 }, [{ base: 'develop' }]]);
    expect(git(hosted.bare, 'rev-parse', `${hosted.pulls[0]?.head.replace('acme:', '')}^`).trim()).toBe(theirs);
  });

  it.each([
    [{ pr: true, base: 'origin/main' }, /has no branch "origin\/main"\. Give its name on GitHub/],
    [{ pr: true, base: '' }, /has no branch ""/],
    [{ base: 'main' }, /Add --pr/],
  ])('is refused with %j', async (flags, why) => {
    await expect(startRequest({ command: 'quick', words: ['Fix it'], cwd: root }, flags)).rejects.toThrow(why);
  });

  it('is upstream, by way of origin, in a fork', async () => {
    git(root, 'remote', 'rename', 'origin', 'upstream');
    github.host(root, { owner: 'me', source: hosted });
    expect(await target()).toMatchObject({ repository: { owner: 'acme' }, remote: 'origin', remoteOwner: 'me' });
  });

  it('is never by way of a repository that is no fork', async () => {
    git(root, 'remote', 'rename', 'origin', 'upstream');
    github.host(root, { owner: 'other' });
    expect((await target()).remote).toBe('upstream');
  });

  it('is refused with uncommitted work', async () => {
    writeFiles(root, { 'a.txt': 'private' });
    await expect(target({ includeUncommitted: true })).rejects.toThrow(/1 uncommitted file of yours/);
  });

  it('is refused where git cannot push', async () => {
    git(root, 'config', 'remote.origin.receivepack', 'echo "Permission denied" >&2; false');
    await expect(target()).rejects.toThrow(/cannot push to the remote origin: Permission denied/);
  });

  // As OpenSSH 9.2 words it with no terminal: for a locked key with no agent, and for a host that it has not met.
  it.each([
    ['git@github.localhost: Permission denied (publickey).', /passphrase.*`ssh-add`/],
    ['Host key verification failed.', /Run `git fetch` yourself/],
  ])('is refused with advice for SSH after "%s"', async (said, advice) => {
    git(root, 'config', 'remote.origin.receivepack', `echo "${said}" >&2; false`);
    const message = await target().then(JSON.stringify, String);
    expect(message).toMatch(advice);
    expect(message).not.toMatch(/setup-git|fork/);
  });

  it("is refused where a ruleset wants the run's branch signed, unless the user may bypass it", async () => {
    hosted.signing = { branches: /^neuralrelay\//, bypass: 'never' };
    await expect(target()).rejects.toThrow(/wants signed commits on new branches/);
    hosted.signing.bypass = 'always';
    expect((await target()).base).toBe('main');
  });

  it('comes with a warning where only the base takes signed commits', async () => {
    const written = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    await target();
    hosted.signing = { branches: /^main$/, bypass: 'never' };
    await target();
    expect(written.mock.calls).toEqual([[expect.stringContaining('main takes only signed commits')]]);
    written.mockRestore();
  });

  it('is refused for an archived repository', async () => {
    hosted.archived = true;
    await expect(target()).rejects.toThrow(/is archived/);
  });

  it('is refused for a run that has no branch', async () => {
    await expect(targetForRun(store(), runAfter())).rejects.toThrow(/has no branch to push/);
  });
});
