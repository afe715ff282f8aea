// A turn is a time in which a tool call, or the checks, may write. It opens with an inventory, and closes with a record
// of what changed and a folder of the files as they were. None of this needs the journal.
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { KeptChange } from '../../protocol/kept.ts';
import { orUndefined } from '../../support/errors.ts';
import { pauses } from '../../support/pauses.ts';
import type { Repository } from '../git/repository.ts';
import { writeContent } from './contents.ts';
import { contentsFolder, type Inventory, type KeptEntry } from './inventory.ts';
import { type KeptPlace, keptPlace, namesIfAny, readKeptRecord, runsWithKeptFiles, writeKeptRecord } from './places.ts';

const OPEN_TURN = 'open.json';
const OPEN_CALLS = 'open-calls.json';

export interface OpenTurn extends Inventory {
  number: number;
  stage: string;
  by: 'agent' | 'checks';
}

export interface ClosedTurn extends Pick<OpenTurn, 'number' | 'stage'> {
  changes: KeptChange[];
}

export function hasOpenTurn({ folder }: KeptPlace): boolean {
  return existsSync(join(folder, OPEN_TURN));
}

export function openTurnIn({ folder }: KeptPlace): OpenTurn | undefined {
  return readKeptRecord(join(folder, OPEN_TURN));
}

/** Those of the runs that were cut off or have a stage handed out. */
export function openTurns(repository: Repository): OpenTurn[] {
  const places = runsWithKeptFiles(repository).map((id) => keptPlace(repository, id));
  return places.flatMap((place) => openTurnIn(place) ?? []);
}

export function openTurn({ folder }: KeptPlace, turn: Omit<OpenTurn, 'number'>): OpenTurn {
  const opened = { ...turn, number: (turnNumbers(folder).at(-1) ?? 0) + 1 };
  writeKeptRecord(join(folder, OPEN_TURN), opened);
  return opened;
}

/** Notes what is at work in the open turn, for whoever closes it after a crash. */
export function noteCalls({ folder }: KeptPlace, calls: readonly object[]): void {
  writeKeptRecord(join(folder, OPEN_CALLS), calls, { fsync: false });
}

export function notedCalls<Call>({ folder }: KeptPlace): Call[] {
  return orUndefined(() => readKeptRecord<Call[]>(join(folder, OPEN_CALLS))) ?? [];
}

export function closedTurns({ folder }: KeptPlace): ClosedTurn[] {
  return turnNumbers(folder).flatMap((number) => readKeptRecord<ClosedTurn>(join(folder, `${number}.json`)) ?? []);
}

function turnNumbers(folder: string): number[] {
  const numbers = namesIfAny(folder).flatMap((name) => /^(\d+)\.json$/.exec(name)?.[1] ?? []);
  return numbers.map(Number).toSorted((a, b) => a - b);
}

/** Has the files as they were before that turn, under their own paths. */
export function earlierFolder({ folder }: KeptPlace, turn: number): string {
  return join(folder, String(turn));
}

/** Can be done again for as long as the turn is open. `earlier` are the versions to write out. */
export async function recordTurn(place: KeptPlace, turn: ClosedTurn, earlier: readonly KeptEntry[]): Promise<void> {
  const { folder, store } = place;
  const to = earlierFolder(place, turn.number);
  rmSync(to, { recursive: true, force: true });
  if (earlier.length > 0) mkdirSync(to, { mode: 0o700 });
  const pause = pauses();
  for (const { hash, ...entry } of earlier) {
    if (hash) writeContent(contentsFolder(store), { ...entry, hash }, to);
    if (pause.isDue()) await pause.take();
  }
  const record = join(folder, `${turn.number}.json`);
  if (turn.changes.length > 0) writeKeptRecord(record, turn);
  else rmSync(record, { force: true });
}

export function endTurn({ folder }: KeptPlace): void {
  for (const file of [OPEN_TURN, OPEN_CALLS]) rmSync(join(folder, file), { force: true });
}
