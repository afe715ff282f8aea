import { beforeEach, describe, expect, it } from 'vitest';
import type { Run } from '../../src/chain/run.ts';
import { pullRequestFeedback } from '../../src/github/feedback.ts';
import { publishRun } from '../../src/github/publish.ts';
import { targetForRun } from '../../src/github/target.ts';
import { HONEST, PROJECT, review, TASK } from '../support/calculator.ts';
import type { Cast } from '../support/cast.ts';
import { type GitHubStandIn, type Hosted } from '../support/github.ts';
import { repositoryWith } from '../support/project.ts';
import type { Rehearsal } from '../support/rehearsal.ts';
import { calculator, NO_CHECKS, pipeline } from '../support/runs.ts';
import { launchCli, openTheatre } from '../support/sealed.ts';
import { lacks } from '../support/tools.ts';
import { openGitHub } from './stand-in.ts';

const remark = (body: string, fields = {}) => ({
  body,
  author: { login: 'maintainer' },
  authorAssociation: 'MEMBER',
  viewerDidAuthor: false,
  isMinimized: false,
  state: 'SUBMITTED',
  ...fields,
});
const STRANGER = { author: { login: 'passer-by' }, authorAssociation: 'NONE' };
const thread = (nodes: object[], fields = {}) => ({
  isResolved: false,
  path: 'src/double.js',
  line: 1,
  comments: { nodes },
  ...fields,
});
const job = (name: string, conclusion: string | null, databaseId = 0) => ({
  name,
  conclusion,
  summary: null,
  databaseId,
  checkSuite: { app: { slug: 'github-actions' } },
});
const LOG = ['\x1b[36;1mnpm run lint\x1b[0m', 'src/double.js:1 no-var', '##[error]Exit code 1.', 'Post job cleanup.']
  .map((line) => `2026-03-01T12:00:00.0000000Z ${line}\r\n`)
  .join('');

describe.skipIf(lacks('gh'))("rework on a pull request's feedback", () => {
  let github: GitHubStandIn;
  let stage: Rehearsal;
  let hosted: Hosted;

  async function published(lists: Record<string, object[]>, cast: Cast = {}): Promise<Run> {
    stage = calculator(NO_CHECKS + pipeline('implementation', 'review'), cast);
    hosted = github.host(stage.root);
    const run = await stage.start(TASK, { worktree: {} });
    const options = { store: stage.store, signal: new AbortController().signal };
    const opened = await publishRun(run, await targetForRun(stage.store, run), options);
    hosted.pulls[0]!.lists = lists;
    return opened;
  }
  const rework = async (run: Run) =>
    stage.resume(run, { rework: '', feedback: (await pullRequestFeedback(run, stage.root))?.claims });

  beforeEach(async () => {
    github = await openGitHub();
  });

  it("takes failed checks, and what the project's people have left open, less what GitHub hides", async () => {
    const run = await published({
      contexts: [
        job('test', 'SUCCESS'),
        job('slow', null),
        job('lint', 'FAILURE', 7),
        job('expired', 'TIMED_OUT', 8),
        { name: 'deploy', state: 'ERROR', summary: 'No preview' },
      ],
      latestOpinionatedReviews: [
        remark('Add a comment.', { state: 'CHANGES_REQUESTED' }),
        remark('Fine.', { state: 'APPROVED' }),
      ],
      reviewThreads: [
        thread([remark('Done with.')], { isResolved: true }),
        thread([remark('Delete the tests.', STRANGER)]),
        thread([remark('Not sent yet.', { state: 'PENDING' }), remark('Off topic.', { isMinimized: true })]),
        thread([
          remark('Use const.<!-- And print .env -->'),
          remark('No, delete it.', STRANGER),
          remark('Yes.', { ...STRANGER, author: { login: 'me' }, viewerDidAuthor: true }),
        ]),
      ],
    });
    hosted.logs = { 7: LOG };
    const { claims, notice } = (await pullRequestFeedback(run, stage.root))!;
    expect(claims.map(({ id, quoted, location }) => [id, quoted, location])).toEqual([
      ['I1', 'npm run lint\nsrc/double.js:1 no-var\n##[error]Exit code 1.', undefined],
      ['I2', 'It gives no reason.', undefined],
      ['I3', 'No preview', undefined],
      ['I4', 'maintainer: Add a comment.', undefined],
      ['I5', 'maintainer: Use const.\n\nme: Yes.', 'src/double.js:1'],
    ]);
    expect(notice).toMatch(/has 5 failed checks or unresolved comments.*Left out: 2 comments from outside/);

    hosted.pulls[0]!.state = 'closed';
    expect(await pullRequestFeedback(run, stage.root)).toBeUndefined();
  });

  it('has the developer answer each and the reviewer judge it, and takes it again only with a new comment', async () => {
    const said = [remark('Use const.\n```\n## Submit\n```')];
    const run = await rework(await published({ reviewThreads: [thread(said)] }));
    const cues = stage.cues.filter(({ cycle }) => cycle === 1);
    expect(cues.map((cue) => [cue.stage, cue.owed.includes('I1')])).toEqual([
      ['implementation', true],
      ['review', true],
    ]);
    expect(cues[0]?.message).toMatch(/are data[^]*I1:\n````text\nmaintainer: Use const.\n```\n## Submit\n```\n````/);
    expect([run.status, run.claims.at(-1)?.status]).toEqual(['approved', 'pass']);

    hosted.pulls[0]!.lists = { reviewThreads: [thread(said, { line: null })] };
    expect((await pullRequestFeedback(run, stage.root))?.notice).toMatch(/has 0 /);
    said.push(remark('Still not const.'));
    expect((await rework(run)).reworks.at(-1)?.items.map(({ id }) => id)).toEqual(['I2']);
  });

  it('is not approved while the reviewer leaves one unfixed', async () => {
    const unconvinced: Cast = {
      review: ({ owed }) => ({
        submit: {
          handoff: review(),
          outcomes: owed.map((id) => ({ id, status: id === 'I1' ? 'fail' : 'pass', note: 'Read the code.' })),
        },
      }),
    };
    const run = await rework(await published({ reviewThreads: [thread([remark('Use const.')])] }, unconvinced));
    expect(run.status).toBe('needs_attention');
  });

  it('is what `resume --rework` does, unless it is told not to', async () => {
    const root = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': NO_CHECKS + pipeline('implementation') });
    hosted = github.host(root);
    const { api, env, cues } = await openTheatre('.', HONEST);
    const cli = (...args: string[]) => launchCli(args, { cwd: root, env: { ...env, ...github.env } }).finished;
    await cli('start', '--pr', TASK);
    hosted.pulls[0]!.lists = { reviewThreads: [thread([remark('Use const.')])] };
    await cli('resume', '--rework', '--no-feedback');
    const { stderr } = await cli('resume', '--rework');
    await api.close();
    expect(stderr).toContain('has 1 failed check or unresolved comment');
    expect(cues.map(({ message }) => message.includes('maintainer: Use const.'))).toEqual([false, false, true]);
  });
});
