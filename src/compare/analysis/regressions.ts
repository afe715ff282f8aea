// Which of the tests that passed on the base, and fail on a trial's change, count against it.

/** A test, and the arm that wrote it. Null for one that the project had. */
export interface Guard {
  test: string;
  from: string | null;
}

export interface Regressions {
  broken: Guard[];
  /** They fail too, but may hold behaviour that the task asks to change. */
  doubtful: Guard[];
  /** This trial's own test files that do not load on the base, and so judge nobody. */
  unloaded: string[];
  /** Why there is no count. */
  unknown: string | null;
}

/** What one trial's source did with the tests of its round that pass on the base, its own among them. */
export interface Showing extends Pick<Regressions, 'unloaded' | 'unknown'> {
  success: boolean;
  failed: Guard[];
  /** The project's tests that fail on its source, and that it has rewritten or removed. */
  rewritten: string[];
}

/**
 * A trial that succeeded and still passes a test shows that the task allows it. With no such trial, an arm's test
 * may only pin what was to change, and so may one of the project's that was rewritten. One that was left red counts.
 */
export function regressionsOf(own: Showing, round: readonly Showing[]): Regressions {
  const witnesses = round.filter(({ success, unknown }) => success && unknown === null);
  const fails = ({ failed }: Showing, { test, from }: Guard): boolean =>
    failed.some((one) => one.test === test && one.from === from);
  const counts = (guard: Guard): boolean => {
    if (witnesses.some((witness) => !fails(witness, guard))) return true;
    const judges = witnesses.length > 0 ? witnesses : [own];
    return guard.from === null && !judges.some(({ rewritten }) => rewritten.includes(guard.test));
  };
  // An edited file still holds the project's tests, and two arms may well write the same one.
  const once = (guards: Guard[]): Guard[] =>
    guards.filter(({ test }, at) => guards.findIndex((other) => other.test === test) === at);
  const broken = own.unknown === null ? once(own.failed.filter(counts)) : [];
  const doubtful = once([...broken, ...own.failed]).slice(broken.length);
  return { broken, doubtful, unloaded: own.unloaded, unknown: own.unknown };
}
