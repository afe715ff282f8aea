import { textIn } from '../../project/manifests.ts';
import type { Observation } from '../../protocol/evidence.ts';
import type { MutantResult, MutationReport } from '../../protocol/mutants.ts';
import { passesTests, suitesOf } from '../../protocol/proof.ts';
import { groupBy, sum } from '../../support/collections.ts';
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
import { hasNewFailure, notice, type ProbeContext } from './probe.ts';

/** A few runs of the suite, within these bounds. */
const BUDGET = { suites: 3, leastMs: 60_000, mostMs: 5 * 60_000 };
/** The measurement has the rest. */
const MOST_FINDINGS = 10;

interface Question extends ProbeContext {
  suites: CheckRun[];
  /** Of the changed files. */
  texts: ReadonlyMap<string, string>;
  tracked: string[];
}

/** Breaks the changed lines on purpose, in a copy, and sees whether a test notices. Without a budget it has the usual. */
export async function tryMutants(
  context: ProbeContext,
  budget: number | undefined,
  onStart: (doing: string) => void,
): Promise<MutationReport | undefined> {
  const { repository, tree, base, runs, seen } = context;
  const summaries = suitesOf(runs.map(checkSummaryOf), true).filter(passesTests);
  const suites = runs.filter((run) => summaries.some(({ check }) => check === run.check));
  if (budget === 0 || hasNewFailure(seen) || suites.length === 0) return undefined;

  const started = performance.now();
  const { texts, mutants } = await mutantsOfChange(base, repository);
  if (mutants.length === 0) return undefined;
  const budgetMs = budget ?? usualBudget(base);
  const tracked = [...(await repository.list(tree)).keys()];
  const question = { ...context, texts, tracked, suites: suites.toSorted((a, b) => a.durationMs - b.durationMs) };
  const { fates, queued } = sortOut(mutants, question);
  if (queued.length > 0) onStart(`trying ${count(queued.length, 'mutant')} of the changed lines`);
  const obstacle = queued.length > 0 ? await tryQueued(queued, fates, question, started + budgetMs) : undefined;
  const results = mutants.map(({ edit: _, needs: __, ...mutant }): MutantResult => {
    return { ...mutant, status: 'left', ...fates.get(mutant.id) };
  });
  return { mutants: results, budgetMs, durationMs: Math.round(performance.now() - started), obstacle };
}

function usualBudget({ measurement }: Past): number {
  const suiteMs = sum(suitesOf(measurement.checks, true).map(({ durationMs }) => durationMs));
  return Math.min(BUDGET.mostMs, Math.max(BUDGET.leastMs, BUDGET.suites * suiteMs));
}

/** One survivor for each line: a test that catches it often catches its neighbour too. */
export function mutantFindings({ mutants, obstacle }: MutationReport): Observation[] {
  const survivors = mutants.filter(({ status }) => status === 'survived');
  const found = [...groupBy(survivors, ({ path, line }) => `${path}:${line}`).values()]
    .slice(0, MOST_FINDINGS)
    .map(([{ id, path, line }]) => ({
      ...notice('mutant_survived', id, 'With this edit, every test still passes.', [path]),
      line,
    }));
  const untried = count(mutants.filter(({ status }) => status === 'left').length, 'mutant');
  return obstacle ? [...found, notice('not_checked', 'mutants', `${untried} could not be tried: ${obstacle}`)] : found;
}

/** Fills in `fates`, and says why some could not be tried, if not for time. */
async function tryQueued(
  queued: Queued[],
  fates: Fates,
  question: Question,
  deadline: number,
): Promise<string | undefined> {
  const { scratch, tests, pasts, base, texts, tracked } = question;
  const written = newOrEdited(tests, base.edits);
  const earlier = pasts.at(-1)?.edits.config.length === 0 ? (pasts.at(-1)?.measurement.mutation?.mutants ?? []) : [];
  const loaded = earlier.filter(({ status }) => status === 'killed' || status === 'survived').map(({ path }) => path);
  try {
    return await scratch.lend(async (copy) => {
      const trials = new Trials(new Bench(copy, tracked, [...texts.keys()]), deadline, written);
      const queue = new MutantQueue(trials, { tests, written, loaded, leakOf: copy.leakOf }, fates);
      await queue.tryAll(queued);
      return trials.obstacle ?? queue.leak;
    });
  } catch (error) {
    // A full disk or an unreadable file costs the mutants, not the run.
    if (!errorCode(error)?.startsWith('E')) throw error;
    return errorMessage(error);
  }
}

/** Those whose fate is known without a trial, and the rest. Earlier survivors go first, since somebody waits to hear. */
function sortOut(
  mutants: readonly MadeMutant[],
  { repository, suites, pasts, tests, texts, tracked }: Question,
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
