import { textIn } from '../../project/manifests.ts';
import type { Observation } from '../../protocol/evidence.ts';
import type { MutantResult } from '../../protocol/mutants.ts';
import { passesTests, suitesOf } from '../../protocol/proof.ts';
import { groupBy } from '../../support/collections.ts';
import { errorCode, errorMessage } from '../../support/errors.ts';
import { count } from '../../support/text.ts';
import { type CheckRun, checkSummaryOf } from '../checks/check-run.ts';
import { Bench } from '../mutants/bench.ts';
import { mutantsOfChange } from '../mutants/change.ts';
import type { MadeMutant } from '../mutants/make.ts';
import { type Fates, MutantQueue, type Queued } from '../mutants/queue.ts';
import { reachingTests } from '../mutants/selections.ts';
import { standingFates } from '../mutants/standing.ts';
import { Trials } from '../mutants/trials.ts';
import type { Past } from '../past/history.ts';
import { newOrEdited } from '../past/match-tests.ts';
import { notice, type ProbeContext } from './probe.ts';

/** A few runs of the suite, within these bounds. */
const BUDGET = { suites: 3, leastMs: 60_000, mostMs: 5 * 60_000 };
/** The measurement has the rest. */
const MOST_FINDINGS = 10;
const NOT_GREEN = new Set(['test_newly_failing', 'test_did_not_load', 'check_failed', 'test_not_run']);

interface Question extends ProbeContext {
  base: Past;
  suites: CheckRun[];
  /** Of the changed files. */
  texts: ReadonlyMap<string, string>;
}

/** Breaks the changed lines on purpose, in a copy, and sees whether a test notices. */
export async function survivingMutants(context: ProbeContext): Promise<Observation[]> {
  const { pasts, runs, seen, repository, mutation } = context;
  const [base] = pasts;
  const isRed = seen.some(({ code, blocking }) => blocking && NOT_GREEN.has(code));
  const summaries = suitesOf(runs.map(checkSummaryOf), true).filter(passesTests);
  const suites = runs.filter((run) => summaries.some(({ check }) => check === run.check));
  if (base === undefined || mutation.budgetMs === 0 || isRed || suites.length === 0) return [];

  const started = performance.now();
  const { texts, mutants } = await mutantsOfChange(base, repository);
  if (mutants.length === 0) return [];
  const budgetMs = mutation.budgetMs ?? usualBudget(base);
  const question = { ...context, base, texts, suites: suites.toSorted((a, b) => a.durationMs - b.durationMs) };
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
  const { repository, tree, scratch, tests, pasts, base, texts, mutation } = question;
  const tracked = [...(await repository.list(tree)).keys()];
  const { fates, queued } = sortOut(mutants, question, tracked);
  if (queued.length === 0) return { fates };

  mutation.onStart(`trying ${count(queued.length, 'mutant')} of the changed lines`);
  const written = newOrEdited(tests, base.edits);
  const earlier = pasts.at(-1)?.edits.config.length === 0 ? (pasts.at(-1)?.measurement.mutation?.mutants ?? []) : [];
  const loaded = earlier.filter(({ status }) => status === 'killed' || status === 'survived').map(({ path }) => path);
  try {
    const obstacle = await scratch.lend(async (copy) => {
      const trials = new Trials(new Bench(copy, tracked, [...texts.keys()]), deadline, written);
      const queue = new MutantQueue(trials, { tests, written, loaded, leakOf: copy.leakOf }, fates);
      await queue.tryAll(queued);
      return trials.obstacle ?? queue.leak;
    });
    return { fates, obstacle };
  } catch (error) {
    // A full disk or an unreadable file costs the mutants, not the run.
    if (!errorCode(error)?.startsWith('E')) throw error;
    return { fates, obstacle: errorMessage(error) };
  }
}

/** Those whose fate is known without a trial, and the rest. Earlier survivors go first, since somebody waits to hear. */
function sortOut(
  mutants: readonly MadeMutant[],
  { repository, suites, pasts, tests, texts }: Question,
  tracked: readonly string[],
): { fates: Fates; queued: Queued[] } {
  const reaching = reachingTests(suites, { files: tracked, read: (path) => textIn(repository.root, path) });
  const standing = standingFates(pasts, tests);
  const shown = new Set(pasts.flatMap(({ measurement }) => measurement.observations.map(({ subject }) => subject)));
  const fates: Fates = new Map();
  const queued: Queued[] = [];
  for (const mutant of mutants.toSorted((a, b) => Number(shown.has(b.id)) - Number(shown.has(a.id)))) {
    const selections = reaching(mutant);
    const { fate, untried = selections } = standing(mutant, selections);
    if (selections.length === 0) fates.set(mutant.id, { status: 'uncovered' });
    else if (fate) fates.set(mutant.id, fate);
    else queued.push({ mutant, original: texts.get(mutant.path) ?? '', selections: untried });
  }
  return { fates, queued };
}
