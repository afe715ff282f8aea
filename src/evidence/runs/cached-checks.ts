import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isCode, kindOf } from '../../project/files.ts';
import type { Repository } from '../../project/git/repository.ts';
import { namesIn } from '../../project/paths.ts';
import type { Check } from '../../protocol/plan.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { digest } from '../../support/digest.ts';
import { type CheckRun, showsNothing } from '../checks/check-run.ts';
import { runCheck } from '../checks/run-check.ts';
import type { Watch } from '../coverage/reach.ts';
import { afterBuild, type Build, buildOf } from './build.ts';
import { type Cache, openCache } from './cache.ts';
import { environmentOf, inputsOf } from './inputs.ts';

export interface CachedChecksOptions {
  repository: Repository;
  /** Set where that is a copy, to the project's root. Its packages are the original's, and nobody else edits it. */
  copyOf?: string;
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
  /** The change's statements, for a run in the working tree to trace. */
  watch?: Watch;
}

interface Job {
  /** In a copy, what its tests need. In the working tree that is found out. */
  build?: Build;
  doing: string;
  files?: string[];
  /** The working tree, by what it holds, or a scratch copy. */
  where: { tree: TreeId } | { copy: string };
  coverage?: boolean;
  watch?: Watch;
  variables?: NodeJS.ProcessEnv;
}

/** Nothing shows that a service, a clock or a global tool has changed, so a result is trusted for this long. */
export const SHARED_FOR_MS = 24 * 60 * 60_000;

/** Runs checks and keeps their results. */
export class CachedChecks {
  readonly repository: Repository;
  private readonly cache: Cache;
  // Worth another try after a resume, but not another wait at every stage.
  private readonly fleeting = new Map<string, CheckRun>();
  private readonly justMade = new Set<unknown>();
  private readonly builds = new Map<string, Promise<Build | undefined>>();
  /** The build that the working tree holds. */
  private built?: { key: string; run: CheckRun };
  private ranInPlace = false;

  constructor(readonly options: CachedChecksOptions) {
    this.repository = options.repository;
    this.cache = openCache(options.cacheFolder);
  }

  async subjectOf(check: Check, tree: TreeId): Promise<Subject> {
    const state = await stateOf(this.options, check, tree);
    return { check, tree, state: (await this.cache.read<string>([this.options.logFolder, 'same as', state])) ?? state };
  }

  /** The build that a check's tests run against, if any. It is read from the working tree, which `tree` must be like. */
  buildOf(check: Check, tree: TreeId): Promise<Build | undefined> {
    const key = digest([check.run, check.cwd, tree]);
    const build = this.builds.get(key) ?? buildOf(check, this.repository, tree);
    this.builds.set(key, build);
    return build;
  }

  /** Makes the build first, where the tests need one that the check does not make: an old one would hide a fault. */
  async perform(check: Check, { build: given, ...job }: Job): Promise<CheckRun> {
    const { where, variables } = job;
    const build = 'tree' in where ? await this.buildOf(check, where.tree) : given;
    if (build === undefined) return this.start(check, job);
    if (build.step === undefined) return { ...(await this.start(check, job)), isOfBuild: true };
    const key = digest([build.step, where]);
    const known = this.built?.key === key ? this.built.run : undefined;
    const run = known ?? (await this.start(build.step, { doing: build.step.run, where, variables }));
    if ('tree' in where) this.built = { key, run };
    return { ...afterBuild(await this.start(check, job), run), isOfBuild: true };
  }

  private async start(check: Check, { where, doing, coverage = false, ...job }: Job): Promise<CheckRun> {
    const { repository, logFolder, signal, onCheck, onTestPassed } = this.options;
    signal.throwIfAborted();
    onCheck(check.name, doing);
    const request = { ...job, check, coverage, signal, logFile: freeLogFile(logFolder, check) };
    if ('copy' in where) return runCheck({ ...request, root: where.copy });
    this.ranInPlace = true;
    removeStaleBytecode(repository.root, (await repository.list(where.tree)).keys());
    const tell = onTestPassed && ((): void => onTestPassed(check.name));
    return runCheck({ ...request, root: repository.root, onTestPassed: tell });
  }

  /** What this run stored under the key, or null. */
  async recall(key: unknown): Promise<CheckRun | null> {
    return this.fleeting.get(digest(key)) ?? this.cache.read<CheckRun>([this.options.logFolder, key]);
  }

  /** What this run stored under the key; else what `make` gives, which is stored, unless it is fleeting. */
  async once(key: unknown, make: () => Promise<CheckRun>, isFleeting?: (run: CheckRun) => boolean): Promise<CheckRun> {
    const known = await this.recall(key);
    if (known !== null) return known;
    const run = await make();
    this.justMade.add(key);
    if (run.outcome === 'timed_out' || isFleeting?.(run)) this.fleeting.set(digest(key), run);
    else if (hasEnded(run)) await this.store(key, run);
    return run;
  }

  store(key: unknown, run: CheckRun): Promise<void> {
    return this.cache.write([this.options.logFolder, key], run);
  }

  async fromEarlierRun({ state }: Subject): Promise<CheckRun | null> {
    const stored = await this.cache.read<{ at: number; run: CheckRun }>(['shared', state]);
    const isTrusted = stored !== null && Date.now() - stored.at < SHARED_FOR_MS && !showsNothing(stored.run);
    return isTrusted ? stored.run : null;
  }

  /** The tree as its checks left it. */
  async withByProducts(tree: TreeId): Promise<TreeId> {
    const after = await this.cache.read<TreeId>([this.options.logFolder, 'after', tree]);
    return after !== null && (await this.repository.has(after)) ? after : tree;
  }

  /** Runs the checks of a tree in turn. What they wrote is from then on no reason to run them again. */
  async runAll(
    checks: readonly Check[],
    tree: TreeId,
    run: (subject: Subject) => Promise<CheckRun>,
  ): Promise<CheckRun[]> {
    const subjects = await Promise.all(checks.map((check) => this.subjectOf(check, tree)));
    const results = new Map<Subject, CheckRun>();
    // An agent may have built something else since.
    this.built = undefined;
    for (const subject of subjects) results.set(subject, { ...(await run(subject)), check: subject.check });
    if (this.ranInPlace) await this.finish(tree, results);
    return [...results.values()];
  }

  private async finish(tree: TreeId, results: Map<Subject, CheckRun>): Promise<void> {
    const { repository, logFolder, copyOf } = this.options;
    this.ranInPlace = false;
    // What the checks write in a copy is gone by the next measurement.
    const after = copyOf === undefined ? await repository.snapshot() : tree;
    const written = await repository.changes(tree, after);
    if (after !== tree) await this.cache.write([logFolder, 'after', tree], after);
    const wasStill = !written.some(
      ({ path }) => isCode(path) || !['source', 'generated', 'doc'].includes(kindOf(path)),
    );
    for (const [subject, run] of results) {
      const state = copyOf === undefined ? await stateOf(this.options, subject.check, after) : subject.state;
      if (state !== subject.state) await this.cache.write([logFolder, 'same as', state], subject.state);
      if (!this.justMade.delete(subject.state) || !wasStill || !run.whole || run.reused || !hasEnded(run)) continue;
      for (const shared of new Set([subject.state, state]))
        await this.cache.write(['shared', shared], { at: Date.now(), run });
    }
  }
}

async function stateOf({ repository, copyOf }: CachedChecksOptions, check: Check, tree: TreeId): Promise<string> {
  const isInput = inputsOf(check);
  const inputs = check.paths.length === 0 ? tree : [...(await repository.list(tree))].filter(([path]) => isInput(path));
  const environment = await environmentOf(check, copyOf ?? repository.root);
  return digest([check.name, check.run, check.cwd, check.junit, check.coverage, inputs, environment, copyOf]);
}

function freeLogFile(logFolder: string, check: Check): string {
  mkdirSync(logFolder, { recursive: true });
  for (let number = 1; ; number += 1) {
    const file = join(logFolder, `check-${check.name.replace(/[^\w-]+/g, '-').slice(0, 60)}-${number}.log`);
    if (!existsSync(file)) return file;
  }
}

function hasEnded({ outcome }: CheckRun): boolean {
  return outcome !== 'timed_out' && outcome !== 'cannot_start';
}

/**
 * Python trusts its bytecode while the source has the same size and was written in the same second. An agent that
 * flips an operator, runs the tests and flips it back does just that, and the check would run code that is not there.
 */
function removeStaleBytecode(root: string, paths: Iterable<string>): void {
  for (const path of paths) {
    if (!path.endsWith('.py')) continue;
    const cache = join(root, dirname(path), '__pycache__');
    for (const name of namesIn(cache).filter((found) => found.startsWith(`${basename(path, '.py')}.`))) {
      try {
        if (statSync(join(cache, name)).mtimeMs <= statSync(join(root, path)).mtimeMs) rmSync(join(cache, name));
      } catch {
        // A cache that another user owns, such as a container's, is no reason not to run the check.
      }
    }
  }
}
