// What is said of a run's worktree and branch, before, during and after the run.
import { savedRef } from '../chain/layout.ts';
import { isFinished } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import type { ShownRun } from '../engine/as-it-stands.ts';
import type { WorktreePreview } from '../engine/preview.ts';
import { findingBlocks } from '../protocol/claims.ts';
import { branchOf, type StartingPoint, type Worktree } from '../protocol/worktree.ts';
import { count, hint, listSome, oneLine } from '../support/text.ts';
import { MARKS, warningItem } from './evidence.ts';
import { list, section, toned } from './layout/compose.ts';
import type { Block, Document, Item, Suggestion } from './layout/document.ts';

const MOST_PATHS = 5;

function short(commit: string): string {
  return commit.slice(0, 7);
}

function some(paths: readonly string[]): string {
  return oneLine(listSome(paths, MOST_PATHS));
}

function uncommittedItems({ uncommitted: { files, included } }: StartingPoint): Item[] {
  if (files === 0) return [];
  const work = `Your uncommitted work (${count(files, 'file')})`;
  return included
    ? [{ text: `${work} is included, as the branch's first commit.` }]
    : [warningItem(`${work} is not included. --include-uncommitted takes it along.`)];
}

function departureItems(branch: string, departure: StartingPoint): Item[] {
  const { from, uncommitted } = departure;
  const start = from.branch === null ? short(from.commit) : `${oneLine(from.branch)} at ${short(from.commit)}`;
  return [
    { text: `On the branch ${branch}, from ${start}. Your own tree is left alone.` },
    ...(uncommitted.files === 0 ? [{ text: 'You have no uncommitted work.' }] : uncommittedItems(departure)),
  ];
}

export function worktreeStartItems({ worktree }: Run): Item[] {
  if (worktree === null) return [];
  const carried = worktree.carried.length > 0 ? [`Carried over: ${some(worktree.carried)}`] : [];
  return [
    ...departureItems(worktree.branch, worktree),
    ...[`In ${oneLine(worktree.root)}`, ...carried].map((line) => ({ text: toned('dim', line) })),
  ];
}

export function worktreePreviewSection(preview: WorktreePreview | undefined): Document {
  if (preview === undefined) return [];
  const { path, setUp } = preview;
  const places = [`In ${oneLine(path)}`, setUp !== null && `Set up with: ${oneLine(setUp)}`];
  return section('Worktree', list([departureItems(branchOf('ID'), preview), ...places]));
}

export function worktreePreviewJson(preview: WorktreePreview | undefined): Record<string, unknown> | null {
  return preview ? { from: preview.from, uncommitted: preview.uncommitted, setup: preview.setUp } : null;
}

/** Where the run's work is: in a worktree, on its branch, or in the user's history. */
export function worktreeSection(run: ShownRun): Document {
  const { worktree, landing } = run;
  if (landing && 'commit' in landing) {
    const done = `${landing.is === 'merged' ? 'Merged into' : 'Committed to'} ${oneLine(landing.into)} as ${short(landing.commit)}.`;
    return section(worktree ? 'Branch' : 'Commit', list([{ mark: MARKS.good, text: done }]));
  }
  if (landing?.is === 'changed') return section('Commit', list(['Its files have changed since the run.']));
  if (worktree === null) return [];
  const { branch, removed, root } = worktree;
  if (isFinished(run.status)) return section('Branch', resultList(run, worktree));
  const where = removed ? 'Its folder was removed, and is made again on resume.' : `Its files are in ${oneLine(root)}`;
  const texts = [`On the branch ${branch}, which gets its commit when the run finishes.`, where];
  return section('Worktree', list([texts, uncommittedItems(worktree)]));
}

function resultList({ id, status, findings }: Run, worktree: Worktree): Block[] {
  const { branch, commit, leftOut, removed, root, uncommitted } = worktree;
  const saved = removed?.saved ?? [];
  const secrets = findings.filter((finding) => finding.code === 'secret_added' && findingBlocks(finding));
  const withheld = leftOut.filter((path) => secrets.some(({ subject }) => subject === path));
  const others = leftOut.filter((path) => !withheld.includes(path));
  const nothing = withheld.length > 0 ? 'Nothing was committed.' : 'There was nothing to commit.';
  const done = `Committed to ${branch} as ${short(commit ?? '')}`;
  const committed = status === 'needs_attention' ? warningItem(`${done}, although it needs attention.`) : `${done}.`;
  return list([
    commit === null ? nothing : committed,
    withheld.length > 0 &&
      warningItem(`Kept out of the commit, for a secret: ${some(withheld)}`, [
        `Have it taken out with \`${hint(`resume ${id} --rework`)}\`, or take it out in the worktree and commit there.`,
      ]),
    commit !== null &&
      uncommitted.included &&
      'The branch has your uncommitted work too. Stash yours before you merge it.',
    others.length > 0 && warningItem(`Not in the commit, although the checks ran with it: ${some(others)}`),
    removed === null && `The worktree stays until \`${hint('clean')}\` takes it: ${oneLine(root)}`,
    saved.length > 0 &&
      `Not committed, and saved in .git/neuralrelay/store at refs/neuralrelay/${savedRef(id)}: ${some(saved)}`,
  ]);
}

/** How to review and merge a finished run's commit. Empty where there is none. */
export function branchCommands({ worktree, status }: Run): Suggestion[] {
  if (!worktree?.commit || !isFinished(status)) return [];
  const { branch, firstCommit } = worktree;
  return [
    { command: `git diff ${short(firstCommit)} ${branch}`, why: 'review the branch' },
    { command: `git merge ${branch}`, why: status === 'needs_attention' ? 'merge it as it is' : 'merge it' },
  ];
}

export function worktreeJson({ worktree }: Run): Record<string, unknown> | null {
  if (worktree === null) return null;
  const { path, root, branch, from, uncommitted, commit, carried, leftOut, removed } = worktree;
  const folder = { path, root, removed: removed !== null, saved: removed?.saved ?? [] };
  return { branch, from, uncommitted, commit, left_out: leftOut, carried, ...folder };
}
