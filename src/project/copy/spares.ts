// To copy a project's packages takes seconds, and to check an earlier copy of them much less. So they outlive their
// copy, as a spare for the next. A spare is claimed by renaming it, so any number of processes can share the folder.
import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../../support/digest.ts';
import { succeeds } from '../../support/errors.ts';
import { discard } from '../../support/folders.ts';
import { isBehindLink } from '../git/left-out.ts';
import { fromRoot, namesIn } from '../paths.ts';
import { foldersStarting, homeOf, outworn } from './places.ts';
import { type CopyRecord, readRecord, writeRecord } from './record.ts';

const MOST_SPARES = 4;

/** The project, then the tree that it was copied from. */
function nameFor(originals: readonly string[]): string {
  return `${digest(originals[0])}-${digest(originals.at(-1))}`;
}

function sparesStarting(prefix: string): string[] {
  return foldersStarting(homeOf('packages'), prefix);
}

/** Moves the packages of a copy that is about to be removed out of it. */
export async function keepSpare(top: string): Promise<void> {
  const record = readRecord(top);
  if (record === undefined || record.packages.length === 0) return;
  if (record.originals.some((tree) => fromRoot(tree, homeOf('packages')) !== undefined)) return;
  const spare = join(dirname(top), 'spare');
  // Nothing behind a link is the copy's to give away.
  const own = record.packages.filter((path) => !isBehindLink(top, path));
  for (const path of own) tryToMove(join(top, path), join(spare, digest(path)));
  if (namesIn(spare).length === 0) return;
  writeRecord(join(spare, 'top'), record);
  tryToMove(spare, join(homeOf('packages'), `${nameFor(record.originals)}-${randomUUID()}`));
  for (const old of outworn(sparesStarting(''), MOST_SPARES)) await discard(old);
}

/** Puts a spare's packages at these paths of a new copy, and returns its record. Whatever they hold must be mirrored. */
export async function takeSpare(
  top: string,
  { originals, packages }: Pick<CopyRecord, 'originals' | 'packages'>,
): Promise<CopyRecord | undefined> {
  const taken = join(dirname(top), 'spare');
  const candidates = [...sparesStarting(nameFor(originals)), ...sparesStarting(digest(originals[0]))];
  if (packages.length === 0 || !candidates.some((spare) => tryToMove(spare, taken))) return undefined;
  const record = readRecord(join(taken, 'top'));
  for (const path of packages) tryToMove(join(taken, digest(path)), join(top, path));
  await discard(taken);
  return record;
}

export async function removeSpares(project: string): Promise<void> {
  for (const spare of sparesStarting(digest(project))) await discard(spare);
}

/** False where another process was first, or the two are on different disks. A spare only ever saves time. */
function tryToMove(from: string, to: string): boolean {
  return succeeds(() => {
    mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
    renameSync(from, to);
  });
}
