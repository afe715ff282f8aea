// After the agents have gone: the pull request, the job summary, the artifact and the team server.
import { join } from 'node:path';
import { isFinished } from '../src/chain/queries.ts';
import type { Run } from '../src/chain/run.ts';
import { chainFolder, inspectRun } from '../src/chain/store.ts';
import { EXIT_FAILED } from '../src/cli/exit-codes.ts';
import { isOutstanding } from '../src/protocol/github.ts';
import { chainMarkdown } from '../src/views/chain/markdown.ts';
import { stageArtifact } from './artifact.ts';
import { neuralrelay } from './cli.ts';
import { gitHubLogin } from './environments.ts';
import { input } from './inputs.ts';
import { addToSummary, type Notes, runnerVariable, setOutput } from './runner.ts';
import { loadState, runBegunSince, type State } from './state.ts';

/** GitHub takes 1 MiB from a step. */
const LONGEST_SUMMARY = 1_000_000;
/** The hosts that `actions/upload-artifact` does not take for an Enterprise Server, where it fails the job. */
const TAKES_UPLOADS = /^github\.com$|\.(ghe\.com|localhost)$/;
const NO_UPLOAD =
  'No artifact was kept, as this is GitHub Enterprise Server. Give the output artifact-path to actions/upload-artifact@v3, and set artifact-name to "".';

export async function publish({ warn }: Notes): Promise<number> {
  const server = runnerVariable('GITHUB_SERVER_URL');
  Object.assign(process.env, gitHubLogin(server, process.env));
  const state = loadState();
  const { cwd, store, order } = state;
  const id = runBegunSince(state);
  if (id === undefined) {
    addToSummary('# NeuralRelay\n\nThe run did not start. The log says why.');
    return 0;
  }
  const current = (): Run => inspectRun(chainFolder(store, id)).run;
  const proposes = order.pr && isFinished(current().status);
  if (proposes) await neuralrelay(['resume', id, '--pr'], { cwd });

  const run = current();
  const url = run.pullRequest?.opened?.url;
  setOutput('id', id);
  setOutput('status', run.status);
  if (url) setOutput('pull-request-url', url);
  if (url) addToSummary(`Pull request: <${url}>`);
  addToSummary(await chainMarkdown(run, store, LONGEST_SUMMARY));
  const artifact = join(state.folder, 'artifact');
  await stageArtifact(run, store, artifact);
  setOutput('artifact', artifact);
  if (input('artifact-name')) {
    if (TAKES_UPLOADS.test(new URL(server).hostname)) setOutput('upload', 'true');
    else warn(NO_UPLOAD);
  }
  if (!(await pushToTeam(state, id))) warn("The run's summary did not reach the team server. The log says why.");

  return proposes && (run.pullRequest === null || isOutstanding(run.pullRequest)) ? EXIT_FAILED : 0;
}

async function pushToTeam({ cwd }: State, id: string): Promise<boolean> {
  if (!input('server')) return true;
  const env = { ...process.env, NEURALRELAY_SERVER: input('server'), NEURALRELAY_TOKEN: input('server-token') };
  return (await neuralrelay(['push', id], { cwd, env })).code === 0;
}
