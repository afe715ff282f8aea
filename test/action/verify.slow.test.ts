import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { PROJECT, SOURCE } from '../support/calculator.ts';
import { commitOn, GitHubStandIn, HOST, type Hosted, propose, TOKEN } from '../support/github.ts';
import { git, repositoryWith, scratchFolder } from '../support/project.ts';
import { sealedEnv } from '../support/sealed.ts';
import { lacks } from '../support/tools.ts';
import { runAction } from './job.ts';

const BROKEN = { 'src/add.js': 'exports.add = (a, b) => a - b;\n' };

describe.skipIf(lacks('gh', 'bash'))('the action, for a pull request,', () => {
  let github: GitHubStandIn;
  let hosted: Hosted;
  /** Where the project's check writes its environment. */
  let seen: string;

  /** As `actions/checkout` leaves it: at the merge of pull request 100 into its base. */
  function checkOut(...depth: string[]): string {
    const root = scratchFolder();
    git(root, 'clone', '--quiet', hosted.bare, '.');
    git(root, 'pull', '--quiet', '--no-rebase', '--no-ff', '--no-edit', 'origin', 'refs/pull/100/head');
    git(root, 'push', '--quiet', 'origin', '+HEAD:refs/pull/100/merge');
    const workspace = scratchFolder();
    git(workspace, 'init', '--quiet');
    const branches = depth.length > 0 ? [] : ['refs/heads/*:refs/remotes/origin/*'];
    git(
      workspace,
      'fetch',
      '--quiet',
      ...depth,
      `file://${hosted.bare}`,
      ...branches,
      'refs/pull/100/merge:refs/remotes/pull/100/merge',
    );
    git(workspace, 'checkout', '--quiet', '--detach', 'pull/100/merge');
    return workspace;
  }

  function job(workspace: string, inputs: Record<string, string>, variables = {}) {
    const { GH_TOKEN: _token, GH_HOST: _host, ...standIn } = github.env;
    const event = join(scratchFolder(), 'event.json');
    writeFileSync(event, JSON.stringify({ pull_request: { number: 100 } }));
    const runner = {
      GITHUB_ACTIONS: 'true',
      GITHUB_EVENT_NAME: 'pull_request',
      GITHUB_EVENT_PATH: event,
      GITHUB_BASE_REF: 'main',
      GITHUB_REPOSITORY: 'acme/calculator',
    };
    return runAction(workspace, inputs, sealedEnv({ ...standIn, ...runner, ...variables }));
  }

  beforeEach(async () => {
    github = await new GitHubStandIn().open();
    seen = join(scratchFolder(), 'environment');
    hosted = github.host(
      repositoryWith({ ...PROJECT, 'neuralrelay.yaml': `checks:\n  test: npm test\n  lint: env > ${seen}\n` }),
    );
  });

  afterEach(() => github.close());

  it('fails with an annotation and a summary, and with no token, key or request', async () => {
    propose(hosted, BROKEN);
    const { failed, commands, summary, outputs, log } = await job(checkOut(), { verify: 'true' });
    expect([failed, outputs.status, github.requests]).toEqual([true, 'needs_attention', []]);
    expect(commands).toContainEqual(expect.stringMatching(/^::error file=test\/add.test.js,line=5,.*adds two numbers/));
    expect([summary.trim(), outputs.report]).toEqual([
      outputs.report?.trim(),
      expect.stringContaining('adds two numbers'),
    ]);
    expect(log.match(/::error/g)).toHaveLength(1);
    expect(readFileSync(seen, 'utf8')).not.toMatch(new RegExp(`${TOKEN}|GITHUB_OUTPUT`));
  });

  it('is not blamed for what its base has broken since, and heeds its trailer', async () => {
    commitOn(hosted, 'main', {
      'test/old.test.js': "require('node:test')('old', () => {});\n",
      'test/ok.test.js': "require('node:test')('ok', () => {});\n",
    });
    propose(
      hosted,
      { ...SOURCE, 'test/old.test.js': null },
      { message: 'Drop it\n\nNeuralRelay-Accept: old -- It asserted nothing.' },
    );
    commitOn(hosted, 'main', BROKEN);
    const { failed, summary, log } = await job(checkOut(), { verify: 'true' });
    expect({ failed, log, summary }).toMatchObject({
      failed: false,
      summary: expect.stringContaining('It asserted nothing'),
    });
  });

  it('says what to do, and that it verified nothing, where the job is set up wrongly', async () => {
    propose(hosted, BROKEN);
    const keeping = checkOut();
    git(keeping, 'config', `http.https://${HOST}/.extraheader`, 'AUTHORIZATION: basic dummy');
    const results = [
      await job(checkOut('--depth=1'), { verify: 'true' }),
      await job(keeping, { verify: 'true' }),
      await job(keeping, { verify: 'true' }, { GITHUB_EVENT_NAME: 'pull_request_target' }),
      await job(keeping, { verify: 'true', comment: 'x' }),
      await job(keeping, { verify: 'yes' }),
    ];
    const advice = [
      'fetch-depth: 0',
      'persist-credentials: false',
      'Use pull_request.',
      'a job of its own',
      'true or false',
    ];
    const outputs = { report: expect.stringContaining('did not verify') };
    expect(results).toMatchObject(
      advice.map((words) => ({ failed: true, log: expect.stringContaining(words), outputs })),
    );
    expect(github.requests).toEqual([]);
  });

  it("keeps one comment, leaves others' alone, and only warns where it may not write", async () => {
    const pull = propose(hosted, BROKEN);
    const theirs = ['Hello', 'Nice', '<!-- neuralrelay . -->\nQuoted'];
    pull.lists = { comments: theirs.map((body, at) => ({ fullDatabaseId: `${at}`, viewerDidAuthor: false, body })) };
    await job(scratchFolder(), { comment: 'First' });
    expect((await job(scratchFolder(), { comment: 'Second, @everyone' })).failed).toBe(false);
    expect(pull.lists.comments?.map(({ body }) => body)).toEqual([
      ...theirs,
      '<!-- neuralrelay . -->\nSecond, @\u200beveryone',
    ]);

    hosted.readOnly = true;
    expect(await job(scratchFolder(), { comment: 'Third' })).toMatchObject({
      failed: false,
      commands: [expect.stringContaining('No comment was posted')],
    });
  });
});
