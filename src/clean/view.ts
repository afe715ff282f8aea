import { quote } from 'shell-quote';
import { savedRef } from '../chain/layout.ts';
import { sum } from '../support/collections.ts';
import { count, hint, listSome, oneLine, sizeText } from '../support/text.ts';
import { list, paragraph, section, someOf } from '../views/layout/compose.ts';
import type { Document, Item } from '../views/layout/document.ts';
import { earlierVersions, lostPaths } from '../views/losses.ts';
import type { Cleaning, Pruned } from './clean.ts';
import type { Swept } from './old-worktrees.ts';

const MOST_RUNS = 20;

export function cleanJson(cleaning: Cleaning, dryRun: boolean): Record<string, unknown> {
  const { pruned, left, worktrees, storeFolder, freed, ignored } = cleaning;
  return {
    dry_run: dryRun,
    pruned: pruned.map(({ id, bytes, onlyCopies }) => ({
      id,
      bytes,
      snapshots_kept: onlyCopies.length > 0,
      only_copies: onlyCopies,
    })),
    git_dir: storeFolder,
    snapshot_bytes: freed,
    ignored_files: { bytes: ignored.freed, only_copies: ignored.onlyCopies },
    left,
    worktrees: worktrees.map((worktree) => ({ ...worktree, removed: worktree.obstacle === null })),
  };
}

export function cleanDocument(cleaning: Cleaning, dryRun: boolean): Document {
  const { pruned, left, worktrees, storeFolder } = cleaning;
  const git = quote(['git', '--git-dir', storeFolder]);
  const removed = worktrees.filter(({ obstacle }) => obstacle === null).map((swept) => removedItem(swept, git));
  const kept = worktrees.map(({ path, obstacle }) => obstacle && { text: oneLine(path), notes: [oneLine(obstacle)] });
  const others = left.filter(({ reason }) => reason !== 'recent').map(({ id, message }) => `${id}: ${message}`);
  const recent = left.length - others.length;
  return [
    ...prunedSection(cleaning, dryRun),
    ...section('Snapshots', list([freedText(cleaning)])),
    ...section('Copies of ignored files', list(ignoredItems(cleaning))),
    ...section(dryRun ? 'Worktrees to remove' : 'Worktrees removed', list(someOf(removed, MOST_RUNS))),
    ...section('Worktrees kept', list(kept)),
    ...section('Snapshots kept', list(pruned.map((run) => run.onlyCopies.length > 0 && keptItem(run, git)))),
    ...section('Left alone', [
      list(someOf(others, MOST_RUNS)),
      recent > 0 && list([`${count(recent, 'recent run')}. To take those too: ${hint('clean --older-than 0d')}`]),
    ]),
  ];
}

function prunedSection({ pruned, worktrees }: Cleaning, dryRun: boolean): Document {
  const touched = pruned.filter(({ bytes, onlyCopies }) => bytes > 0 || onlyCopies.length === 0);
  if (touched.length === 0)
    return [{ blocks: [paragraph(worktrees.length > 0 ? 'There is no run to prune.' : 'There is nothing to prune.')] }];
  const bytes = sum(touched.map((run) => run.bytes));
  const runs = touched.map(
    ({ id, onlyCopies }) =>
      `${id}: ${onlyCopies.length > 0 ? 'briefs and logs' : 'briefs, logs, evidence and snapshots'}`,
  );
  return section(`${dryRun ? 'Would prune' : 'Pruned'} ${count(touched.length, 'run')}, ${sizeText(bytes)}`, [
    list(someOf(runs, MOST_RUNS)),
    paragraph('Journals and handoffs stay, for status, chain and report.'),
  ]);
}

function freedText({ freed }: Cleaning): string | false {
  if (freed === null)
    return `A run is at work, so no space was freed. Run \`${hint('clean')}\` again when it has ended.`;
  return freed > 0 && `${sizeText(freed)} freed`;
}

function ignoredItems({ ignored: { freed, onlyCopies } }: Cleaning): (Item | string)[] {
  const kept = onlyCopies.flatMap(({ id, losses }) =>
    losses.map((loss) => ({
      text: `${id} holds the only copy of ${lostPaths(loss)}`,
      notes: [`${earlierVersions(loss)} (delete it if you do not want it)`],
    })),
  );
  return [...(freed > 0 ? [`${sizeText(freed)} freed`] : []), ...someOf(kept, MOST_RUNS)];
}

function removedItem({ id, saved }: Swept, git: string): Item {
  const notes = [
    `Uncommitted files are saved: ${oneLine(listSome(saved, 5))}`,
    `To see one: ${git} show refs/neuralrelay/${savedRef(id)}:PATH`,
  ];
  return { text: id, notes: saved.length > 0 ? notes : [] };
}

function keptItem({ id, onlyCopies }: Pruned, git: string): Item {
  return {
    text: `${id} holds the only copy of a version of ${oneLine(listSome(onlyCopies, 5))}`,
    notes: [
      'It is in no commit and not in the working tree.',
      `To see each version: ${git} log --patch --glob=refs/neuralrelay/${id} -- PATH`,
    ],
  };
}
