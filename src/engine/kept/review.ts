// Records a turn: says whose doing each change is, and writes out the files as they were.
import { relative, sep } from 'node:path';
import { commandsAmong, type SeenCall } from '../../pipeline/attribution.ts';
import { judgeDisplaced } from '../../pipeline/kept-changes.ts';
import { lostFiles, summariseLosses } from '../../pipeline/losses.ts';
import { toProjectPath } from '../../project/git/paths.ts';
import type { Repository } from '../../project/git/repository.ts';
import { type Displaced, displacedSince } from '../../project/kept/displaced.ts';
import type { KeptPlace } from '../../project/kept/places.ts';
import { closedTurns, earlierFolder, type OpenTurn, openTurnIn, recordTurn } from '../../project/kept/turns.ts';
import { tiesByName } from '../../project/writers.ts';
import type { Loss, LostFile } from '../../protocol/kept.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { footprintOfCalls, isReported } from '../authors/look.ts';

/** What was at work in a turn, and where. */
interface Work {
  calls: readonly SeenCall[];
  repository: Repository;
  tree: TreeId;
}

/** Without `work`, every change is in doubt. */
export async function reviewTurn(place: KeptPlace, turn: OpenTurn, displaced: Displaced[], work?: Work): Promise<void> {
  const { prefix, root } = place.repository;
  const calls = displaced.length > 0 ? (work?.calls ?? []) : [];
  const commands = commandsAmong(calls);
  const footprint = footprintOfCalls(commands, work?.repository.root ?? root);
  const changes = displaced.map(({ path, before }) => ({ path: toProjectPath(prefix, path), isNew: before === null }));
  const ties = work && commands.length > 0 ? await tiesByName(changes, { ...work, footprint }) : new Map();
  for (const { path } of changes) if (!ties.has(path) && isReported(path, commands)) ties.set(path, 'likely');
  const past = closedTurns(place).filter(({ number }) => number < turn.number);
  const scene = { turn, past, calls, ties, prefix, ranProgram: footprint.does.size > 0 };
  const judged = judgeDisplaced(displaced, scene);
  await recordTurn(place, { number: turn.number, stage: turn.stage, changes: judged.changes }, judged.earlier);
}

/** For a run that is not at work. That includes a turn that is still open, as when the work was not handed in. */
export async function lostSoFar(place: KeptPlace): Promise<LostFile[]> {
  const turn = openTurnIn(place);
  if (turn) await reviewTurn(place, turn, await displacedSince(place.repository.treeRoot, turn, []));
  return lostFiles(closedTurns(place));
}

export function asLosses(place: KeptPlace, lost: readonly LostFile[]): Loss[] {
  const { root, prefix } = place.repository;
  return summariseLosses(lost, prefix, (turn) => relative(root, earlierFolder(place, turn)).replaceAll(sep, '/'));
}
