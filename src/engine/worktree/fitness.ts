// Before any spend: the checks must run in the worktree, and on its code.
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { LOG_FOLDER } from '../../chain/layout.ts';
import { checkSummaryOf } from '../../evidence/checks/check-run.ts';
import { detectChecks } from '../../evidence/checks/detect.ts';
import { runCheck } from '../../evidence/checks/run-check.ts';
import { NO_INSTALL, namesRoot } from '../../evidence/runs/scratch.ts';
import { setupFault } from '../../pipeline/reasons.ts';
import { isDisposable, isInstalled } from '../../project/copy/ignored-files.ts';
import { pythonOrigin } from '../../project/copy/python.ts';
import { isDistinctive, namesFolder } from '../../project/copy/relocation.ts';
import { openScratchCopy } from '../../project/copy/scratch-copy.ts';
import { isCode, isOfTests, kindOf } from '../../project/files.ts';
import { gitIn, orNone } from '../../project/git/command.ts';
import { splitRecords, toProjectPath } from '../../project/git/paths.ts';
import { textIn } from '../../project/manifests.ts';
import { fromRoot } from '../../project/paths.ts';
import { isPrivate } from '../../project/secrets/paths.ts';
import { untrackedFiles } from '../../project/worktrees/uncommitted.ts';
import type { CheckSummary } from '../../protocol/evidence.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { UserError } from '../../support/errors.ts';
import { listSome, oneLine } from '../../support/text.ts';
import type { WorktreeContext } from './place.ts';

const CARRY_IT = 'Name what it needs in .worktreeinclude, or have settings.worktree_setup make it.';

function leak(cause: string, remedy: string): UserError {
  return new UserError(`${cause}, so the checks would test your tree and not the worktree. ${remedy}`);
}

/** Refuses what leads to the user's tree from anywhere, and cannot be led elsewhere. */
export async function refuseLeaks({ origin, path, plan, repository }: WorktreeContext): Promise<void> {
  const { treeRoot } = origin;
  for (const check of plan.checks ?? detectChecks(repository.root)) {
    if (!namesRoot(check, repository.root, treeRoot)) continue;
    throw leak(
      `The check "${check.name}" (${oneLine(check.run, 200)}) has the project's full path in it`,
      "Write its paths from the project's root.",
    );
  }
  const file = await fileNaming(treeRoot, path);
  if (file)
    throw leak(`${oneLine(file)} has the project's full path in it`, 'Make the path relative, and commit that.');
}

/** A test or a tool's config in the worktree at `top` that names the user's folder. */
async function fileNaming(treeRoot: string, top: string): Promise<string | undefined> {
  if (!isDistinctive(treeRoot)) return undefined;
  const search = ['grep', '--files-with-matches', '-z', '-I', '--fixed-strings', '-e', treeRoot];
  const found = await orNone(gitIn({ cwd: top })(search));
  const isReadByChecks = (file: string): boolean =>
    isOfTests(kindOf(file))
      ? isCode(file)
      : kindOf(file) === 'config' && (!basename(file).startsWith('.') || /rc\b/.test(file));
  return splitRecords(found ?? Buffer.of()).find(
    (file) => isReadByChecks(file) && namesFolder(textIn(top, file), treeRoot),
  );
}

/** Runs the checks on the base, and refuses where they fare worse for being in a worktree. Returns the base. */
export async function provenBase(context: WorktreeContext): Promise<TreeId> {
  const { origin, repository, measurer } = context;
  const base = await repository.baseSnapshot();
  const { checks, tests } = (await measurer.measureBase(base)).measurement;
  const stray = tests.find(({ file }) => fromRoot(origin.treeRoot, resolve(repository.root, file)));
  if (stray) {
    const file = resolve(repository.root, stray.file);
    throw leak(`The check "${stray.check}" ran ${oneLine(file)}`, 'Have it find its files from the current folder.');
  }
  const python = pythonOrigin(context.path);
  if (python === 'original' || (python === 'unknown' && tests.some(({ file }) => file.endsWith('.py')))) {
    throw leak(
      'The project is installed in editable mode in a Python outside it, which cannot be led elsewhere',
      'Use a virtual environment inside the project.',
    );
  }
  const red = checks.filter(({ outcome }) => outcome === 'failed' || outcome === 'cannot_start');
  const lacking = red.length > 0 ? await leftBehind(context) : [];
  const helped = lacking.length > 0 ? await firstHelpedBy(lacking, red, base, context) : undefined;
  if (helped) {
    const { name, run } = helped.check;
    throw new UserError(
      `The check "${name}" (${oneLine(run, 200)}) fails in a worktree, and does better with files of yours that git does not have: ${oneLine(listSome(lacking, 8))}. ${CARRY_IT}`,
    );
  }
  const fault = setupFault(checks, context.plan);
  if (fault)
    throw new UserError(`${fault.message}\nIf it starts in your own tree, the worktree lacks a file. ${CARRY_IT}`);
  return base;
}

/** What the user's tree has and the worktree does not, apart from uncommitted work and caches. */
async function leftBehind({ origin, repository }: WorktreeContext): Promise<string[]> {
  const [ignored, untracked] = await Promise.all([origin.ignored(), untrackedFiles(origin)]);
  const secrets = untracked.filter(isPrivate).map((path) => toProjectPath(origin.prefix, path));
  return [...ignored, ...secrets].filter(
    (path) => !isDisposable(path) && !isInstalled(origin.root, path) && !existsSync(join(repository.root, path)),
  );
}

/** Tries red checks in a scratch copy that has those files. To try them in the user's tree would write there. */
async function firstHelpedBy(
  lacking: string[],
  red: CheckSummary[],
  base: TreeId,
  { origin, folder, signal }: WorktreeContext,
): Promise<CheckSummary | undefined> {
  const copy = await openScratchCopy(origin);
  try {
    await copy.fill({ tree: base, ignored: [...new Set([...(await origin.ignored()), ...lacking])], signal });
    const logFile = join(folder, LOG_FOLDER, 'worktree-trial.log');
    const request = { root: copy.root, logFile, signal, coverage: false, variables: NO_INSTALL };
    for (const without of red) {
      const { outcome, counts } = checkSummaryOf(await runCheck({ ...request, check: without.check }));
      if (outcome === 'passed' || (counts?.passed ?? 0) > (without.counts?.passed ?? 0)) return without;
    }
    return undefined;
  } finally {
    await copy.remove();
  }
}
