import type { ProcessRow } from './platforms/platform.ts';

/** A span, on the platform's clock, in which a pid is known to have been the family's. */
export interface Sighting {
  pid: number;
  from: number;
  until: number;
}

/** What is known of a launch and all that it started. */
export interface Family {
  /** A process whose mark begins with this is a member. */
  mark: string;
  sightings: Sighting[];
}

/**
 * A session keeps its founder's pid from being reused, but only until it empties. After a longer time unobserved it
 * might be a stranger's session with the same number.
 */
const SESSION_TRUSTED_MS = 5000;

/** Picks a family's members from a list of processes begun at `now`, and says what to remember for the next list. */
export function findMembers(
  family: Family,
  rows: ProcessRow[],
  now: number,
): { members: ProcessRow[]; sightings: Sighting[] } {
  const sessions = family.sightings.filter((sighting) => leftASession(sighting, rows, now));
  const members = new Set(
    rows.filter(
      (row) =>
        row.marks.some((mark) => mark.startsWith(family.mark)) ||
        family.sightings.some((sighting) => vouchesFor(sighting, row)) ||
        sessions.some((session) => session.pid === row.leader),
    ),
  );
  // Iterating a set reaches what is added on the way, so this takes in every generation.
  for (const member of members) {
    for (const row of rows) if (descendsFrom(member, row)) members.add(row);
  }
  const living = [...members].map(({ pid, started }) => ({ pid, from: started, until: Math.max(started, now) }));
  return { members: [...members], sightings: [...living, ...sessions.map((session) => ({ ...session, until: now }))] };
}

function leftASession({ pid, until }: Sighting, rows: ProcessRow[], now: number): boolean {
  const founderIsGone = !rows.some((row) => row.pid === pid);
  return founderIsGone && now - until <= SESSION_TRUSTED_MS && rows.some((row) => row.leader === pid);
}

function vouchesFor({ pid, from, until }: Sighting, row: ProcessRow): boolean {
  // Whatever took the pid over must have started later.
  if (row.started > until) return false;
  return row.pid === pid || (row.parent === pid && row.started >= from);
}

function descendsFrom(member: ProcessRow, row: ProcessRow): boolean {
  // Windows goes on naming a parent that has died, and whose pid a member may have now.
  return (row.parent === member.pid || row.leader === member.pid) && row.started >= member.started;
}
