import { realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { treeMoves } from '../../project/copy/carry.ts';
import { mayBeBuilt } from '../../project/copy/ignored-files.ts';
import { pythonOrigin } from '../../project/copy/python.ts';
import { namesFolder, relocate } from '../../project/copy/relocation.ts';
import { openScratchCopy, type ScratchCopy } from '../../project/copy/scratch-copy.ts';
import { expandedSteps } from '../../project/shell/steps.ts';
import type { Check } from '../../protocol/plan.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { errorCode, errorMessage } from '../../support/errors.ts';
import type { CheckRun } from '../checks/check-run.ts';
import type { Content } from '../sources/edits.ts';
import type { CachedChecks, Subject } from './cached-checks.ts';

/** A run of a check in a scratch copy of its tree. */
export interface ScratchRun {
  doing: string;
  /** The tree that is being measured, unless another is given. */
  tree?: TreeId;
  /** What differs from the tree. */
  replace?: { path: string; content: Content }[];
  /** Without them, the whole check. */
  files?: string[];
  /** Not where the source is replaced, so that what was built from today's would mislead. */
  withBuildOutput?: boolean;
  /** Set to run a trial again, rather than have it answered from the cache. */
  repeat?: true;
}

/** Shows whether tests that failed in a trial can pass in a copy at all. */
export const UNCHANGED: ScratchRun = { doing: 'running the same tests in a scratch copy', replace: [] };

/** The copy is as installed as the original. An install there would cost time, and might need the network. */
export const NO_INSTALL = { UV_NO_SYNC: '1', pnpm_config_verify_deps_before_run: 'false' };

/** Trials, one at a time, in one copy that is made for the first. */
export interface Scratch {
  /** What git ignores in the working tree. */
  ignored(): Promise<string[]>;
  run(check: Check, trial: ScratchRun): Promise<CheckRun>;
  close(): Promise<void>;
}

export function createScratch(cached: CachedChecks, measured: TreeId): Scratch {
  const { repository, signal } = cached.options;
  const isBuilt = (path: string): boolean => mayBeBuilt(repository.root, path);
  let copy: ScratchCopy | undefined;
  let listed: Promise<string[]> | undefined;
  const ignored = (): Promise<string[]> => {
    listed ??= repository.ignored();
    return listed;
  };

  async function perform({ check: written, tree }: Subject, trial: ScratchRun): Promise<CheckRun> {
    const { doing, files, replace = [], withBuildOutput } = trial;
    copy ??= await openScratchCopy(repository);
    const carried = (await ignored()).filter((path) => withBuildOutput || !isBuilt(path));
    await copy.fill({ tree, replace, ignored: carried, signal });
    const check = { ...written, run: relocate(written.run, treeMoves(repository, copy.top)) };
    if (namesRoot(check, copy.root, repository.root))
      return unmade(written, "a script has the project's full path in it");
    const run = await cached.perform(check, { doing, files, where: { copy: copy.root }, variables: NO_INSTALL });
    return { ...run, pythonOrigin: pythonOrigin(copy.top) };
  }

  return {
    ignored,
    async run(check, trial) {
      const subject = await cached.subjectOf(check, trial.tree ?? measured);
      const withBuildOutput = trial.withBuildOutput === true && (await ignored()).some(isBuilt);
      const key = [subject.state, trial.replace ?? [], trial.files, withBuildOutput, trial.repeat];
      return cached.once(key, () =>
        perform(subject, trial).catch((error: unknown) => {
          // A full disk or an unreadable file costs the trial, not the run.
          if (!errorCode(error)?.startsWith('E')) throw error;
          return unmade(check, errorMessage(error));
        }),
      );
    },
    close: async () => copy?.remove(),
  };
}

function unmade(check: Check, detail: string): CheckRun {
  const nothing = { tests: null, unloaded: [], flaky: [], diagnostics: [], coverage: null, exitCode: null };
  return { ...nothing, check, outcome: 'cannot_start', detail, durationMs: 0, whole: false };
}

/** Whether the check's command leads into `folder` from wherever it is started. */
export function namesRoot(check: Check, root: string, folder = root): boolean {
  const texts = [check.run, ...expandedSteps(check.run, join(root, check.cwd)).flat()];
  return [folder, realpathSync(folder)].some((path) => texts.some((text) => namesFolder(text, path)));
}

/** How today's version of these source files could have reached this run in a scratch copy. Null where it cannot. */
export function findLeak(
  { pythonOrigin }: CheckRun,
  source: readonly string[],
  ignored: readonly string[],
): string | null {
  const stem = (path: string): string => posix.join(posix.dirname(path), posix.basename(path).split('.')[0] ?? '');
  const stems = new Set(source.map(stem));
  const built = ignored.find((path) => /\.([cm]?js|so|pyd|node|class)$/.test(path) && stems.has(stem(path)));
  if (built !== undefined) return `${built} was built from the changed source`;

  const mayHaveLeaked = pythonOrigin === 'unknown' && source.some((path) => /\.pyx?$/.test(path));
  return pythonOrigin === 'original' || mayHaveLeaked
    ? 'an editable install leads into the project, and Python could not be kept to a scratch copy'
    : null;
}

/** Why a trial did not start at all. */
export function whyUnmade({ outcome, detail }: CheckRun): string | undefined {
  return outcome === 'cannot_start' ? detail?.replace(/\.$/, '') : undefined;
}
