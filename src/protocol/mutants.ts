// Small deliberate faults in the changed lines, and whether a test noticed each.

/** `condition` is forced to one value, `operand` is one side of an "and" or an "or", and `return` is emptied. */
export type MutantKind = 'condition' | 'operand' | 'boundary' | 'operator' | 'statement' | 'return';

export interface Mutant {
  /** The edit and its file, in words. It stays the same when lines move. */
  id: string;
  path: string;
  line: number;
  kind: MutantKind;
  /** On one line, and cut short. `after` is empty where the code is dropped. */
  before: string;
  after: string;
}

export const MUTANT_STATUSES = ['killed', 'timed_out', 'survived', 'not_viable', 'uncovered', 'left'] as const;

/**
 * `timed_out` looped or ate memory. `not_viable` did not compile or load, which is no credit to the tests. `uncovered`
 * is on a line that no test runs. `left` was not tried, for lack of time or for the report's `obstacle`.
 */
export type MutantStatus = (typeof MUTANT_STATUSES)[number];

export interface MutantResult extends Mutant {
  status: MutantStatus;
  /** The id of the test that failed, where it is known. */
  killedBy?: string;
  /** Of its trials in this measurement. Without it, it was not tried, or its result is an earlier measurement's. */
  durationMs?: number;
}

export interface MutationReport {
  /** All that were made, the most telling first. */
  mutants: MutantResult[];
  budgetMs: number;
  /** With making the copy, and the runs without a mutant. */
  durationMs: number;
  /** Why some could not be tried, other than for time. */
  obstacle?: string;
}

export type MutantCounts = Record<MutantStatus, number>;

export function countMutants({ mutants }: MutationReport): MutantCounts {
  const entries = MUTANT_STATUSES.map((status) => [status, mutants.filter((one) => one.status === status).length]);
  return Object.fromEntries(entries) as MutantCounts;
}

export function isCaught({ status }: MutantResult): boolean {
  return status === 'killed' || status === 'timed_out';
}

/** "`a < b` becomes `a <= b`". */
export function describeEdit({ before, after }: Pick<Mutant, 'before' | 'after'>): string {
  return `\`${before}\` ${after === '' ? 'is dropped' : `becomes \`${after}\``}`;
}
