import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import type { Run } from '../../src/chain/run.ts';
import { publishRun } from '../../src/github/publish.ts';
import { targetForRun } from '../../src/github/target.ts';
import { HONEST, issue, passAll, review, TASK } from '../support/calculator.ts';
import { byCycle, type Cast, type Player } from '../support/cast.ts';
import { branchesOf, type GitHubStandIn, type Hosted } from '../support/github.ts';
import { git, scratchFolder, writeFiles } from '../support/project.ts';
import type { Rehearsal } from '../support/rehearsal.ts';
import { calculator, NO_CHECKS, pipeline } from '../support/runs.ts';
import { lacks } from '../support/tools.ts';
import { openGitHub } from './stand-in.ts';

const KEY = ['w8Kq2Zx7', 'Lm4Rt9Vb3Nc6'].join('');
const REVIEWED = `${NO_CHECKS}${pipeline('implementation', 'review')}settings: { max_rework_cycles: 0 }\n`;
const rejects: Player = (cue) => ({
  submit: {
    handoff: review({ verdict: 'changes_requested', quality_score: 5, issues: [issue('It has no comment')] }),
    outcomes: passAll(cue),
  },
});
const developer: Player = async (cue) => {
  const move = await HONEST.implementation!(cue);
  return {
    ...move,
    write: { ...move.write, 'src/double.js': `// Cycle ${cue.cycle}\nexports.double = (n) => n * 2;\n` },
  };
};

describe.skipIf(lacks('gh'))('publishing a run', () => {
  let github: GitHubStandIn;
  let stage: Rehearsal;
  let hosted: Hosted;

  function setUp(cast: Cast = {}, config = REVIEWED) {
    stage = calculator(config, { implementation: developer, ...cast });
    hosted = github.host(stage.root);
    return stage.start(TASK, { worktree: {} });
  }
  const options = () => ({ store: stage.store, signal: new AbortController().signal });
  /** As `resume --pr`, and as the end of any other command. */
  const ask = async (run: Run) => publishRun(run, await targetForRun(stage.store, run), options());
  const finish = (run: Run) => publishRun(run, undefined, options());
  const rework = async (run: Run) => finish(await stage.resume(run, { rework: 'Again' }));
  const remoteTip = (run: Run) => git(hosted.bare, 'rev-parse', run.pullRequest!.pushed!.branch).trim();
  const addRemoteCommit = (branch: string, parent: string) => {
    const commit = git(hosted.bare, 'commit-tree', '-m', 'Theirs', '-p', parent, `${parent}^{tree}`).trim();
    git(hosted.bare, 'update-ref', `refs/heads/${branch}`, commit);
    return commit;
  };

  beforeEach(async () => {
    github = await openGitHub();
  });

  it('pushes the commit of a branch that was deleted and collected', async () => {
    const run = await finish(await setUp());
    git(stage.root, 'branch', '-D', run.worktree!.branch);
    git(stage.root, 'gc', '--prune=now');
    expect(remoteTip(await ask(run))).toBe(run.worktree!.commit);
  });

  it('pushes nothing until asked, and then only its branch, to one pull request however often', async () => {
    const run = await setUp();
    expect((await finish(run)).pullRequest).toBeNull();
    expect([github.requests, branchesOf(hosted)]).toEqual([[], ['main']]);

    git(stage.root, 'tag', '--annotate', '--message=Mine', 'private');
    git(stage.root, 'config', 'push.followTags', 'true');
    const published = await ask(await ask(run));
    expect(published.pullRequest).toMatchObject({ status: 'published', opened: { number: 100, draft: false } });
    expect(branchesOf(hosted)).toEqual(['main', run.worktree!.branch]);
    expect(remoteTip(published)).toBe(run.worktree!.commit);
    expect(hosted.pulls).toMatchObject([{ title: TASK, base: 'main', head: `acme:${run.worktree!.branch}` }]);
  });

  it.each([
    ['a file', `key = '${KEY}';`, 'Add a key', /pay\.js:1 \(PAY_KEY\)/],
    ['a message', '', `Try ${KEY}`, /the message of \w+:1 \(PAY_KEY\)/],
  ])(
    'pushes no branch with a secret in %s of an earlier commit, and says how to mend it',
    async (_, text, message, place) => {
      const run = await setUp();
      const { root } = stage;
      vi.stubEnv('PAY_KEY', KEY);
      git(root, 'switch', '--quiet', run.worktree!.branch);
      writeFiles(root, { 'pay.js': text });
      git(root, 'add', 'pay.js');
      git(root, 'commit', '--quiet', '--message', message);
      writeFiles(root, { 'pay.js': 'key = process.env.PAY_KEY;' });
      git(root, 'commit', '--quiet', '--all', '--message=Take it out');

      const { pullRequest } = await ask(run);
      expect(pullRequest).toMatchObject({ status: 'failed', error: expect.stringMatching(place) });
      expect([pullRequest?.error?.includes(KEY), branchesOf(hosted)]).toEqual([false, ['main']]);

      git(root, ...(/`git (reset [^`]+)`/.exec(pullRequest!.error!)?.[1] ?? '').split(' '));
      git(root, 'commit', '--quiet', '--all', '--message=Add double');
      expect((await ask(run)).pullRequest?.status).toBe('published');
      const pushed = git(hosted.bare, 'log', '--all', '--patch');
      expect([pushed.includes('exports.double'), pushed.includes(KEY)]).toEqual([true, false]);
    },
  );

  it('pushes a made-up key that was declared, and one that a merge brings from the base', async () => {
    const declaring: Player = async (cue) => {
      const { write, submit } = await developer(cue);
      const declared = [{ test: 'test/token.txt', reason: 'The token is made up.' }];
      return {
        write: { ...write, 'test/token.txt': `ghp_${KEY}${KEY.slice(4)}` },
        submit: { ...(submit as object), test_changes: declared },
      };
    };
    const run = await setUp({ implementation: declaring });
    const { root } = stage;
    writeFiles(root, { 'theirs.txt': `sk_live_${KEY}` });
    git(root, 'add', 'theirs.txt');
    git(root, 'commit', '--quiet', '--message=Theirs');
    git(root, 'push', '--quiet', 'origin', 'main');
    git(root, 'switch', '--quiet', run.worktree!.branch);
    git(root, 'merge', '--quiet', '--no-edit', 'main');
    expect((await ask(run)).pullRequest).toMatchObject({ status: 'published', opened: { draft: false } });
    expect(git(hosted.bare, 'show', `${run.worktree!.branch}:test/token.txt`)).toContain(KEY);
  });

  it.each([
    ['has drafts', false, { draft: true, title: TASK }],
    ['has none', true, { draft: false, title: `[Draft] ${TASK}` }],
  ])('follows the approval through rework, in a repository that %s', async (_, refusesDrafts, asDraft) => {
    const first = await setUp({ review: byCycle(rejects, HONEST.review!, rejects) });
    hosted.refusesDrafts = refusesDrafts;
    const opened = await ask(first);
    expect(hosted.pulls).toMatchObject([{ ...asDraft, body: expect.stringContaining('needs attention') }]);

    const approved = await rework(opened);
    expect(hosted.pulls).toMatchObject([
      { draft: false, title: TASK, body: expect.stringMatching(/^# Run .*: approved/) },
    ]);
    expect(remoteTip(approved)).toBe(approved.worktree!.commit);

    await rework(approved);
    expect(hosted.pulls).toMatchObject([asDraft]);
  });

  it('is a draft where nothing reviewed it, until a person says otherwise', async () => {
    const run = await ask(await setUp({}, NO_CHECKS + pipeline('implementation')));
    expect([run.status, hosted.pulls[0]?.draft]).toEqual(['passed', true]);
    Object.assign(hosted.pulls[0]!, { draft: false, title: 'Their title' });
    await rework(run);
    expect(hosted.pulls).toMatchObject([{ draft: false, title: 'Their title' }]);
  });

  it("survives the user's pre-push hook, and a reply that is lost", async () => {
    const run = await setUp();
    writeFiles(stage.root, { '.git/hooks/pre-push': '#!/bin/sh\necho "Found a secret" >&2\nexit 1\n' });
    chmodSync(join(stage.root, '.git/hooks/pre-push'), 0o755);
    const refused = await ask(run);
    expect(refused.pullRequest).toMatchObject({ status: 'failed', error: expect.stringContaining('Found a secret') });
    expect(branchesOf(hosted)).toEqual(['main']);

    writeFiles(stage.root, { '.git/hooks/pre-push': null });
    github.outage = { of: /^POST .*pulls/, late: true };
    const unheard = await finish(refused);
    expect(unheard.pullRequest).toMatchObject({ status: 'failed', error: expect.stringContaining('HTTP 502') });

    github.outage = null;
    expect((await finish(unheard)).pullRequest).toMatchObject({ status: 'published', error: null });
    expect(hosted.pulls).toHaveLength(1);
  });

  it.skipIf(lacks('ssh-keygen'))('says how to sign for a server that wants it, and after rework too', async () => {
    let run = await setUp();
    const { root } = stage;
    const refusal = '- Commits must have verified signatures.';
    const hook = `#!/bin/sh\nread old new ref\ngit cat-file commit $new | grep -q ^gpgsig || { echo '${refusal}'; exit 1; }\n`;
    writeFiles(hosted.bare, { 'hooks/pre-receive': hook });
    chmodSync(join(hosted.bare, 'hooks/pre-receive'), 0o755);
    const key = join(scratchFolder(), 'key');
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    git(root, 'config', 'gpg.format', 'ssh');
    git(root, 'config', 'user.signingKey', key);

    for (const attempt of [ask, rework]) {
      const [, advice = ''] = /`git (rebase [^`]+)`/.exec((await attempt(run)).pullRequest?.error ?? '') ?? [];
      git(root, ...advice.split(' '), run.worktree!.branch);
      git(root, 'switch', '--quiet', 'main');
      run = await ask(run);
      expect(run.pullRequest).toMatchObject({ status: 'published', opened: { number: 100 } });
    }
    expect(git(hosted.bare, 'rev-list', '--count', `main..${run.worktree!.branch}`).trim()).toBe('2');
  });

  it('takes another name where a run elsewhere has its id, and never pushes by force', async () => {
    const run = await setUp();
    const { branch, commit } = run.worktree!;
    const stranger = addRemoteCommit(branch, 'main');
    const opened = await ask(run);
    const renamed = `${branch}-${commit!.slice(0, 7)}`;
    expect([hosted.pulls[0]?.head, git(hosted.bare, 'rev-parse', branch).trim()]).toEqual([
      `acme:${renamed}`,
      stranger,
    ]);

    const theirs = addRemoteCommit(renamed, renamed);
    const behind = await rework(opened);
    expect(behind.pullRequest?.error).toMatch(/has commits that the run lacks/);
    expect(remoteTip(behind)).toBe(theirs);

    git(stage.root, 'switch', '--quiet', branch);
    git(stage.root, 'pull', '--quiet', '--no-rebase', '--no-edit', hosted.bare, renamed);
    expect(remoteTip(await ask(behind))).toBe(git(stage.root, 'rev-parse', 'HEAD').trim());
  });

  it('pushes nothing more once the pull request is merged', async () => {
    const opened = await ask(await setUp());
    Object.assign(hosted.pulls[0]!, { state: 'closed', merged_at: '2026-03-01T12:00:00Z' });
    const late = await rework(opened);
    expect(late.pullRequest?.error).toMatch(/pull\/100 is merged/);
    expect(remoteTip(late)).toBe(opened.worktree!.commit);
  });

  it("goes through the user's fork", async () => {
    const run = await setUp();
    const fork = github.host(stage.root, { remote: 'mine', owner: 'me', source: hosted });
    git(fork.bare, 'branch', '--delete', '--force', run.worktree!.branch);
    git(stage.root, 'config', 'remote.pushDefault', 'mine');
    await ask(run);
    expect([branchesOf(hosted), branchesOf(fork)]).toEqual([['main'], ['main', run.worktree!.branch]]);
    expect(hosted.pulls[0]?.head).toBe(`me:${run.worktree!.branch}`);
  });

  it('keeps the base that was named through a failed try, and does not move one that is open', async () => {
    const run = await setUp();
    git(hosted.bare, 'branch', 'develop', 'main');
    github.outage = { of: /^POST .*pulls/ };
    const failed = await publishRun(run, await targetForRun(stage.store, run, 'develop'), options());
    github.outage = null;
    const opened = await ask(failed);
    expect(hosted.pulls.map(({ base }) => base)).toEqual(['develop']);
    await expect(targetForRun(stage.store, opened, 'main')).rejects.toThrow(/Change its base on GitHub/);
  });

  it('opens none for a run with no change', async () => {
    const run = await ask(await setUp({}, NO_CHECKS + pipeline('requirements')));
    expect([run.pullRequest?.status, branchesOf(hosted), hosted.pulls]).toEqual(['no_change', ['main'], []]);
  });

  it('does not publish a commit that the user made after the first look', async () => {
    const earlier = await setUp();
    const target = await targetForRun(stage.store, earlier);
    git(stage.root, 'commit', '--quiet', '--allow-empty', '--message=Private');
    const run = await publishRun(await stage.start(TASK, { worktree: {} }), target, options());
    expect(run.pullRequest?.error).toMatch(/would publish your own commits/);
    expect(branchesOf(hosted)).toEqual(['main']);
  });
});
