// What would make a comparison worthless or harmful, found before anything is spent.
import { join } from 'node:path';
import { detectChecks } from '../evidence/checks/detect.ts';
import { tryBase } from '../evidence/measurer.ts';
import { sitePackages } from '../evidence/runs/inputs.ts';
import { namesRoot } from '../evidence/runs/scratch.ts';
import { asksToMendTests } from '../pipeline/mending.ts';
import { baseFault, withOutput } from '../pipeline/reasons.ts';
import { canFence } from '../processes/fencing.ts';
import { openRepository } from '../project/git/repository.ts';
import { fromRoot, isFile, namesIn } from '../project/paths.ts';
import { stepsIn } from '../project/shell/steps.ts';
import { type Check, DEFAULT_CHECK_TIMEOUT_MS } from '../protocol/plan.ts';
import { unique } from '../support/collections.ts';
import { UserError } from '../support/errors.ts';
import { duration, listSome, oneLine } from '../support/text.ts';
import type { ComparedTask, Comparison } from './compare-file.ts';
import { runHiddenCheck } from './hidden-files.ts';
import type { LendCopy } from './trial-copies.ts';

const PYTHON_INSTALL = /\b(pip3?|poetry|pipenv|pdm|conda) (install|add)\b/;

/** Refuses a check that would test the user's tree from any worktree. */
export function refuseFullPaths(comparison: Comparison): void {
  const check = allChecks(comparison).find((one) => namesRoot(one, comparison.root));
  if (check === undefined) return;
  throw new UserError(
    `The check of "${check.name}" (${oneLine(check.run, 200)}) has the project's full path in it, so it would test your tree and not a trial's. Write its paths from the project's root.`,
  );
}

/** The fence is all that holds the `plain` arm's commands, so without one the user must have allowed any command. */
export function refuseUnfenced({ arms }: Comparison): void {
  const isHeldByFence = arms.some(({ kind, plan }) => kind === 'plain' && plan.settings.permissions === 'checks');
  if (!isHeldByFence || canFence(process.env)) return;
  throw new UserError(
    'The plain arm may run any command, and nothing here can keep its writes to its copy. On Linux, install bubblewrap. To let it run as you with no fence, add "plain: { permissions: shell }" to the compare file.',
  );
}

/** Tries each hidden check on the base. Returns warnings. */
export async function preflight(comparison: Comparison, lend: LendCopy, signal: AbortSignal): Promise<string[]> {
  await refuseBase(comparison, lend, signal);
  const warnings = await lend((root) => pythonWarnings(comparison, root));
  for (const task of comparison.tasks) {
    const { check } = task;
    if (check !== undefined) warnings.push(...(await lend((root) => checkWarnings(task, check, root, signal))));
  }
  return warnings;
}

/** Now, since a trial that is refused for its base may come after others that were paid for. */
async function refuseBase({ tasks, arms }: Comparison, lend: LendCopy, signal: AbortSignal): Promise<void> {
  if (tasks.every(({ text }) => asksToMendTests(text))) return;
  for (const { checks, settings } of new Map(arms.map(({ plan }) => [JSON.stringify(plan.checks), plan])).values()) {
    const base = await lend(async (root) => {
      const repository = await openRepository(root, { exclude: [settings.handoffDir] });
      return tryBase({ repository, checks, signal, onCheck: () => {} });
    });
    const fault = baseFault(base, {});
    if (fault) throw new UserError(withOutput(fault));
  }
}

function allChecks({ root, arms, tasks }: Comparison): Check[] {
  const hidden = tasks.flatMap(({ name, check }) =>
    check === undefined ? [] : { name, run: check, cwd: '.', paths: [], timeoutMs: DEFAULT_CHECK_TIMEOUT_MS },
  );
  return [...arms.flatMap(({ plan }) => plan.checks ?? detectChecks(root)), ...hidden];
}

async function checkWarnings(task: ComparedTask, run: string, root: string, signal: AbortSignal): Promise<string[]> {
  const isExposed = (word: string): boolean =>
    isFile(join(root, word)) &&
    !/(^|\/)(\.?bin|node_modules)\//.test(word) &&
    !task.hidden.some(({ path }) => path === fromRoot(root, word));
  const exposed = unique(stepsIn(run).flat().filter(isExposed));
  const logFile = join(root, '.neuralrelay', 'check.log');
  const { outcome, detail } = await runHiddenCheck({ run, hidden: task.hidden, root, logFile, signal });
  const faults = [
    outcome === 'passed' && 'already passes before any work is done, so it cannot tell success from doing nothing.',
    outcome === 'cannot_start' && `cannot start, so it fails unless the task provides what it lacks: ${detail}`,
    outcome === 'timed_out' && `did not end within ${duration(DEFAULT_CHECK_TIMEOUT_MS)}.`,
    exposed.length > 0 &&
      `names ${listSome(exposed, 3)}, which agents can read and change. List under "hidden" what they should not.`,
  ];
  return faults.flatMap((fault) => (fault ? `The check of ${task.name} ${fault}` : []));
}

/** A virtual environment inside the project comes along. One outside it is shared with the user. */
async function pythonWarnings(comparison: Comparison, root: string): Promise<string[]> {
  const folders = unique((await Promise.all(allChecks(comparison).map((check) => sitePackages(check, root)))).flat());
  const isOwn = (folder: string): boolean => fromRoot(root, folder) !== undefined;
  const mayInstall = comparison.arms.some(
    ({ plan: { settings } }) =>
      settings.permissions === 'shell' || settings.allow.some((rule) => PYTHON_INSTALL.test(rule)),
  );
  // Any outside the worktree belong to the Python on the path, which `pip` would use.
  const shared = folders.find((folder) => !isOwn(folder) && namesIn(folder).length > 0);
  if (!mayInstall || shared === undefined) return [];
  return [
    `Agents may install Python packages, and ${shared} is shared with you and between trials. Activate a virtual environment that is inside the project.`,
  ];
}
