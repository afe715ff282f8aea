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

export async function publish({ warn }: Notes): Promise<number> {
  Object.assign(process.env, gitHubLogin(runnerVariable('GITHUB_SERVER_URL'), process.env));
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
  if (!(await pushToTeam(state, id))) warn("The run's summary did not reach the team server. The log says why.");

  return proposes && (run.pullRequest === null || isOutstanding(run.pullRequest)) ? EXIT_FAILED : 0;
}

async function pushToTeam({ cwd }: State, id: string): Promise<boolean> {
  if (!input('server')) return true;
  const env = { ...process.env, NEURALRELAY_SERVER: input('server'), NEURALRELAY_TOKEN: input('server-token') };
  return (await neuralrelay(['push', id], { cwd, env })).code === 0;
}
