// Permissions and empty folders as a run last saw them. A run in a worktree is undone whole, and keeps none.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { writeChainText } from '../../chain/files.ts';
import { MODES_FILE } from '../../chain/layout.ts';
import { type Modes, modeAt, modeChanges, readModes } from '../../project/git/modes.ts';
import { foldersAbove } from '../../project/git/paths.ts';
import { unseenAt } from '../../project/git/unseen.ts';
import type { ModeChange, TreeId } from '../../protocol/tree.ts';
import { orUndefined } from '../../support/errors.ts';
import type { Engine, RunContext } from '../engine.ts';

type Place = Pick<RunContext, 'folder' | 'repository'>;

function remembered({ folder }: Place): Modes | undefined {
  return orUndefined(() => new Map(JSON.parse(readFileSync(join(folder, MODES_FILE), 'utf8')) as [string, number][]));
}

export function rememberModes({ folder }: Place, modes: Modes): void {
  writeChainText(folder, MODES_FILE, JSON.stringify([...modes]));
}

/** It costs more than a snapshot, so it is begun beside that, on a guess at what the snapshot will leave out. */
export async function modesBeside({ run, repository }: Engine, taking: Promise<TreeId>): Promise<Modes | undefined> {
  if (run.worktree) return undefined;
  const [guess, wrong] = [unseenAt(repository, run.tree), new AbortController()];
  const early = readModes(repository, guess, wrong.signal).catch(() => undefined);
  const unseen = unseenAt(repository, await taking);
  if (!isDeepStrictEqual(guess, unseen)) wrong.abort();
  return (wrong.signal.aborted ? undefined : await early) ?? readModes(repository, unseen);
}

/** Gives `record` what has changed since they were last remembered, and then remembers them as they are `now`. */
export function followModes(place: Place, now: Modes | undefined, record: (changes: ModeChange[]) => void): void {
  const before = remembered(place);
  const changes = before && now ? modeChanges(before, now) : [];
  record(changes);
  if (now && (before === undefined || changes.length > 0)) rememberModes(place, now);
}

/** Whether a file, or a folder that it is in, has permissions or an emptiness that is not remembered. */
export function hasOtherModes(place: Place, path: string): boolean {
  const known = remembered(place);
  if (known === undefined || path.startsWith('../')) return false;
  return [path, ...foldersAbove(path).map((folder) => `${folder}/`)].some((one) => {
    const mode = orUndefined(() => modeAt(place.repository, one)) ?? null;
    return mode !== null && mode !== known.get(one);
  });
}
