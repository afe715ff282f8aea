// What the user is told of changes that are not plainly an agent's work, or that cost them some of their own.
import { isOutput } from '../../pipeline/attribution.ts';
import { note } from '../../pipeline/ledger/declarations.ts';
import { isCode } from '../../project/files.ts';
import { showCommand } from '../../project/git/blobs.ts';
import { linesDropped, linesMarked } from '../../project/hunks.ts';
import type { Finding } from '../../protocol/claims.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { changeType, type TracedChange } from '../../protocol/tree.ts';
import { groupBy } from '../../support/collections.ts';
import { count } from '../../support/text.ts';
import type { Engine } from '../engine.ts';

type Scene = Pick<Engine, 'run' | 'repository'>;

export async function noticesOf(scene: Scene, traced: readonly TracedChange[]): Promise<Finding[]> {
  const { run } = scene;
  const past = groupBy(run.trail, ({ path }) => path);
  const notes = traced.flatMap((change) => noticeOf(scene, change, past.get(change.path) ?? []) ?? []);
  const stage = run.stages.at(-1)?.name ?? '';
  return [...notes, ...(await overwrittenLines(scene, traced, past))].map((observation) => ({
    ...observation,
    stage,
    resolved: false,
    measured: false,
  }));
}

function noticeOf(scene: Scene, change: TracedChange, past: TracedChange[]): Observation | undefined {
  const { run } = scene;
  const { path, before, by, inDoubt } = change;
  const was = `It was ${changeType(change)}`;
  if (isOutput(run, past[0] ?? change) || (by === 'others' && run.byproducts.includes(path))) return undefined;
  if (by === 'others') return note('tree_changed', path, `${was} during the run, and not by an agent.`);
  if (before === null || (run.worktree && (by === 'agent' || !isCode(path)))) return undefined;
  if (by === 'agent') {
    const message = `${was} while an agent was at work, and that may have been you. It is judged with the change, and \`undo\` keeps it.`;
    return inDoubt && note('tree_changed', path, message);
  }
  // The first time says where the user's own version is.
  if (past.at(-1)?.by === 'checks') return undefined;
  return inDoubt
    ? note('tree_changed', path, `${was} while the checks ran, by them or by you. ${asItWas(scene, before.blob)}`)
    : note('overwritten', path, `${was} by the checks. ${wayBack(scene, before.blob)}`);
}

function asItWas({ repository }: Scene, blob: string): string {
  return `As it was before: ${showCommand(repository, blob)}`;
}

function wayBack(scene: Scene, blob: string): string {
  return `${scene.run.worktree ? '' : '`undo` brings that back. '}${asItWas(scene, blob)}`;
}

/** Where an agent's edit drops lines that someone else wrote during the run. */
async function overwrittenLines(
  scene: Scene,
  traced: readonly TracedChange[],
  past: ReadonlyMap<string, TracedChange[]>,
): Promise<Observation[]> {
  const { repository } = scene;
  const notes: Observation[] = [];
  for (const edit of traced) {
    const theirs = (past.get(edit.path) ?? []).filter(({ by, inDoubt }) => by === 'others' || inDoubt);
    if (edit.by !== 'agent' || edit.inDoubt || edit.before === null || theirs.length === 0) continue;
    const [own, ...others] = await repository.patch([edit, ...theirs], { context: 0 });
    const saved = new Set(others.flatMap(({ text }) => linesMarked(text, 'added').map((line) => line.trim())));
    const lost = linesDropped(own?.text ?? '').filter((line) => saved.has(line));
    if (lost.length === 0 && !own?.binary) continue;
    const what = own?.binary ? 'what was' : `${count(lost.length, 'line')} that had been`;
    const message = `An agent wrote over ${what} saved in it during the run. ${wayBack(scene, edit.before.blob)}`;
    notes.push(note('overwritten', edit.path, message));
  }
  return notes;
}
