// Runs the project's old tests, and each arm's, on the base and on the source of every arm that did the same task.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckRun } from '../evidence/checks/check-run.ts';
import { detectChecks } from '../evidence/checks/detect.ts';
import { textReader } from '../evidence/past/history.ts';
import { CachedChecks } from '../evidence/runs/cached-checks.ts';
import { createScratch, findLeak, type ScratchRun, whyUnmade } from '../evidence/runs/scratch.ts';
import { isAmong } from '../evidence/sources/declarations.ts';
import { splitInlineTests } from '../evidence/sources/dialects.ts';
import { type Edits, pathsOf, readEdits } from '../evidence/sources/edits.ts';
import { withKinds } from '../evidence/sources/kinds.ts';
import { listsPackages } from '../project/files.ts';
import { gitIn } from '../project/git/command.ts';
import { openRepository, type Repository } from '../project/git/repository.ts';
import { treesAround } from '../project/modules/sources.ts';
import { type TestResult, testId } from '../protocol/evidence.ts';
import type { Check, Plan } from '../protocol/plan.ts';
import { mayRunTests } from '../protocol/proof.ts';
import type { TreeId } from '../protocol/tree.ts';
import { type Regressions, regressionsOf, type Showing } from './analysis/regressions.ts';
import type { Trial } from './analysis/trial.ts';
import { runHiddenCheck } from './hidden-files.ts';

interface Setting {
  /** The project's root, in an untouched copy and in the user's tree. */
  root: string;
  userRoot: string;
  plan: Plan;
  signal: AbortSignal;
}

interface Change {
  trial: Trial;
  tree: TreeId;
  edits: Edits;
}

/** The tests of one author, under one check, that pass on the base. */
interface Suite {
  check: Check;
  author: Change | undefined;
  guards: Result[];
  unloaded: string[];
}

type Result = Pick<TestResult, 'file' | 'name' | 'status'>;
type Run = (check: Check, change: Change | undefined, tests: Change | undefined, repeat?: true) => Promise<CheckRun>;

/** `round` has one trial for each arm. Gives each one's regressions. Rejects when aborted. */
export async function crossCheck(round: readonly Trial[], setting: Setting): Promise<Map<Trial, Regressions>> {
  const { root, plan, signal } = setting;
  const repository = await openRepository(root, { exclude: [] });
  const base = await repository.baseSnapshot();
  const changes: Change[] = [];
  for (const trial of round) changes.push(await readChange(trial, repository, base, setting));
  await checkOut(repository, base);

  const logFolder = join(root, '.neuralrelay', 'logs');
  const cacheFolder = join(logFolder, 'cache');
  const cached = new CachedChecks({ repository, signal, logFolder, cacheFolder, onCheck() {} });
  let scratch = createScratch(cached, base);
  const run: Run = async (check, change, tests, repeat) => {
    const tree = change?.tree ?? base;
    const replace = change === tests ? [] : await swapTests(repository, tree, change, tests);
    const files = tests && pathsOf(tests.edits.tests.filter(({ outlines }) => outlines.after.tests.length > 0));
    const some = tests !== change && files?.length ? files : undefined;
    return scratch.run(check, { doing: '', tree, replace, files: some, repeat, buildsRegardless: true });
  };
  try {
    const suites: Suite[] = [];
    for (const check of (plan.checks ?? detectChecks(root)).filter(mayRunTests)) {
      for (const author of [undefined, ...changes.filter(({ edits }) => edits.tests.length > 0)]) {
        const atBase = await run(check, undefined, author);
        const guards = resultsIn(atBase).filter(({ status }) => status === 'passed');
        suites.push({ check, author, guards, unloaded: atBase.unloaded.map(({ file }) => file) });
      }
    }
    const shown = new Map<Trial, Showing>();
    // Last, those whose packages are installed over the base's.
    for (const change of changes.toSorted((a, b) => Number(needsPackages(a)) - Number(needsPackages(b)))) {
      const lacksPackages = needsPackages(change) && !(await setUp(change, repository, setting));
      if (needsPackages(change) && !lacksPackages) {
        // A scratch knows only the ignored folders that were there at its first run.
        await scratch.close();
        scratch = createScratch(cached, change.tree);
      }
      const showing = await show(change, suites, run);
      if (lacksPackages && showing.failed.length > 0)
        showing.unknown ??= 'it changes the list of packages, and no `worktree_setup` installed them';
      shown.set(change.trial, showing);
    }
    return new Map([...shown].map(([trial, own]) => [trial, regressionsOf(own, [...shown.values()])]));
  } finally {
    await scratch.close();
  }
}

async function show(change: Change, suites: readonly Suite[], run: Run): Promise<Showing> {
  const success = change.trial.success === true;
  const unloaded = suites.flatMap((suite) => (suite.author === change ? suite.unloaded : []));
  const tried = suites.filter(({ guards }) => guards.length > 0);
  const unknown = tried.length > 0 ? null : 'no test passes on the base in a scratch copy';
  const showing: Showing = { success, failed: [], rewritten: [], unloaded, unknown };
  for (const { check, author, guards } of tried) {
    const first = await run(check, change, author);
    showing.unknown ??= whyUnmade(first) ?? findLeak(first, pathsOf(change.edits.source), []);
    const once = failingIn(first, guards);
    // One that fails only once is flaky.
    const failed = once.length > 0 ? failingIn(await run(check, change, author, true), once) : [];
    showing.failed.push(...failed.map((test) => ({ test: idOf(test), from: author?.trial.arm ?? null })));
    if (author !== undefined || failed.length === 0) continue;
    const leftRed = failingIn(await run(check, change, change), failed);
    showing.rewritten.push(...failed.filter((test) => !leftRed.includes(test)).map(idOf));
  }
  return showing;
}

/** A check that gives no results test by test counts as one test. */
function resultsIn({ tests, check, outcome }: CheckRun): Result[] {
  return tests ?? [{ file: '', name: check.name, status: outcome === 'passed' ? 'passed' : 'failed' }];
}

function idOf(test: Result): string {
  return test.file === '' ? test.name : testId(test);
}

/** A test with no result has failed only if something kept it from running: its name may hold a time or a port. */
function failingIn(run: CheckRun, guards: readonly Result[]): Result[] {
  const statuses = new Map(resultsIn(run).map((test) => [idOf(test), test.status]));
  const brokeOff = run.outcome === 'timed_out' || (run.outcome === 'failed' && !run.tests?.length);
  const unloaded = run.unloaded.map(({ file }) => file);
  return guards.filter((test) => {
    const status = statuses.get(idOf(test));
    return status === undefined ? brokeOff || isAmong(test.file, unloaded) : status === 'failed';
  });
}

/** Takes a change's own tests out before it puts another's in, since two arms may use one path, or one name in Go. */
async function swapTests(
  repository: Repository,
  tree: TreeId,
  change: Change | undefined,
  author: Change | undefined,
): Promise<ScratchRun['replace']> {
  // A new helper stays, since the change's config may name it.
  const own = change?.edits.tests.filter(
    (edit) => edit.before || edit.outlines.after.tests[0] || edit.path.endsWith('.go'),
  );
  const contents = new Map(own?.map(({ path, earlierTests }) => [path, earlierTests]));
  const read = textReader(repository);
  for (const { path, after, earlierTests } of author?.edits.tests ?? []) {
    // Only a Rust file that holds source too has its earlier tests as a text.
    if (typeof earlierTests !== 'string') contents.set(path, after);
    else {
      const { source } = await splitInlineTests(await read((await repository.list(tree)).get(path) ?? null));
      contents.set(path, source + (await splitInlineTests(await read(after))).tests);
    }
  }
  return [...contents].map(([path, content]) => ({ path, content }));
}

/** From the kept diff, since the trial's own copy is gone. */
async function readChange(trial: Trial, repository: Repository, base: TreeId, setting: Setting): Promise<Change> {
  const diff = join(setting.userRoot, trial.folder, 'change.diff');
  const git = gitIn({ cwd: repository.treeRoot, config: ['core.autocrlf=false', 'apply.whitespace=nowarn'] });
  await checkOut(repository, base);
  if (statSync(diff).size > 0) await git(['apply', diff]);
  const tree = await repository.snapshot();
  const changes = await repository.changes(base, tree);
  const read = textReader(repository);
  const trees = await treesAround(repository, { from: base, to: tree, changes }, read);
  const kinded = await withKinds(changes, { ...trees, ranAsTests: new Set(), rules: setting.plan.settings.files });
  return { trial, tree, edits: await readEdits(kinded, read) };
}

/** In two steps, since a checkout removes only the files that its index knows. */
async function checkOut(repository: Repository, tree: TreeId): Promise<void> {
  const index = join(repository.stateFolder, 'index-compare');
  for (const one of [await repository.snapshot(), tree]) await repository.checkout(one, repository.treeRoot, index);
}

function needsPackages({ edits }: Change): boolean {
  return pathsOf(edits.config).some(listsPackages);
}

async function setUp(change: Change, repository: Repository, setting: Setting): Promise<boolean> {
  const { root, userRoot, plan, signal } = setting;
  const run = plan.settings.worktreeSetup;
  if (run === undefined) return false;
  const logFile = join(userRoot, change.trial.folder, 'setup.log');
  await checkOut(repository, change.tree);
  return (await runHiddenCheck({ run, hidden: [], root, logFile, signal })).outcome === 'passed';
}
