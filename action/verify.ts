// A pull request's code can reach all that its job has. So it is verified in a job whose token can only read, by a step
// that is not given even that, and the comment is posted by another job, which checks none of it out.
import { readFileSync } from 'node:fs';
import { chainFolder, inspectRun } from '../src/chain/store.ts';
import { readRepositoryAddress } from '../src/github/remote/addresses.ts';
import { keepComment } from '../src/github/remote/comment.ts';
import { GhError } from '../src/github/remote/gh.ts';
import { commitAt } from '../src/project/worktrees/linked.ts';
import { defused } from '../src/protocol/github.ts';
import { LIMITS } from '../src/protocol/limits.ts';
import { fittedText } from '../src/support/bounds.ts';
import { UserError } from '../src/support/errors.ts';
import { chainMarkdown } from '../src/views/chain/markdown.ts';
import { annotationsOf, toPost } from '../src/views/verify/reports.ts';
import { neuralrelay } from './cli.ts';
import { forAgents, gitHubLogin, keepsToken } from './environments.ts';
import { input, refuseBeside } from './inputs.ts';
import { addToSummary, type Notes, runnerVariable, setOutput } from './runner.ts';
import { findProject, runBegunSince } from './state.ts';

const NO_RESULT = "# NeuralRelay did not verify this\n\nThe job's log says why.";
/** Leaves room for the comment's key. */
const LONGEST_REPORT = LIMITS.postingBytes - 1000;

export async function verify({ annotate }: Notes): Promise<number> {
  let report = NO_RESULT;
  try {
    refuseBeside('verify');
    if (process.env.GITHUB_EVENT_NAME === 'pull_request_target')
      throw new UserError("pull_request_target would run the pull request's code with your secrets. Use pull_request.");
    const project = await findProject();
    const { cwd, store } = project;
    if (await keepsToken(cwd))
      throw new UserError(
        "The checkout keeps a token where the pull request's code can read it. Give it persist-credentials: false.",
      );
    const branch = process.env.GITHUB_BASE_REF;
    if (branch && !(await commitAt(cwd, `refs/remotes/origin/${branch}`)))
      throw new UserError("The checkout lacks the pull request's base. Give it fetch-depth: 0.");

    // The commit, since the job's set-up may have changed files.
    const args = ['verify', '--commit=HEAD', ...(branch ? [`--base=refs/remotes/origin/${branch}`] : [])];
    const { code } = await neuralrelay(args, { cwd, env: forAgents(process.env) });
    const id = runBegunSince(project);
    if (id === undefined) return code;
    const { run } = inspectRun(chainFolder(store, id));
    setOutput('id', id);
    setOutput('status', run.status);
    annotationsOf(await toPost(run, store)).forEach(annotate);
    report = await chainMarkdown(run, store, LONGEST_REPORT);
    return code;
  } finally {
    addToSummary(report);
    setOutput('report', report);
  }
}

export async function comment({ warn }: Notes): Promise<number> {
  refuseBeside('comment');
  const server = runnerVariable('GITHUB_SERVER_URL');
  Object.assign(process.env, gitHubLogin(server, process.env));
  const event = JSON.parse(readFileSync(runnerVariable('GITHUB_EVENT_PATH'), 'utf8')) as {
    pull_request?: { number: number };
  };
  const repository = readRepositoryAddress(`${server}/${runnerVariable('GITHUB_REPOSITORY')}`);
  const number = event.pull_request?.number;
  if (!repository || !number) throw new UserError('`comment` is for a workflow that a pull request starts.');
  // The pull request's code ran in the job that wrote it.
  const text = fittedText(defused(input('comment')), LONGEST_REPORT, "The job's summary has it all.");
  try {
    await keepComment(
      { cwd: process.cwd() },
      { repository, number },
      encodeURIComponent(input('working-directory')),
      text,
    );
  } catch (error) {
    if (!(error instanceof GhError) || error.status !== 403) throw error;
    warn("No comment was posted, since the token may not write here, as for a fork. The job's summary has the result.");
  }
  return 0;
}
