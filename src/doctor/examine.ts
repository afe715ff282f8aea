import { openChain } from '../chain/open.ts';
import { type ChainStore, listChainIds } from '../chain/store.ts';
import { type Config, readConfig } from '../config/config-file.ts';
import { loadPlan } from '../config/plan.ts';
import { Problems } from '../config/problems.ts';
import { configFiles, DEFAULT_HANDOFF_DIR } from '../config/project-root.ts';
import { cautionsOf } from '../pipeline/cautions.ts';
import { gitIn, printedId } from '../project/git/command.ts';
import { openRepository, type Repository } from '../project/git/repository.ts';
import type { Check, PermissionLevel, Plan, RunnerName } from '../protocol/plan.ts';
import { isOlder } from '../runners/client.ts';
import { UserError } from '../support/errors.ts';
import { count } from '../support/text.ts';
import { type CheckOptions, examineChecks } from './checks.ts';
import { type Diagnosis, ok, problemFrom, warning } from './diagnosis.ts';
import { examineRunners } from './runners.ts';

const OLDEST_GIT = '2.32';

/** As much of the config as could be read. `checks` is null where they are to be detected, and absent where unknown. */
interface Setup {
  diagnoses: Diagnosis[];
  plan?: Plan;
  store?: ChainStore;
  runners: RunnerName[];
  permissions?: PermissionLevel;
  checks?: Check[] | null;
}

/** Looks at all that a run needs, going on past each problem. Sends no request to a model. */
export async function examine(root: string, options: CheckOptions): Promise<Diagnosis[]> {
  const { diagnoses, plan, store, runners, permissions = 'checks', checks } = examineConfig(root, options.cwd);
  const [{ diagnosis: git, repository }, clients] = await Promise.all([
    examineGit(root, store?.handoffDir ?? DEFAULT_HANDOFF_DIR),
    examineRunners(runners, { env: process.env, root, level: permissions, plan }),
  ]);
  const failed = (error: unknown): Diagnosis[] => (options.signal.aborted ? [] : [problemFrom('checks', error)]);
  const results =
    repository && checks !== undefined
      ? await examineChecks(repository, checks, options).catch(failed)
      : [warning('checks', `Not tried until ${repository ? 'the config' : 'git'} is put right.`)];
  return [...diagnoses, git, ...clients, ...results, ...(store ? examineChains(store) : [])];
}

function examineConfig(root: string, cwd: string): Setup {
  const [file] = configFiles(root);
  try {
    const plan = loadPlan({ root, cwd });
    const { handoffDir, permissions } = plan.settings;
    const runners = plan.stages.map(({ runner }) => runner);
    const store = { root, handoffDir };
    return { diagnoses: planDiagnoses(plan), plan, store, runners, permissions, checks: plan.checks };
  } catch (error) {
    const problem = problemFrom('config', error);
    const diagnoses = problem.message.split('\n').map((message) => ({ ...problem, message }));
    // A fault in one stage or agent says nothing about the checks, which can still be tried.
    const given: Config = file === undefined ? {} : readConfig(file, root, new Problems(cwd));
    const { runner: usual = 'claude', permissions } = given.settings ?? {};
    const runners = given.pipeline?.map(({ runner }) => runner ?? usual) ?? [usual];
    return { diagnoses, runners, permissions, checks: file === undefined ? null : given.checks };
  }
}

function planDiagnoses(plan: Plan): Diagnosis[] {
  const { source, stages, settings } = plan;
  return [
    ok('config', `${count(stages.length, 'stage')} from ${source}; permissions: ${settings.permissions}`),
    ok('agents', stages.map(({ agent, model }) => `${agent} (${model})`).join(', ')),
    ...cautionsOf(plan).map((message) => warning('limits', message)),
  ];
}

async function examineGit(
  root: string,
  handoffDir: string,
): Promise<{ diagnosis: Diagnosis; repository?: Repository }> {
  try {
    const version = /\d+\.\d+(\.\d+)?/.exec(await printedId(gitIn({ cwd: root })(['version'])))?.[0] ?? 'unknown';
    if (isOlder(version, OLDEST_GIT))
      throw new UserError(`Version ${version} is too old. Install git ${OLDEST_GIT} or later.`);
    const repository = await openRepository(root, { exclude: [handoffDir] });
    const isPrivate = repository.storeFolder === repository.stateFolder;
    const message = `${version}${isPrivate ? '; snapshots go to .neuralrelay/git, since the project began without git' : ''}`;
    return { diagnosis: ok('git', message), repository };
  } catch (error) {
    return { diagnosis: problemFrom('git', error) };
  }
}

function examineChains(store: ChainStore): Diagnosis[] {
  return listChainIds(store).flatMap((id): Diagnosis[] => {
    const chain = openChain(store, id);
    return chain.kind === 'unreadable' ? [warning(`chain ${id}`, chain.problem)] : [];
  });
}
