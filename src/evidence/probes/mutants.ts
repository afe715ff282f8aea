import { textIn } from '../../project/manifests.ts';
import { type MeasuredTest, type Observation, testId } from '../../protocol/evidence.ts';
import type { MutantResult } from '../../protocol/mutants.ts';
import { passesTests, suitesOf } from '../../protocol/proof.ts';
import { groupBy } from '../../support/collections.ts';
import { errorCode, errorMessage } from '../../support/errors.ts';
import { count } from '../../support/text.ts';
import { type CheckRun, checkSummaryOf } from '../checks/check-run.ts';
import { Bench } from '../mutants/bench.ts';
import { type ChangedFile, mutantsOfChange } from '../mutants/change.ts';
import { applyMutant, languageOf, type MadeMutant } from '../mutants/make.ts';
import { reachingTests, type Selection } from '../mutants/selections.ts';
import { standingFates } from '../mutants/standing.ts';
import { type Fate, Trials } from '../mutants/trials.ts';
import type { Past } from '../past/history.ts';
import { newOrEdited } from '../past/match-tests.ts';
import type { LentCopy } from '../runs/scratch.ts';
import { notice, type ProbeContext } from './probe.ts';

/** A few runs of the suite, within these bounds. */
const BUDGET = { suites: 3, leastMs: 60_000, mostMs: 5 * 60_000 };
/** The measurement has the rest. */
const MOST_FINDINGS = 10;
const NOT_GREEN = new Set(['test_newly_failing', 'test_did_not_load', 'check_failed', 'test_not_run']);

interface Question extends ProbeContext {
  base: Past;
  suites: CheckRun[];
  files: ReadonlyMap<string, ChangedFile>;
}

type Fates = Map<string, Fate & Pick<MutantResult, 'durationMs'>>;

/** Breaks the changed lines on purpose, in a copy, and sees whether a test notices. */
export async function survivingMutants(context: ProbeContext): Promise<Observation[]> {
  const { pasts, runs, seen, repository, read, mutation } = context;
  const [base] = pasts;
  const isRed = seen.some(({ code, blocking }) => blocking && NOT_GREEN.has(code));
  const summaries = suitesOf(runs.map(checkSummaryOf), true).filter(passesTests);
  const suites = runs.filter((run) => summaries.some(({ check }) => check === run.check));
  if (base === undefined || mutation.budgetMs === 0 || isRed || suites.length === 0) return [];

  const started = performance.now();
  const { files, mutants } = await mutantsOfChange(base, repository, read);
  if (mutants.length === 0) return [];
  const budgetMs = mutation.budgetMs ?? usualBudget(base);
  const question = { ...context, base, files, suites: suites.toSorted((a, b) => a.durationMs - b.durationMs) };
  const { fates, obstacle } = await tryMutants(mutants, question, started + budgetMs);
  const results = mutants.map(({ edit: _, needs: __, ...mutant }): MutantResult => {
    return { ...mutant, status: 'left', ...fates.get(mutant.id) };
  });
  mutation.record({ mutants: results, budgetMs, durationMs: Math.round(performance.now() - started), obstacle });

  const untried = count(results.filter(({ status }) => status === 'left').length, 'mutant');
  const notes = obstacle ? [notice('not_checked', 'mutants', `${untried} could not be tried: ${obstacle}`)] : [];
  return [...survivorsIn(results), ...notes];
}

function usualBudget({ measurement }: Past): number {
  const suiteMs = suitesOf(measurement.checks, true).reduce((total, { durationMs }) => total + durationMs, 0);
  return Math.min(BUDGET.mostMs, Math.max(BUDGET.leastMs, BUDGET.suites * suiteMs));
}

/** One for each line: a test that catches it often catches its neighbour too. */
function survivorsIn(results: readonly MutantResult[]): Observation[] {
  const survivors = results.filter(({ status }) => status === 'survived');
  return [...groupBy(survivors, ({ path, line }) => `${path}:${line}`).values()]
    .flatMap(([first]) => first ?? [])
    .slice(0, MOST_FINDINGS)
    .map((mutant) => ({
      ...notice('mutant_survived', mutant.id, 'With this edit, every test still passes.', [mutant.path]),
      line: mutant.line,
    }));
}

async function tryMutants(
  mutants: readonly MadeMutant[],
  question: Question,
  deadline: number,
): Promise<{ fates: Fates; obstacle?: string }> {
  const { repository, tree, scratch, suites, tests, pasts, files, mutation } = question;
  const tracked = [...(await repository.list(tree)).keys()];
  const reaching = reachingTests(suites, { files: tracked, read: (path) => textIn(repository.root, path) });
  const standing = standingFates(pasts, tests);
  const fates: Fates = new Map();
  const queue: [MadeMutant, Selection[]][] = [];
  for (const mutant of mutants) {
    const selections = reaching(mutant);
    const { fate, untried = selections } = selections.length === 0 ? UNCOVERED : standing(mutant, selections);
    if (fate) fates.set(mutant.id, fate);
    else queue.push([mutant, untried]);
  }
  if (queue.length === 0) return { fates };
  // Somebody is waiting to hear of these.
  const survivors = new Set(pasts.flatMap(({ measurement }) => measurement.observations.map(({ subject }) => subject)));
  queue.sort(([a], [b]) => Number(survivors.has(b.id)) - Number(survivors.has(a.id)));

  mutation.onStart(`trying ${count(queue.length, 'mutant')} of the changed lines`);
  try {
    const obstacle = await scratch.lend((copy) => {
      const trials = new Trials(new Bench(copy, tracked, [...files.keys()]), deadline, writtenTests(question));
      return tryEach(queue, trials, fates, { ...question, copy });
    });
    return { fates, obstacle };
  } catch (error) {
    // A full disk or an unreadable file costs the mutants, not the run.
    if (!errorCode(error)?.startsWith('E')) throw error;
    return { fates, obstacle: errorMessage(error) };
  }
}

const UNCOVERED = { fate: { status: 'uncovered' }, untried: undefined } as const;

function writtenTests({ tests, base }: Question): MeasuredTest[] {
  return newOrEdited(tests, base.edits);
}

/** Fills in `fates`, and says what got in the way. */
async function tryEach(
  queue: readonly [MadeMutant, Selection[]][],
  trials: Trials,
  fates: Fates,
  question: Question & { copy: LentCopy },
): Promise<string | undefined> {
  const { tests, files, copy } = question;
  const likely = new Set(writtenTests(question));
  /** Whether the tests load the copy's version of a file. Until that is known, a pass shows nothing. */
  const isLoaded = new Map<string, boolean>();
  let leak: string | undefined;
  for (const [mutant, selections] of queue) {
    const { path } = mutant;
    const original = files.get(path)?.text ?? '';
    const started = performance.now();
    const attempt = (text: string): Promise<Fate> => trials.try({ path, original, text }, selections, [...likely]);
    const isWorthTrying = isLoaded.get(path) !== false && trials.remainingMs > 0;
    let fate: Fate = isWorthTrying ? await attempt(applyMutant(original, mutant)) : { status: 'left' };
    if (fate.status === 'survived' && !isLoaded.has(path)) {
      const trapped = await attempt(original + languageOf(path)?.trap);
      if (trapped.status === 'left') fate = trapped;
      else isLoaded.set(path, trapped.status !== 'survived');
    } else if (fate.status === 'killed') isLoaded.set(path, true);

    if (isLoaded.get(path) === false) {
      const ranThere = selections.some(({ run }) => run.coverage?.[path]?.ran.length);
      const cause = copy.leakOf(path) ?? (ranThere ? `the tests do not load a scratch copy's ${path}` : undefined);
      leak ??= cause;
      fate = { status: cause === undefined ? 'uncovered' : 'left' };
    }
    const killer = tests.find((test) => testId(test) === fate.killedBy);
    if (killer) likely.add(killer);
    fates.set(mutant.id, isWorthTrying ? { ...fate, durationMs: Math.round(performance.now() - started) } : fate);
  }
  return trials.obstacle ?? leak;
}
