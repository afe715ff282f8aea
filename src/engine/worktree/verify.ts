// Before any spend: the checks must run in the worktree, and on its code.
import { existsSync } from 'node:fs';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { LOG_FOLDER } from '../../chain/layout.ts';
import { fromRoot } from '../../config/paths.ts';
import { detectChecks } from '../../evidence/checks/detect.ts';
import { textOf } from '../../evidence/checks/project-files.ts';
import { performCheck, summaryOf } from '../../evidence/runs/check-run.ts';
import { carryIgnored, isDisposable, linkOuterModules } from '../../evidence/runs/ignored-files.ts';
import { namesRoot } from '../../evidence/runs/isolation.ts';
import { withoutSync } from '../../evidence/runs/scratch.ts';
import { isConfig } from '../../evidence/sources/file-roles.ts';
import { setupFault } from '../../pipeline/reasons.ts';
import type { CheckSummary } from '../../protocol/evidence.ts';
import { isCodeFile, isTestFile } from '../../protocol/file-kinds.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { UserError } from '../../support/errors.ts';
import { listSome, oneLine } from '../../support/text.ts';
import { gitIn, orNone } from '../../workspace/git/command.ts';
import { splitRecords, toProjectPath } from '../../workspace/git/paths.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { discard } from '../../workspace/worktrees/area.ts';
import { isInstalled } from '../../workspace/worktrees/carry.ts';
import { isPrivate } from '../../workspace/worktrees/departure.ts';
import { namesFolder } from '../../workspace/worktrees/relocation.ts';
import { untrackedFiles } from '../../workspace/worktrees/uncommitted.ts';
import type { Session } from '../session.ts';
import { sharedInstalls } from './python.ts';
import type { Site } from './session.ts';

const CARRY_IT = 'Name what it needs in .worktreeinclude, or have settings.worktree_setup make it.';

function leak(cause: string, remedy: string): UserError {
  return new UserError(`${cause}, so the checks would test your tree and not the worktree. ${remedy}`);
}

/** Refuses what leads to the user's tree from anywhere, and cannot be led elsewhere. */
export async function refuseLeaks({ origin, path, plan }: Site, { root }: Repository): Promise<void> {
  const { treeRoot } = origin;
  for (const check of plan.checks ?? detectChecks(root)) {
    if (!namesRoot(check, root, treeRoot)) continue;
    throw leak(
      `The check "${check.name}" (${oneLine(check.run, 200)}) has the project's full path in it`,
      "Write its paths from the project's root.",
    );
  }
  const file = await fileNaming(treeRoot, path);
  if (file)
    throw leak(`${oneLine(file)} has the project's full path in it`, 'Make the path relative, and commit that.');
  const install = (await sharedInstalls(origin, plan)).find(({ sources }) => sources.length === 0);
  if (install) {
    throw leak(
      `The project is installed in editable mode by ${oneLine(install.file)}`,
      'Use a virtual environment inside the project.',
    );
  }
}

/** A test or a tool's config in the worktree at `top` that names the user's folder. */
async function fileNaming(treeRoot: string, top: string): Promise<string | undefined> {
  // A path such as /app or /src/app turns up by chance, and in the config of containers.
  if (treeRoot.split(/[\\/]/).length <= 3) return undefined;
  const search = ['grep', '--files-with-matches', '-z', '-I', '--fixed-strings', '-e', treeRoot];
  const found = await orNone(gitIn({ cwd: top })(search));
  const isReadByChecks = (file: string): boolean =>
    isTestFile(file) ? isCodeFile(file) : isConfig(file) && (!basename(file).startsWith('.') || /rc\b/.test(file));
  return splitRecords(found ?? Buffer.of()).find(
    (file) => isReadByChecks(file) && namesFolder(textOf(top, file), treeRoot),
  );
}

/** Runs the checks on the base, and refuses where they fare worse for being in a worktree. */
export async function verifyBase(site: Site, session: Session, base: TreeId): Promise<void> {
  const { checks, tests } = (await session.checker.measureBase(base)).measurement;
  const stray = tests.find(({ file }) => fromRoot(site.origin.treeRoot, resolve(session.repository.root, file)));
  if (stray) {
    const file = resolve(session.repository.root, stray.file);
    throw leak(`The check "${stray.check}" ran ${oneLine(file)}`, 'Have it find its files from the current folder.');
  }
  const red = checks.filter(({ outcome }) => outcome === 'failed' || outcome === 'cannot_start');
  const lacking = red.length > 0 ? await leftBehind(site.origin, session.repository) : [];
  const helped = lacking.length > 0 ? await firstHelpedBy(lacking, red, { site, session, base }) : undefined;
  if (helped) {
    const { name, run } = helped.check;
    throw new UserError(
      `The check "${name}" (${oneLine(run, 200)}) fails in a worktree, and does better with files of yours that git does not have: ${oneLine(listSome(lacking, 8))}. ${CARRY_IT}`,
    );
  }
  const fault = setupFault(checks);
  if (fault)
    throw new UserError(`${fault.message}\nIf it starts in your own tree, the worktree lacks a file. ${CARRY_IT}`);
}

/** What the user's tree has and the worktree does not, apart from uncommitted work and caches. */
async function leftBehind(origin: Repository, worktree: Repository): Promise<string[]> {
  const [ignored, untracked] = await Promise.all([origin.ignored(), untrackedFiles(origin)]);
  const secrets = untracked.filter(isPrivate).map((path) => toProjectPath(origin.prefix, path));
  return [...ignored, ...secrets].filter(
    (path) => !isDisposable(path) && !isInstalled(origin.root, path) && !existsSync(join(worktree.root, path)),
  );
}

/** Tries red checks in a scratch copy that has those files. To try them in the user's tree would write there. */
async function firstHelpedBy(
  lacking: string[],
  red: CheckSummary[],
  { site, session, base }: { site: Site; session: Session; base: TreeId },
): Promise<CheckSummary | undefined> {
  const { repository, signal, folder } = session;
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'neuralrelay-copy-')));
  try {
    const root = await repository.checkout(base, join(scratch, basename(site.path)));
    await carryIgnored(site.origin, lacking, root, true);
    await carryIgnored(repository, await repository.ignored(), root, true);
    await linkOuterModules(repository, scratch);
    const logFile = join(folder, LOG_FOLDER, 'worktree-trial.log');
    for (const without of red) {
      const request = { check: withoutSync(without.check, root), root, logFile, signal, coverage: false };
      const { outcome, counts } = summaryOf(await performCheck(request));
      if (outcome === 'passed' || (counts?.passed ?? 0) > (without.counts?.passed ?? 0)) return without;
    }
    return undefined;
  } finally {
    await discard(scratch);
  }
}
