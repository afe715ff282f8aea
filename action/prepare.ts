// All that needs GitHub's token before the run, so that the agents' step can do without it.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { listChainIds } from '../src/chain/store.ts';
import { readHandoffDir } from '../src/config/handoff-dir.ts';
import { findProjectRoot } from '../src/config/project-root.ts';
import { targetForNewRun } from '../src/github/target.ts';
import { gitIn, orNone } from '../src/project/git/command.ts';
import { UserError } from '../src/support/errors.ts';
import { oneLine } from '../src/support/text.ts';
import { neuralrelay } from './cli.ts';
import { gitHubLogin } from './environments.ts';
import { input, readOrder } from './inputs.ts';
import { runnerVariable, setOutput, type Warn } from './runner.ts';
import { issueCache, newStateFolder, saveState } from './state.ts';

export async function prepare(warn: Warn): Promise<number> {
  Object.assign(process.env, gitHubLogin(runnerVariable('GITHUB_SERVER_URL'), process.env));
  const order = readOrder();
  const cwd = resolve(runnerVariable('GITHUB_WORKSPACE'), input('working-directory'));
  if (!existsSync(cwd))
    throw new UserError(`working-directory: there is no ${oneLine(cwd)}. Check the project out first.`);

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

  const root = findProjectRoot(cwd);
  const store = { root, handoffDir: await readHandoffDir(root) };
  if (order.pr) await targetForNewRun(store, {});
  if (await orNone(gitIn({ cwd })(['config', '--name-only', '--get-regexp', '^http\\..*extraheader$']))) {
    warn("The checkout keeps a token in git's config, where agents can read it. Give it persist-credentials: false.");
  }
  saveState({ folder, cwd, store, order, earlierIds: listChainIds(store) });
  setOutput('state', folder);
  return 0;
}
