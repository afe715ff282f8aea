import type { Run, TimedCall } from '../chain/run.ts';
import { isCode, isLog } from '../project/files.ts';
import { foldersAbove } from '../project/tree-paths.ts';
import type { Tie } from '../project/writers.ts';
import type { FileChange, ModeChange, TracedChange } from '../protocol/tree.ts';

/** For a call that was not watched. Covers coarse file times, and the delay between a call and our hearing of it. */
const SLACK_MS = 2000;

export interface SeenChange extends FileChange {
  /** When the file last changed, in epoch milliseconds. For a deleted file, when its folder did. */
  changedAt: number;
  /** What ties it to one of the commands, if anything does. */
  tie?: Tie;
}

export interface SeenCall extends TimedCall {
  /** Whether the changes are those from just before it ran to just after. After a crash, only file times can tell. */
  watched?: boolean;
}

/** The calls that ran, and may have written anything. */
export function commandsAmong(calls: readonly SeenCall[]): SeenCall[] {
  return calls.filter(({ effect, ran }) => effect === 'any' && ran);
}

/** Says whose each change between two looks at the tree is, given the calls that were under way. */
export function attribute(
  changes: readonly SeenChange[],
  calls: readonly SeenCall[],
  byproducts: readonly string[],
): TracedChange[] {
  const writing = calls.filter((call) => call.ran && call.effect !== 'none');
  const commands = commandsAmong(calls);
  const began = (call: SeenCall, time: number): boolean => time >= Date.parse(call.startedAt) - SLACK_MS;
  const past = (call: SeenCall, time: number): number =>
    call.endedAt ? Math.floor(time) - Date.parse(call.endedAt) : 0;
  const during = (call: SeenCall, time: number): boolean => began(call, time) && past(call, time) <= SLACK_MS;
  // A deletion has only its folder's time, which any later write of the agent's may have moved.
  const mayHaveMade = (call: SeenCall, { changedAt, after }: SeenChange): boolean =>
    call.watched ||
    (began(call, changedAt) && (after === null ? writing : [call]).some((one) => during(one, changedAt)));

  return changes.map((seen) => {
    const { path, before, after, changedAt, tie } = seen;
    const inTime = (call: SeenCall): boolean => after === null || past(call, changedAt) <= 0;
    // In lower case, because a file system may take the agent's spelling of a name for the one on disk.
    const edits = writing.filter((call) => call.effect === 'edit' && call.path?.toLowerCase() === path.toLowerCase());
    const running = commands.filter((call) => mayHaveMade(call, seen));
    if (edits.length + running.length === 0) return { path, before, after, by: 'others' };
    const by = edits.length === 0 && tie !== 'named' && byproducts.includes(path) ? 'checks' : 'agent';
    // The user's hooks and the tests write logs while an agent's command runs.
    const isMeant = edits.length > 0 || tie === 'named' || running.some((call) => call.submitted?.includes(path));
    if (by === 'agent' && after !== null && !isMeant && isLog(path)) return { path, before, after, by: 'others' };
    const isSure = edits.some(inTime) || (tie !== undefined && running.some(inTime));
    return { path, before, after, by, ...(!isSure && { inDoubt: true }) };
  });
}

/** Whether a file is only something that the checks make, given the run's first change of it. */
export function isOutput({ byproducts, authored }: Run, { path, before, by }: TracedChange): boolean {
  if (before !== null || by === 'others' || authored.includes(path)) return false;
  return byproducts.includes(path) || (by === 'checks' && !isCode(path));
}

/** For what changed while the checks ran. They seldom edit code that was there, so that is never a by-product. */
export function byproductsAmong(changes: readonly FileChange[]): string[] {
  return changes.map(({ path }) => path).filter((path) => !isCode(path));
}

/**
 * The changes of permissions and of empty folders that are the run's. `isNamed` is given where a command or a check was
 * running. In doubt, a file is not opened up and a folder is not removed.
 */
export function attributeModes(
  modes: readonly ModeChange[],
  traced: readonly TracedChange[],
  isNamed?: (path: string) => boolean,
): ModeChange[] {
  const places = (changes: readonly FileChange[]): Set<string> =>
    new Set(changes.flatMap(({ path }) => [path, ...foldersAbove(path).map((folder) => `${folder}/`)]));
  const own = traced.filter(({ by }) => by !== 'others');
  const [touched, surely] = [places(own), places(own.filter(({ inDoubt }) => !inDoubt))];
  return modes.filter(({ path, after }) => {
    if (isNamed?.(path.replace(/\/$/, ''))) return true;
    return after === null ? touched.has(path) || isNamed !== undefined : isNamed !== undefined && surely.has(path);
  });
}
