import { snapshotsRef } from '../../chain/layout.ts';
import { isOfTestsIn, workOf } from '../../chain/queries.ts';
import { attribute, attributeModes, commandsAmong, type SeenCall } from '../../pipeline/attribution.ts';
import { isCode } from '../../project/files.ts';
import { changedAt } from '../../project/git/paths.ts';
import type { Repository } from '../../project/git/repository.ts';
import { type Footprint, footprintOf, isAmongTargets } from '../../project/shell/writes.ts';
import { type Tie, tiesOf } from '../../project/writers.ts';
import { type FileChange, type FileVersion, netChanges, type TracedChange } from '../../protocol/tree.ts';
import { sum } from '../../support/collections.ts';
import type { Engine } from '../engine.ts';
import { followModes, modesBeside } from './modes.ts';
import { noticesOf } from './notices.ts';

export interface Written {
  bytes: Buffer;
  blob: string;
}

interface Look {
  /** Those that may have changed something since the last look. */
  calls: readonly SeenCall[];
  /** What edit tools wrote in that time, by path. Nobody else had touched those files before. */
  written?: ReadonlyMap<string, Written>;
  /** For a look while the agent works: the calls that are over. */
  settled?: string[];
}

/** Takes a snapshot, and journals whose the changes in it are. */
export async function lookAtTree(engine: Engine, { calls, written = new Map(), settled }: Look): Promise<void> {
  const { run, repository } = engine;
  const taking = repository.snapshot();
  const [tree, now] = await Promise.all([taking, modesBeside(engine, taking)]);
  const { own, rest, passed } = await splitAtWrites(repository, await repository.changes(run.tree, tree), written);
  const ref = snapshotsRef(run.id);
  if (passed.length > 0) await repository.keep(ref, await repository.withFiles(tree, passed), 'As an agent wrote it');
  if (tree !== run.tree) await repository.keep(ref, tree, `Snapshot at ${run.stages.at(-1)?.name ?? 'the start'}`);

  const commands = commandsAmong(calls);
  const footprint = footprintOfCalls(commands, repository.root);
  const ties = await tiesOf(rest, { repository, tree, footprint });
  // Nobody else works in a run's own worktree.
  const tieOf = (change: FileChange): Tie | undefined =>
    ties.get(change.path) ?? (run.worktree || isReported(change.path, commands) ? 'likely' : undefined);
  const seen = rest.map((one) => ({ ...one, changedAt: changedAt(repository.root, one.path), tie: tieOf(one) }));
  const traced = [...own, ...attribute(seen, calls, run.byproducts)];

  const agents = traced.filter(({ by }) => by === 'agent');
  const edits = agents.map(({ path, before, after }) => ({ path, before, after }));
  const shared = agents.filter(({ inDoubt }) => inDoubt).map(({ path }) => path);
  const aside = traced.filter(({ by }) => by !== 'agent');
  const [findings, lines] = await Promise.all([noticesOf(engine, traced), settled ? 0 : newLines(engine, edits)]);
  followModes(engine, now, (changed) => {
    const isNamed =
      commands.length > 0 ? isAmongTargets([...footprint.targets, ...footprint.scriptTargets]) : undefined;
    const modes = attributeModes(changed, traced, isNamed);
    if (tree === run.tree && modes.length === 0 && settled?.length === 0) return;
    engine.record({ type: 'tree_observed', tree, edits, shared, aside, modes, settled, lines, findings });
  });
}

interface Split {
  own: TracedChange[];
  rest: FileChange[];
  /** The versions between the two, which no snapshot has and undo needs. */
  passed: { path: string; version: FileVersion }[];
}

/** Of a file that an edit tool wrote, the change up to there is the agent's `own`. Only the `rest` may be another's. */
async function splitAtWrites(
  repository: Repository,
  changes: readonly FileChange[],
  written: ReadonlyMap<string, Written>,
): Promise<Split> {
  const split: Split = { own: [], rest: [], passed: [] };
  for (const change of changes) {
    const { path, before, after } = change;
    const file = written.get(path);
    if (file === undefined || file.blob === before?.blob) split.rest.push(change);
    else if (file.blob === after?.blob) split.own.push({ ...change, by: 'agent' });
    else {
      const version = { mode: before?.mode ?? '100644', blob: await repository.addBlob(file.bytes) };
      split.own.push({ path, before, after: version, by: 'agent' });
      split.rest.push({ path, before: version, after });
      split.passed.push({ path, version });
    }
  }
  return split;
}

export function footprintOfCalls(commands: readonly SeenCall[], root: string): Footprint {
  const lines = commands.filter(({ tool }) => tool === 'Bash').map(({ command, summary }) => command ?? summary);
  const footprint = footprintOf(lines, root);
  if (lines.length < commands.length) footprint.does.add('runs');
  return footprint;
}

/** No call is seen of a stage that was handed out, but its submission says what it worked on. */
export function isReported(path: string, commands: readonly SeenCall[]): boolean {
  return commands.some((call) => call.path === path || call.submitted?.includes(path));
}

/** By how many lines of source the agents' work has grown. Only a router asks. */
async function newLines({ run, repository }: Engine, edits: readonly FileChange[]): Promise<number> {
  if (run.plan.stages.every(({ routing }) => routing === 'fixed')) return 0;
  const source = netChanges([...workOf(run), ...edits]).filter(({ path }) => isCode(path) && !isOfTestsIn(run, path));
  const patches = await repository.patch(source, { context: 0 });
  return sum(patches.map(({ added, removed }) => added + removed)) - run.changedLines;
}
