// Makes a worktree fit to run the checks in, for the first time or again.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ignoreInGit } from '../../chain/backup.ts';
import { LOG_FOLDER } from '../../chain/layout.ts';
import { checkEnvironment, execute } from '../../evidence/checks/execute.ts';
import { carry } from '../../project/copy/carry.ts';
import { isInstalled, isSurelyBuilt } from '../../project/copy/ignored-files.ts';
import { GitError } from '../../project/git/command.ts';
import { isCovered, toProjectPath } from '../../project/git/paths.ts';
import { setRef } from '../../project/git/refs.ts';
import { isFile } from '../../project/paths.ts';
import { carryClientSettings } from '../../project/worktrees/client-settings.ts';
import { includedFiles } from '../../project/worktrees/included.ts';
import { addWorktree, commitAt } from '../../project/worktrees/linked.ts';
import { type WorktreeExtras, writeLabel } from '../../project/worktrees/places.ts';
import { fillSubmodules } from '../../project/worktrees/submodules.ts';
import { uncommittedEntries } from '../../project/worktrees/uncommitted.ts';
import { DEFAULT_CHECK_TIMEOUT_MS } from '../../protocol/plan.ts';
import type { FileChange } from '../../protocol/tree.ts';
import { StoppedEarly, UserError } from '../../support/errors.ts';
import { duration, oneLine } from '../../support/text.ts';
import type { EngineOptions } from '../engine.ts';
import { rootIn, type WorktreeContext, type WorktreePlace } from './place.ts';

const LINES_SHOWN = 15;
const PERSONAL_NOTES = 'CLAUDE.local.md';

/** `startAt` is the commit to make the branch at, or null where the branch is there already. */
export async function checkOut(place: WorktreePlace, branch: string, startAt: string | null): Promise<void> {
  const { origin, path, folder } = place;
  writeLabel(path, { project: origin.root, chain: folder, furnishings: null });
  if (startAt !== null) await setRef(origin, `refs/heads/${branch}`, startAt, null);
  try {
    await addWorktree(origin, path, branch);
    await fillSubmodules(origin.treeRoot, path, `refs/heads/${branch}`, join(dirname(path), 'submodule-index'));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UserError(`Git could not check ${branch} out in a worktree. Put this right: ${error.message}`);
  }
  mkdirSync(rootIn(place), { recursive: true });
  ignoreInGit(rootIn(place));
}

/**
 * Carries over what git does not have, runs the set-up command, and does `finish`, which says what work it put back.
 * From then on, whatever changes in the worktree may be somebody's work.
 */
export async function prepareWorktree<T extends Pick<WorktreeExtras, 'restored'>>(
  context: WorktreeContext,
  { onPreparing, ifStopped }: Pick<EngineOptions, 'onPreparing'> & { ifStopped: string },
  finish: () => Promise<T>,
): Promise<T & WorktreeExtras> {
  const { origin, path, folder, plan, repository, signal } = context;
  try {
    const carried = await carryOver(context);
    const command = plan.settings.worktreeSetup;
    if (command) onPreparing?.(`Setting it up: ${oneLine(command, 200)}`);
    const setUp = command ? await runSetUp(command, context) : [];
    const finished = await finish();
    const { restored } = finished;
    const { tracked, untracked, ignored } = await uncommittedEntries(repository);
    const known = new Set([...carried, ...restored]);
    const generated = [...tracked, ...untracked, ...ignored].filter((entry) => !known.has(entry));
    const furnishings = { carried, setUp, restored, generated };
    writeLabel(path, { project: origin.root, chain: folder, furnishings });
    return { ...finished, ...furnishings };
  } catch (error) {
    throw signal.aborted ? new StoppedEarly(ifStopped) : error;
  }
}

/** Of what git ignores, data and secrets come only where the user has named them. */
async function carryOver({ origin, path, signal }: WorktreeContext): Promise<string[]> {
  const { root, treeRoot, prefix } = origin;
  const inProject = (file: string): string => toProjectPath(prefix, file);
  const [unseen, included] = await Promise.all([origin.ignored(), includedFiles(origin)]);
  const packages = unseen.filter((entry) => isInstalled(root, entry));
  const ignored = unseen.filter((entry) => packages.includes(entry) || isSurelyBuilt(entry));
  const notes = [PERSONAL_NOTES, prefix + PERSONAL_NOTES].filter((file) => isFile(join(treeRoot, file)));
  const covered = new Set(packages);
  const named = [...new Set([...included, ...notes])].map(inProject).filter((file) => !isCovered(file, covered));
  const carried = await carry(origin, path, { tree: (await commitAt(path, 'HEAD')) ?? '', ignored, named, signal });
  return [...new Set([...carried, ...carryClientSettings({ from: treeRoot, to: path }, prefix).map(inProject)])];
}

/** Returns what the command changed. */
async function runSetUp(run: string, { origin, folder, repository, signal }: WorktreeContext): Promise<FileChange[]> {
  const before = await repository.snapshot();
  const timeoutMs = DEFAULT_CHECK_TIMEOUT_MS;
  const { exitCode, timedOut, startError, output } = await execute({
    run,
    folder: repository.root,
    env: { ...checkEnvironment(process.env), NEURALRELAY_PROJECT: origin.root },
    timeoutMs,
    logFile: join(folder, LOG_FOLDER, 'worktree-setup.log'),
    signal,
  });
  if (exitCode === 0 && !timedOut) {
    const after = await repository.snapshot();
    // The run's commit leaves the set-up's lines out, however much later it is made.
    for (const tree of [before, after]) repository.pin(tree);
    return repository.changes(before, after);
  }
  const how = timedOut ? `did not end within ${duration(timeoutMs)}` : `failed (${startError ?? `exit ${exitCode}`})`;
  const lastLines = output.split('\n').filter(Boolean).slice(-LINES_SHOWN);
  throw new UserError(
    [
      `The set-up command (${oneLine(run, 200)}) ${how} in the worktree.`,
      ...lastLines.map((line) => `  ${oneLine(line, 200)}`),
      'Correct it, or settings.worktree_setup in neuralrelay.yaml.',
    ].join('\n'),
  );
}
