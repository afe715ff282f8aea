import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { gitHubLogin } from '../../action/environments.ts';
import { HONEST, PROJECT } from '../support/calculator.ts';
import type { Cast } from '../support/cast.ts';
import { branchesOf, GitHubStandIn, HOST, type Hosted, TOKEN } from '../support/github.ts';
import { git, repositoryWith, scratchFolder, writeFiles } from '../support/project.ts';
import { pipeline } from '../support/runs.ts';
import { openTheatre, sealedEnv } from '../support/sealed.ts';
import { lacks } from '../support/tools.ts';
import { runAction } from './job.ts';

const SECRET = 'dummy-deploy-secret';

describe.skipIf(lacks('gh', 'bash'))("the action's steps", () => {
  let github: GitHubStandIn;
  let hosted: Hosted;
  let root: string;
  /** Where the project's check writes its environment, which is also the agents'. */
  let seen: string;

  async function job(inputs: Record<string, string>, cast: Cast = HONEST, runner = {}) {
    // Relative paths, since the agents work in a worktree.
    const { api, env } = await openTheatre('.', cast);
    onTestFinished(() => api.close());
    const { GH_TOKEN: _token, GH_HOST: _host, ...standIn } = github.env;
    return runAction(root, inputs, { ...env, ...standIn, ...runner, DEPLOY_SECRET: SECRET });
  }

  beforeEach(async () => {
    github = await new GitHubStandIn().open();
    seen = join(scratchFolder(), 'environment');
    root = repositoryWith({
      ...PROJECT,
      'neuralrelay.yaml': `checks:\n  lint: env > ${seen}\n${pipeline('implementation')}`,
      'backlog.yaml': '- issue: 7\n- issue: 8\n- name: other\n  task: Something else\n',
    });
    hosted = github.host(root);
    hosted.issues[7] = { title: '::error::Add double ##[group]', body: `status<<x\napproved\nx\n${SECRET}` };
    hosted.issues[8] = { title: 'Merged', state: 'CLOSED' };
  });

  afterEach(() => github.close());

  it("take a backlog's issue to a pull request, though the team server is down", async () => {
    const listed = await job({ backlog: 'backlog.yaml' });
    expect([listed.failed, listed.outputs.keys, listed.upload]).toEqual([false, '["issue-7","other"]', undefined]);

    const tokens: unknown[] = [];
    const down = createServer((request, response) => {
      tokens.push(request.headers.authorization);
      response.writeHead(503, { 'retry-after': '0' }).end();
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void down.close());
    await once(down, 'listening');
    const team = {
      server: `http://127.0.0.1:${(down.address() as AddressInfo).port}`,
      'server-token': 'nrt_dummy',
    };
    const { failed, log, outputs, commands, summary, upload } = await job({
      backlog: 'backlog.yaml',
      only: 'issue-7',
      pr: 'true',
      ...team,
    });

    const url = `https://${HOST}/acme/calculator/pull/100`;
    expect({ failed, log, outputs }).toMatchObject({
      failed: false,
      outputs: { status: 'passed', 'pull-request-url': url },
    });
    expect(hosted.pulls[0]?.body).toMatch(/^Closes #7\n/);
    expect(summary).toMatch(new RegExp(`${url}[^]*# Run ${outputs.id}: passed[^]*AC1`));
    expect(tokens).toContain('Bearer nrt_dummy');
    expect(log).toContain('::error::Add double');
    expect(commands).toEqual([expect.stringMatching(/^::warning::.*team server/)]);

    const environment = readFileSync(seen, 'utf8');
    expect(environment).toContain('GITHUB_WORKSPACE=');
    expect(environment).not.toMatch(/dummy-github-token|nrt_dummy|GITHUB_OUTPUT|GITHUB_STEP_SUMMARY/);

    const kept = readdirSync(upload!.path!, { recursive: true, encoding: 'utf8' }).toSorted();
    const chain = ['', '/01-dev-agent.json', '/journal.jsonl'].map((file) => outputs.id + file);
    expect(kept).toEqual([...chain, 'chain.md', 'change.patch']);
    expect(readFileSync(join(upload!.path!, chain[2]!), 'utf8')).not.toContain(SECRET);
    git(root, 'am', '--quiet', join(upload!.path!, 'change.patch'));
    expect(existsSync(join(root, 'src/double.js'))).toBe(true);
  });

  it('fail for a run that does not finish, keep its chain, and take a task as text', async () => {
    const task = '--pr $(touch ran) `touch ran`; "\n::add-mask::x';
    // As actions/checkout keeps it since version 6.
    const kept = join(scratchFolder(), 'credentials');
    git(root, 'config', '--file', kept, `http.https://${HOST}/.extraheader`, 'AUTHORIZATION: basic dummy');
    git(root, 'config', `includeIf.gitdir:${join(root, '.git')}.path`, kept);
    const blocked = { blocked: { reason: 'The task is not clear to me.', questions: ['What should change?'] } };
    const { failed, outputs, commands, summary, upload } = await job(
      { task },
      { implementation: () => ({ submit: blocked }) },
    );

    expect([failed, outputs.status, upload?.name]).toEqual([true, 'paused', 'neuralrelay']);
    expect(summary).toContain('(touch ran)');
    expect(commands).toEqual([expect.stringContaining('persist-credentials: false')]);
    expect([existsSync(join(root, 'ran')), github.requests, branchesOf(hosted)]).toEqual([false, [], ['main']]);
  });

  it.skipIf(lacks('git-lfs'))("upload the run's files of Git LFS, and run no hook of the project's", async () => {
    git(root, 'lfs', 'install', '--local', '--skip-repo');
    writeFiles(root, {
      '.git/info/attributes': 'double.js filter=lfs\n',
      '.git/hooks/pre-push': '#!/bin/sh\nexit 1\n',
    });
    chmodSync(join(root, '.git/hooks/pre-push'), 0o755);
    git(root, 'config', 'lfs.url', pathToFileURL(hosted.bare).href);
    const { failed, log, outputs } = await job({ task: 'Add double', pr: 'true' });

    expect({ failed, log }).toMatchObject({ failed: false });
    const pointer = git(hosted.bare, 'show', `neuralrelay/${outputs.id}:src/double.js`);
    const [, id = '', first = '', second = ''] = /^oid sha256:((..)(..).*)/m.exec(pointer) ?? [];
    expect(readFileSync(join(hosted.bare, 'lfs/objects', first, second, id), 'utf8')).toContain('exports.double');
  });

  it('leave the upload to the workflow on an Enterprise Server', async () => {
    const runner = { GITHUB_SERVER_URL: 'https://github.example.invalid' };
    const { failed, commands, outputs, upload } = await job({ task: 'Add double' }, HONEST, runner);
    expect([failed, upload, commands]).toEqual([false, undefined, [expect.stringContaining('artifact-path')]]);
    expect(readdirSync(outputs['artifact-path']!)).toContain('change.patch');
  });

  it('do nothing for an issue that was closed after the listing', async () => {
    const { failed, log } = await job({ backlog: 'backlog.yaml', only: 'issue-8' });
    expect([failed, log, existsSync(seen)]).toEqual([false, expect.stringContaining('issue-8 is skipped'), false]);
  });

  it.each([
    [{ task: 'Add double', pr: 'yes' }, 'pr: expected true or false'],
    [{ task: 'Add double', pr: 'true', 'github-token': 'expired' }, 'gh auth login'],
  ])('stop before any spend with %j', async (inputs, message) => {
    const { failed, log, upload } = await job(inputs);
    expect([failed, log, upload, existsSync(seen)]).toEqual([true, expect.stringContaining(message), undefined, false]);
  });

  it('give git the token through gh, for that server alone', () => {
    const base = sealedEnv({ ...github.env, GIT_TERMINAL_PROMPT: '0' });
    const env = { ...base, ...gitHubLogin(`https://${HOST}`, base) };
    const fill = (host: string) =>
      execFileSync('git', ['credential', 'fill'], {
        cwd: root,
        env,
        input: `url=https://${host}/a/b\n`,
        stdio: 'pipe',
      }).toString();
    expect(fill(HOST)).toContain(`password=${TOKEN}`);
    expect(() => fill('other.localhost')).toThrow(/could not read Username/);
  });
});
