// What changed in the working tree while the project's checks ran in it.

import { quote } from 'shell-quote';
import { snapshotsRef } from '../../chain/layout.ts';
import { detectChecks } from '../../evidence/checks/detect.ts';
import { attributeModes } from '../../pipeline/attribution.ts';
import { showCommand } from '../../project/git/blobs.ts';
import type { Repository } from '../../project/git/repository.ts';
import { footprintOf } from '../../project/shell/writes.ts';
import { tiesOf } from '../../project/writers.ts';
import type { Finding } from '../../protocol/claims.ts';
import type { Plan } from '../../protocol/plan.ts';
import type { ModeChange, TracedChange, TreeId } from '../../protocol/tree.ts';
import { count, oneLine } from '../../support/text.ts';
import type { Engine } from '../engine.ts';
import { followModes, modesBeside } from './modes.ts';
import { noticesOf } from './notices.ts';

const MOST_NAMED = 20;

interface CheckChanges {
  aside: TracedChange[];
  modes: ModeChange[];
  findings: Finding[];
}

/** Gives `record` what to journal of the changes from one tree to the other. */
export async function withCheckChanges(
  engine: Engine,
  from: TreeId,
  to: TreeId,
  record: (found: CheckChanges) => void,
): Promise<void> {
  if (from === to) return record({ aside: [], modes: [], findings: [] });
  const { run, repository } = engine;
  const lines = checkLines(run.plan, repository.root);
  const changes = await repository.changes(from, to);
  const ties = await tiesOf(changes, { repository, tree: from, footprint: footprintOf(lines, repository.root) });
  const aside = changes.map(
    (one): TracedChange => ({ ...one, by: 'checks', ...(!ties.has(one.path) && { inDoubt: true }) }),
  );
  const findings = await noticesOf(engine, aside);
  const now = await modesBeside(engine, Promise.resolve(to));
  followModes(engine, now, (changed) =>
    record({ aside, modes: attributeModes(changed, aside, () => false), findings }),
  );
}

/** The checks, as lines that a shell could run from the project's root. */
export function checkLines({ checks }: Plan, root: string): string[] {
  return (checks ?? detectChecks(root)).map((check) => `${quote(['cd', check.cwd])}; ${check.run}`);
}

/** For checks that gave no measurement to record. What they did to the user's files must be on record all the same. */
export async function recordChecksCutShort(engine: Engine): Promise<void> {
  const { run, repository } = engine;
  const tree = await repository.snapshot();
  if (tree === run.tree) return;
  await repository.keep(snapshotsRef(run.id), tree, 'Snapshot after the checks');
  await withCheckChanges(engine, run.tree, tree, (found) =>
    engine.record({ type: 'tree_observed', tree, edits: [], shared: [], settled: [], ...found }),
  );
}

/** For a run that never begins, and so has no journal and no undo. */
export async function overwrittenText(repository: Repository, from: TreeId, to: TreeId): Promise<string[]> {
  const changes = (await repository.changes(from, to)).flatMap(({ path, before }) => (before ? { path, before } : []));
  const lines = changes
    .slice(0, MOST_NAMED)
    .map(({ path, before }) => `  ${oneLine(path)}: ${showCommand(repository, before.blob)}`);
  const heading = `${count(changes.length, 'file')} changed while the checks ran. To see what was there before:`;
  return changes.length > 0 ? [heading, ...lines] : [];
}
