// Says whose each change to a kept file is, and whether it cost the user anything.

import type { Displaced } from '../project/kept/displaced.ts';
import type { KeptEntry } from '../project/kept/inventory.ts';
import type { ClosedTurn, OpenTurn } from '../project/kept/turns.ts';
import { toProjectPath } from '../project/tree-paths.ts';
import type { Tie } from '../project/writers.ts';
import { isSameKept, type KeptChange, type KeptVersion } from '../protocol/kept.ts';
import type { FileVersion } from '../protocol/tree.ts';
import { groupBy } from '../support/collections.ts';
import { attribute, type SeenCall } from './attribution.ts';

const LOG = /\.log(\.\w+)?$|(^|\/)logs?\//;
/** Even a look at a repository has git write these. */
const GITS_SCRATCH = /\/\.git\/(index|FETCH_HEAD)$/;

interface Scene {
  turn: Pick<OpenTurn, 'stage' | 'by'>;
  past: readonly ClosedTurn[];
  calls: readonly SeenCall[];
  /** By the path from the project's root, which is `prefix` in git's. */
  ties: ReadonlyMap<string, Tie>;
  prefix: string;
  /** Whether a call ran a program, which may have removed anything. */
  ranProgram: boolean;
}

/** `earlier` are the versions that are worth keeping beyond the turn. */
export function judgeDisplaced(
  displaced: readonly Displaced[],
  scene: Scene,
): { changes: KeptChange[]; earlier: KeptEntry[] } {
  const { turn, past, calls, prefix } = scene;
  const withStages = past.flatMap(({ changes, stage }) => changes.map((change) => ({ ...change, stage })));
  const histories = groupBy(withStages, ({ path }) => path);
  const lastEnd = Math.max(0, ...calls.map(({ endedAt }) => (endedAt ? Date.parse(endedAt) + 1 : Infinity)));
  const seen = displaced.map((one) => {
    const { before, after, changedAt, manner } = one;
    const path = toProjectPath(prefix, one.path);
    const found = scene.ties.get(path);
    // What a server writes all the time takes more than a likelihood.
    const isLive = manner || before?.anchor || histories.get(one.path)?.some(isOthers);
    const byProgram = scene.ranProgram && changedAt <= lastEnd ? 'likely' : undefined;
    const tie = after === null ? (found ?? byProgram) : isLive && found !== 'named' ? undefined : found;
    return { path, before: asFile(before), after: asFile(after), changedAt, tie };
  });
  const traced = attribute(seen, calls, []);

  const judged = { changes: [] as KeptChange[], earlier: [] as KeptEntry[] };
  for (const [at, one] of displaced.entries()) {
    const { path, before, after, manner } = one;
    const wasAtWork = traced[at]?.by !== 'others';
    const by = wasAtWork && !traced[at]?.inDoubt ? turn.by : 'unknown';
    const last = histories.get(path)?.at(-1);
    const wasMade = last && isSameKept(last.after, before) ? last.made : undefined;
    // A file that may be the user's is missed if it goes.
    const isOwn = wasMade === 'surely' || (wasMade && (after !== null || turn.by === 'checks'));
    const made = before === null ? (by === 'unknown' ? 'perhaps' : 'surely') : isOwn ? wasMade : undefined;
    // One copy in a stage is enough of what a server changes every moment.
    const isRoutine = by === 'unknown' && manner && last && isOthers(last) && last.stage === turn.stage;
    const isNoise = (manner === 'appended' && LOG.test(path)) || (after !== null && GITS_SCRATCH.test(path));
    judged.changes.push({
      path,
      before: before && { mode: before.mode, hash: before.hash },
      after,
      by,
      harmless: Boolean(before === null || isOwn || isRoutine || isNoise),
      made: !wasAtWork ? undefined : made && by === 'unknown' ? 'perhaps' : made,
      anchor: before?.anchor,
    });
    if (before && !isRoutine && !isNoise) judged.earlier.push(before);
  }
  return judged;
}

function isOthers({ by, before, made }: KeptChange): boolean {
  return by === 'unknown' && before !== null && made === undefined;
}

function asFile(version: KeptVersion | null): FileVersion | null {
  return version && { mode: version.mode.toString(8), blob: version.hash ?? '' };
}
