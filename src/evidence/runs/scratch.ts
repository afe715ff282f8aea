import { realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { treeMoves } from '../../project/copy/carry.ts';
import { confine } from '../../project/copy/confinement.ts';
import { mayBeBuilt } from '../../project/copy/ignored-files.ts';
import { pythonOrigin } from '../../project/copy/python.ts';
import { namesFolder, relocate } from '../../project/copy/relocation.ts';
import { openScratchCopy, type ScratchCopy } from '../../project/copy/scratch-copy.ts';
import { expandedSteps } from '../../project/shell/steps.ts';
import type { Check } from '../../protocol/plan.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { errorCode, errorMessage } from '../../support/errors.ts';
import { withTemporaryFolder } from '../../support/folders.ts';
import type { CheckRun } from '../checks/check-run.ts';
import { withoutLinters } from '../checks/linters.ts';
import { type Haste, runCheck } from '../checks/run-check.ts';
import { WarmRunner } from '../checks/warm-runner.ts';
import type { Content } from '../sources/edits.ts';
import type { Standby } from '../test-runners/observing/report.ts';
import { builtBesideSource, despiteBuildErrors } from './build.ts';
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
  /** For tests that may not compile against the replaced source, where the check builds them. */
  buildsRegardless?: true;
}

type Filling = Pick<ScratchRun, 'replace' | 'withBuildOutput'> & { tree: TreeId };

interface HastyRun extends Pick<Haste, 'isObserved' | 'stops'> {
  /** What to run for the check, and for its build. */
  command: (check: Check) => string;
  timeoutMs: number;
  files?: string[];
  /** Set where the command is the same from run to run, and its test runner may stay on between them. */
  standby?: Pick<Standby, 'titles' | 'stopsAtFailure'>;
}

/** The copy, filled with the measured tree, for many short runs of code that may do harm. Nothing is cached or logged. */
export interface LentCopy extends Pick<ScratchCopy, 'root' | 'put'> {
  refill(): Promise<unknown>;
  /** Builds first, where the tests need that. */
  run(check: Check, job: HastyRun): Promise<CheckRun>;
  leakOf: (path: string) => string | undefined;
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
  lend<T>(use: (copy: LentCopy) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export function createScratch(cached: CachedChecks, measured: TreeId): Scratch {
  const { repository, signal } = cached.options;
  const isBuilt = (path: string): boolean => mayBeBuilt(repository.root, path);
  let copy: ScratchCopy | undefined;
  let listed: Promise<string[]> | undefined;
  const ignored = (): Promise<string[]> => (listed ??= repository.ignored());

  async function fill({ tree, replace, withBuildOutput }: Filling): Promise<ScratchCopy> {
    copy ??= await openScratchCopy(repository);
    const all = await ignored();
    await copy.fill({ tree, replace, ignored: all.filter((path) => withBuildOutput || !isBuilt(path)), signal });
    return copy;
  }

  /** The check as it must be run in the copy, or why it cannot be. */
  function placed(written: Check, { top, root }: ScratchCopy): Check | CheckRun {
    const check = { ...written, run: relocate(written.run, treeMoves(repository, top)) };
    return namesRoot(check, root, repository.root)
      ? unmade(written, "a script has the project's full path in it")
      : check;
  }

  async function perform({ check: written, tree }: Subject, trial: ScratchRun): Promise<CheckRun> {
    const { doing, files } = trial;
    const filled = await fill({ ...trial, tree });
    const { root, top } = filled;
    const whole = placed(written, filled);
    if ('outcome' in whole) return whole;
    // A trial of some tests asks nothing of the linters, which may well find fault with a mix of two trees.
    const check = (files && withoutLinters(whole, root)) || whole;
    const build = await cached.buildOf(written, measured);
    if (build && !trial.withBuildOutput) {
      const tracked = [...(await repository.list(measured)).keys()];
      for (const path of builtBesideSource({ tracked, ignored: await ignored() }))
        rmSync(join(root, path), { force: true });
    }
    const job = { doing, files, build, where: { copy: root }, variables: NO_INSTALL };
    let run = await cached.perform(check, job);
    if (trial.buildsRegardless && run.outcome === 'failed' && !run.tests?.length && run.unloaded.length === 0) {
      const command = despiteBuildErrors(check, root);
      if (command !== undefined) run = await cached.perform({ ...check, run: command }, job);
    }
    return { ...run, check: whole, pythonOrigin: pythonOrigin(top) };
  }

  async function lend<T>(use: (copy: LentCopy) => Promise<T>): Promise<T> {
    const filling = { tree: measured, withBuildOutput: true };
    const lent = await fill(filling);
    const { root, top } = lent;
    return withTemporaryFolder(join(tmpdir(), 'neuralrelay-'), (spare) => {
      const { variables, within } = confine(top, spare);
      const logFile = join(spare, 'output.log');
      // From version 22, Node then compiles the test runner only once.
      variables.NODE_COMPILE_CACHE = join(spare, 'compiled');
      const runner = new WarmRunner(join(spare, 'next-run.json'));
      const changed = new Set<string>();
      const start = async (written: Check, { files, isObserved, stops, standby }: HastyRun): Promise<CheckRun> => {
        const check = placed(written, lent);
        if ('outcome' in check) return check;
        const warm = standby && { runner, standby: { ...standby, inbox: runner.inbox, changed: [...changed] } };
        if (warm) changed.clear();
        const haste = { isObserved, within, stops, warm };
        const request = { check, root, logFile, signal, files, coverage: false, haste };
        return runCheck({ ...request, variables: { ...NO_INSTALL, ...variables } });
      };
      return use({
        root,
        refill: () => runner.close().then(() => fill(filling)),
        put(path, text) {
          changed.add(join(realpathSync(root), path));
          lent.put(path, text);
        },
        leakOf: (path) => findLeak({ pythonOrigin: pythonOrigin(top) }, [path], []) ?? undefined,
        async run(check, job) {
          const { step } = (await cached.buildOf(check, measured)) ?? {};
          const adapted = (one: Check): Check => ({ ...one, run: job.command(one), timeoutMs: job.timeoutMs });
          const built = step && (await start(adapted(step), { ...job, isObserved: false }));
          if (built && built.outcome !== 'passed')
            return built.outcome === 'timed_out' ? built : unmade(check, `\`${step.run}\` failed`);
          const run = await start(adapted(check), job);
          return { ...run, durationMs: run.durationMs + (built?.durationMs ?? 0) };
        },
      }).finally(() => runner.close());
    });
  }

  return {
    ignored,
    lend,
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
  { pythonOrigin, isOfBuild }: Pick<CheckRun, 'pythonOrigin' | 'isOfBuild'>,
  source: readonly string[],
  ignored: readonly string[],
): string | null {
  const stem = (path: string): string => posix.join(posix.dirname(path), posix.basename(path).split('.')[0] ?? '');
  const stems = new Set(source.map(stem));
  const built = ignored.find((path) => /\.([cm]?js|so|pyd|node|class)$/.test(path) && stems.has(stem(path)));
  if (built !== undefined && !(isOfBuild && built.endsWith('js'))) return `${built} was built from the changed source`;

  const mayHaveLeaked = pythonOrigin === 'unknown' && source.some((path) => /\.pyx?$/.test(path));
  return pythonOrigin === 'original' || mayHaveLeaked
    ? 'an editable install leads into the project, and Python could not be kept to a scratch copy'
    : null;
}

/** Why a trial did not start at all. */
export function whyUnmade({ outcome, detail }: CheckRun): string | undefined {
  return outcome === 'cannot_start' ? detail?.replace(/\.$/, '') : undefined;
}
