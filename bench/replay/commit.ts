// Judges one real commit as a run would judge an agent's change: against its parent, with no configuration.
import { Measurer } from '../../src/evidence/measurer.ts';
import { isDeclarable } from '../../src/pipeline/ledger/declarations.ts';
import { openRepository } from '../../src/project/git/repository.ts';
import type { Observation } from '../../src/protocol/evidence.ts';
import type { MutationReport } from '../../src/protocol/mutants.ts';
import { proofOf, suitesOf } from '../../src/protocol/proof.ts';
import { sum } from '../../src/support/collections.ts';
import { git, scratchFolder } from '../../test/support/project.ts';

export interface Replayed {
  commit: string;
  subject: string;
  /** A run would not have started from a base on which no test passes. */
  verdict: 'no base' | 'clean' | 'needs a reason' | 'blocked';
  itemised: boolean;
  suiteMs: number;
  observations: Observation[];
  mutation?: MutationReport;
}

/** Returns a function that replays one commit in `root`, whose files it overwrites. */
export async function replayer(root: string, mutantsMs?: number): Promise<(commit: string) => Promise<Replayed>> {
  const repository = await openRepository(root, { exclude: [] });
  const folders = { logFolder: scratchFolder(), cacheFolder: scratchFolder() };
  return async (commit) => {
    const { signal } = new AbortController();
    const measurer = new Measurer({ repository, checks: null, mutantsMs, signal, onCheck: () => {}, ...folders });
    const subject = git(root, 'log', '-1', '--format=%s', commit).trim();
    git(root, 'checkout', '--quiet', '--force', `${commit}^`);
    git(root, 'clean', '--quiet', '--force', '-d');
    const baseTree = await repository.baseSnapshot();
    const base = await measurer.measureBase(baseTree);
    if (proofOf(base).is !== 'held')
      return { commit, subject, verdict: 'no base', itemised: false, suiteMs: 0, observations: base.observations };

    // What the base's checks wrote is no part of the commit.
    git(root, 'reset', '--quiet', '--hard');
    const before = await repository.snapshot();
    git(root, 'checkout', '--quiet', '--force', commit);
    const tree = await repository.snapshot();
    const work = await repository.changes(before, tree);
    const measured = await measurer.measure({ tree, work, earlier: [base], whole: true });
    const { observations, mutation } = measured;
    const blocking = observations.filter((one) => one.blocking);
    const isBlocked = !blocking.every(isDeclarable) || proofOf(measured, base).is === 'lacking';
    const suites = suitesOf(measured.checks, true);
    return {
      commit,
      subject,
      verdict: isBlocked ? 'blocked' : blocking.length > 0 ? 'needs a reason' : 'clean',
      itemised: suites.every(({ counts }) => counts !== null),
      suiteMs: sum(suites.map(({ durationMs }) => durationMs)),
      observations,
      mutation,
    };
  };
}
