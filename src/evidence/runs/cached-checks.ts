import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { isCode, kindOf } from '../../project/files.ts';
import type { Repository } from '../../project/git/repository.ts';
import type { Check } from '../../protocol/plan.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { digest } from '../../support/digest.ts';
import { type CheckRun, showsNothing } from '../checks/check-run.ts';
import { runCheck } from '../checks/run-check.ts';
import { removeStaleBytecode } from './bytecode.ts';
import { openCache } from './cache.ts';
import { environmentOf } from './environment.ts';
import { inputsOf } from './inputs.ts';

export interface CachedChecksOptions {
  repository: Repository;
  /** One run's own. Results are kept by it, so a resumed run must be given the same one. */
  logFolder: string;
  cacheFolder: string;
  signal: AbortSignal;
  /** For the live view: ('test', 'npm test'), ('test', 'rerunning 2 failures'). */
  onCheck: (name: string, doing: string) => void;
  /** Told as soon as a check is known to pass a test, which may be long before it ends. */
  onTestPassed?: (name: string) => void;
}

/** A check, and all that its result depends on. */
export interface Subject {
  check: Check;
  tree: TreeId;
  /** Equal where the check has nothing new to run on. */
  state: string;
}

interface Job {
  check: Check;
  doing: string;
  files?: string[];
  /** The working tree, by what it holds, or a scratch copy. */
  where: { tree: TreeId } | { copy: string };
  coverage: boolean;
  variables?: NodeJS.ProcessEnv;
}

/** Runs checks and keeps their results. */
export interface CachedChecks {
  repository: Repository;
  signal: AbortSignal;
  subjectOf(check: Check, tree: TreeId): Promise<Subject>;
  perform(job: Job): Promise<CheckRun>;
  /** What this run stored under the key, or null. */
  recall(key: unknown): Promise<CheckRun | null>;
  /** What this run stored under the key; else what `make` gives, which is stored, unless it is fleeting. */
  once(key: unknown, make: () => Promise<CheckRun>, isFleeting?: (run: CheckRun) => boolean): Promise<CheckRun>;
  fromEarlierRun(subject: Subject): Promise<CheckRun | null>;
  /** The tree as its checks left it. */
  withByProducts(tree: TreeId): Promise<TreeId>;
  /** Call when the checks of a tree are done: what they wrote is from then on no reason to run them again. */
  finish(results: readonly { subject: Subject; run: CheckRun }[]): Promise<void>;
}

/** Nothing shows that a service, a clock or a global tool has changed, so a result is trusted for this long. */
const SHARED_FOR_MS = 24 * 60 * 60_000;

export function cacheChecks(options: CachedChecksOptions): CachedChecks {
  const { repository, logFolder, cacheFolder, signal, onCheck, onTestPassed } = options;
  const cache = openCache(cacheFolder);
  // Worth another try after a resume, but not another wait at every stage.
  const fleeting = new Map<string, CheckRun>();
  const justMade = new Set<unknown>();
  let ranInPlace = false;

  async function stateOf(check: Check, tree: TreeId): Promise<string> {
    const isInput = inputsOf(check);
    const inputs =
      check.paths.length === 0 ? tree : [...(await repository.list(tree))].filter(([path]) => isInput(path));
    return digest([
      check.name,
      check.run,
      check.cwd,
      check.junit,
      check.coverage,
      inputs,
      await environmentOf(check, repository.root),
    ]);
  }

  function freeLogFile(check: Check): string {
    mkdirSync(logFolder, { recursive: true });
    for (let number = 1; ; number += 1) {
      const file = join(logFolder, `check-${check.name.replace(/[^\w-]+/g, '-').slice(0, 60)}-${number}.log`);
      if (!existsSync(file)) return file;
    }
  }

  async function recall(key: unknown): Promise<CheckRun | null> {
    return fleeting.get(digest(key)) ?? cache.read<CheckRun>([logFolder, key]);
  }

  return {
    repository,
    signal,
    recall,
    async subjectOf(check, tree) {
      const state = await stateOf(check, tree);
      return { check, tree, state: (await cache.read<string>([logFolder, 'same as', state])) ?? state };
    },
    async perform({ check, doing, files, where, coverage, variables }) {
      signal.throwIfAborted();
      onCheck(check.name, doing);
      if ('tree' in where) {
        ranInPlace = true;
        removeStaleBytecode(repository.root, (await repository.list(where.tree)).keys());
      }
      return runCheck({
        check,
        root: 'copy' in where ? where.copy : repository.root,
        logFile: freeLogFile(check),
        signal,
        files,
        coverage,
        variables,
        onTestPassed: onTestPassed && 'tree' in where ? () => onTestPassed(check.name) : undefined,
      });
    },
    async once(key, make, isFleeting) {
      const known = await recall(key);
      if (known !== null) return known;
      const run = await make();
      justMade.add(key);
      if (run.outcome === 'timed_out' || isFleeting?.(run)) fleeting.set(digest(key), run);
      else if (hasEnded(run)) await cache.write([logFolder, key], run);
      return run;
    },
    async fromEarlierRun({ state }) {
      const stored = await cache.read<{ at: number; run: CheckRun }>(['shared', state]);
      const isTrusted = stored !== null && Date.now() - stored.at < SHARED_FOR_MS && !showsNothing(stored.run);
      return isTrusted ? stored.run : null;
    },
    async withByProducts(tree) {
      const after = await cache.read<TreeId>([logFolder, 'after', tree]);
      return after !== null && (await repository.has(after)) ? after : tree;
    },
    async finish(results) {
      const tree = results[0]?.subject.tree;
      if (tree === undefined || !ranInPlace) return;
      ranInPlace = false;
      const after = await repository.snapshot();
      const written = await repository.changes(tree, after);
      if (after !== tree) await cache.write([logFolder, 'after', tree], after);
      const wasStill = !written.some(
        ({ path }) => isCode(path) || !['source', 'generated', 'doc'].includes(kindOf(path)),
      );
      for (const { subject, run } of results) {
        const state = await stateOf(subject.check, after);
        if (state !== subject.state) await cache.write([logFolder, 'same as', state], subject.state);
        if (!justMade.delete(subject.state) || !wasStill || !run.whole || run.reused || !hasEnded(run)) continue;
        for (const shared of new Set([subject.state, state]))
          await cache.write(['shared', shared], { at: Date.now(), run });
      }
    },
  };
}

function hasEnded({ outcome }: CheckRun): boolean {
  return outcome !== 'timed_out' && outcome !== 'cannot_start';
}
