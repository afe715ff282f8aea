import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Check } from '../../protocol/plan.ts';
import { errorCode, errorMessage } from '../../support/errors.ts';
import type { Content } from '../sources/edits.ts';
import type { CheckRun } from './check-run.ts';
import { carryIgnored, isBuildOutput, linkOuterModules } from './ignored-files.ts';
import { pythonLeadsInto } from './isolation.ts';
import { makeDetour } from './python-detour.ts';
import type { Subject, Workbench } from './workbench.ts';

/** A run of a check in a scratch copy of its tree. */
export interface Trial {
  doing: string;
  /** What differs from the tree. With nothing, the trial shows whether the tests work in a copy at all. */
  replace: { path: string; content: Content }[];
  /** Undefined for the whole check. */
  files: string[] | undefined;
  /** False where the source is replaced, so that what was built from today's would mislead. */
  withBuildOutput: boolean;
  /** Set to run a trial again, rather than have it answered from the cache. */
  repeat?: true;
}

export interface Scratch {
  /** What git ignores in the working tree. */
  ignored(): Promise<string[]>;
  run(subject: Subject, trial: Trial): Promise<CheckRun>;
}

export function createScratch(workbench: Workbench): Scratch {
  const { repository } = workbench;
  let listed: Promise<string[]> | undefined;
  const ignored = (): Promise<string[]> => {
    listed ??= repository.ignored();
    return listed;
  };

  async function makeCopy(folder: string, { tree }: Subject, { replace, withBuildOutput }: Trial): Promise<string> {
    const stored = replace.flatMap(({ path, content }) =>
      typeof content === 'string' ? [] : [{ path, version: content }],
    );
    const copy = await repository.checkout(
      await repository.withFiles(tree, stored),
      join(folder, basename(repository.treeRoot)),
    );
    for (const { path, content } of replace) {
      if (typeof content !== 'string') continue;
      // Removed first, in case it is a link that leads out of the copy.
      await rm(join(copy, path), { force: true });
      await mkdir(dirname(join(copy, path)), { recursive: true });
      await writeFile(join(copy, path), content);
    }
    await carryIgnored(repository, await ignored(), copy, withBuildOutput);
    await linkOuterModules(repository, folder);
    return copy;
  }

  async function perform(subject: Subject, trial: Trial): Promise<CheckRun> {
    const folder = await realpath(await mkdtemp(join(tmpdir(), 'neuralrelay-copy-')));
    try {
      const copy = await makeCopy(folder, subject, trial);
      const { root } = repository;
      const detour = (await pythonLeadsInto(root, subject.check))
        ? await makeDetour(join(folder, 'neuralrelay-python'), { root, copy })
        : undefined;
      const run = await workbench.perform({
        check: withoutSync(subject.check, copy),
        doing: trial.doing,
        files: trial.files,
        where: { copy },
        coverage: false,
        variables: detour?.variables,
      });
      return { ...run, pythonOrigin: detour?.origin() };
    } finally {
      await rm(folder, { recursive: true, force: true, maxRetries: 2 }).catch(() => undefined);
    }
  }

  return {
    ignored,
    async run(subject, trial) {
      const withBuildOutput = trial.withBuildOutput && (await ignored()).some(isBuildOutput);
      const key = [subject.state, trial.replace, trial.files, withBuildOutput, trial.repeat];
      return workbench.once(key, () => perform(subject, trial).catch((error: unknown) => unmade(subject.check, error)));
    },
  };
}

/** uv would install the copy into the linked environment, in place of the user's project. */
export function withoutSync(check: Check, copy: string): Check {
  const usesUv =
    /\buv\b/.test(check.run) || [copy, join(copy, check.cwd)].some((folder) => existsSync(join(folder, 'uv.lock')));
  if (!usesUv) return check;
  return {
    ...check,
    run: `${process.platform === 'win32' ? 'set UV_NO_SYNC=1&&' : 'export UV_NO_SYNC=1;'} ${check.run}`,
  };
}

/** A full disk or an unreadable file costs the trial, not the run. */
function unmade(check: Check, error: unknown): CheckRun {
  if (!errorCode(error)?.startsWith('E')) throw error;
  const nothing = { tests: null, unloaded: [], flaky: [], diagnostics: [], coverage: null, exitCode: null };
  return { ...nothing, check, outcome: 'cannot_start', detail: errorMessage(error), durationMs: 0, whole: false };
}
