// All that needs GitHub's token before the run, so that the agents' step can do without it.
import { targetForNewRun } from '../src/github/target.ts';
import { neuralrelay } from './cli.ts';
import { gitHubLogin, keepsToken } from './environments.ts';
import { readOrder } from './inputs.ts';
import { type Notes, runnerVariable, setOutput } from './runner.ts';
import { findProject, issueCache, newStateFolder, saveState } from './state.ts';

export async function prepare({ warn }: Notes): Promise<number> {
  Object.assign(process.env, gitHubLogin(runnerVariable('GITHUB_SERVER_URL'), process.env));
  const order = readOrder();
  const project = await findProject();
  const { cwd, store } = project;

  const folder = newStateFolder();
  const dryRun = await neuralrelay(order.args.toSpliced(1, 0, '--dry-run', '--json'), {
    cwd,
    env: { ...process.env, ...issueCache(folder) },
    stdin: order.task,
    capture: true,
  });
  if (dryRun.code !== 0) return dryRun.code;
  const { tasks: entries = [] } = JSON.parse(dryRun.stdout) as { tasks?: { key: string; status: string }[] };
  const skipped = entries.filter(({ status }) => status === 'skipped');
  for (const { key } of skipped) console.log(`${key} is skipped, since its issue is closed.`);
  if (order.listOnly) {
    const keys = entries.filter((entry) => !skipped.includes(entry)).map(({ key }) => key);
    console.log(`The backlog's entries: ${keys.join(', ') || 'none'}`);
    setOutput('keys', JSON.stringify(keys));
    return 0;
  }
  if (skipped.length > 0) return 0;

  if (order.pr) await targetForNewRun(store, {});
  if (await keepsToken(cwd)) {
    warn("The checkout keeps a token in git's config, where agents can read it. Give it persist-credentials: false.");
  }
  saveState({ ...project, folder, order });
  setOutput('state', folder);
  return 0;
}
