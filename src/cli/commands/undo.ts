import { quote } from 'shell-quote';
import type { ChainStore } from '../../chain/store.ts';
import { withSalvagedChain } from '../../engine/salvage.ts';
import { type Undoing, undoRun } from '../../engine/undo.ts';
import type { UndoPlan } from '../../engine/undo-plan.ts';
import { type ChangeType, changeType } from '../../protocol/tree.ts';
import { sum } from '../../support/collections.ts';
import { count, hint, oneLine } from '../../support/text.ts';
import { earlierVersions, lostPaths } from '../../views/losses.ts';
import { canAsk, userAgrees } from '../driving/ask.ts';
import { type JsonFlag, print, show, warn } from '../output.ts';
import { chooseOwnRun, currentStore, meantChain } from '../project.ts';

const ACTIONS: Record<ChangeType, string> = { created: 'restore', modified: 'revert', deleted: 'delete' };

type UndoFlags = JsonFlag & { dryRun?: boolean; yes?: boolean; also?: string[] };

export async function undo(wanted: string | undefined, flags: UndoFlags): Promise<number> {
  const store = await currentStore();
  const chain = meantChain(store, wanted);
  if (chain.kind !== 'unreadable') return undoIn(store, chooseOwnRun(store, wanted), flags);
  return withSalvagedChain(store, chain, (salvaged) => {
    warn(`${chain.problem} The other lines tell all of the run's edits, so it can be undone.`);
    return undoIn(salvaged, chain.id, flags);
  });
}

async function undoIn(store: ChainStore, id: string, flags: UndoFlags): Promise<number> {
  const confirm = async (proposed: UndoPlan, branch?: string): Promise<boolean> => {
    if (!flags.json) print(proposal(id, proposed, branch));
    if (flags.dryRun) return false;
    return flags.yes || flags.json || !canAsk() || userAgrees('Go on?');
  };
  const undoing = await undoRun(store, id, confirm, flags.also);

  const { plan, recoveryRef } = undoing;
  const json = {
    id,
    undone: recoveryRef !== null,
    recovery_ref: recoveryRef,
    git_dir: undoing.gitFolder,
    branch: undoing.branch ?? null,
    committed_as: plan.committedAs ?? null,
    files: actions(plan),
    conflicts: plan.conflicts,
    kept: (plan.kept ?? []).map(({ path, reason, inDoubt }) => ({ path, reason, in_doubt: inDoubt })),
    ignored_files: { restored: plan.ignored.restored, left: plan.ignored.left },
  };
  show(flags, json, [ending(id, undoing), ...leftLines(id, undoing)].join('\n'));
  return plan.conflicts.length > 0 ? 1 : 0;
}

function actions(plan: UndoPlan): { action: string; path: string }[] {
  return plan.changes.map((change) => ({ action: ACTIONS[changeType(change)], path: change.path }));
}

function proposal(id: string, plan: UndoPlan, branch: string | undefined): string {
  const ignored = plan.ignored.restored.map((loss) => `  restore ${lostPaths(loss)} (ignored)`);
  if (branch !== undefined) {
    return [
      `Undoing run ${id} will delete:`,
      `  the branch ${branch} and its worktree`,
      `  its edits there to ${count(plan.changes.length, 'file')}`,
      ...(ignored.length > 0 ? ['In your own tree it will:', ...ignored] : ['Your own tree is not touched.']),
    ].join('\n');
  }
  const lines = actions(plan).map(({ action, path }) => `  ${action.padEnd(7)} ${oneLine(path)}`);
  if (plan.modes?.length) lines.push('  put permissions and empty folders back as they were');
  const stays = plan.committedAs ? [`Its commit, ${plan.committedAs.slice(0, 7)}, will stay.`] : [];
  return [`Undoing run ${id} will:`, ...lines, ...ignored, ...stays].join('\n');
}

/** What the undoing leaves as it is, and how to deal with that. */
function leftLines(id: string, { plan, branch, recoveryRef }: Undoing): string[] {
  const { kept = [], ignored, conflicts, committedAs } = plan;
  const part = (heading: string, lines: string[], ...advice: string[]): string[] =>
    lines.length > 0 && conflicts.length === 0 ? ['', heading, ...lines, ...advice] : [];
  const also = `  ${hint(`undo ${id} --also PATH`)}`;
  return [
    ...part(
      'The change is still in your history, and a push would send it:',
      committedAs && recoveryRef ? [`  commit ${committedAs.slice(0, 7)}`] : [],
      'Commit these files as they are now, to take it back there too.',
    ),
    ...part(
      'These changes stay, because they may be yours:',
      kept.filter(({ inDoubt }) => inDoubt).map(reasonLine),
      `If one is not, take it back too:\n${also}`,
    ),
    ...part(
      "Some of the run's edits stay in these files, because yours are mixed with them:",
      kept.filter(({ inDoubt }) => !inDoubt).map(reasonLine),
      `\`${hint(`chain ${id} --diff`)}\` shows the run's edits, to take back by hand.`,
    ),
    ...part(
      'These ignored files stay as they are, because someone else may have changed them:',
      ignored.left.map((loss) => `  ${lostPaths(loss)}. ${earlierVersions(loss)}`),
      ...(branch === undefined ? [`To have one back as it was:\n${also}`] : []),
    ),
  ];
}

function reasonLine({ path, reason }: { path: string; reason: string }): string {
  return `  ${oneLine(path)}: ${oneLine(reason)}`;
}

function ending(id: string, { plan, recoveryRef, gitFolder, branch }: Undoing): string {
  const { conflicts, changes, kept = [], modes = [], ignored } = plan;
  const restored = sum(ignored.restored.map(({ files }) => files));
  if (branch !== undefined) {
    if (recoveryRef === null) return 'Nothing was changed.';
    return `Deleted the branch. To have it back:\n  ${quote(['git', 'fetch', gitFolder])} ${recoveryRef}:${branch}`;
  }
  if (conflicts.length > 0) {
    return [
      `Run ${id} was not undone, because later edits overlap its own:`,
      ...conflicts.map(reasonLine),
      `Nothing was changed. \`${hint(`chain ${id} --diff`)}\` shows the run's edits.`,
    ].join('\n');
  }
  if (changes.length + kept.length + modes.length + restored + ignored.left.length === 0)
    return `The tree holds no edit of run ${id}, so there is nothing to undo.`;
  if (recoveryRef === null) return 'Nothing was changed.';
  const brought = `Brought back ${count(restored, 'ignored file')}.`;
  if (restored > 0 && changes.length === 0) return brought;
  const git = quote(['git', '--git-dir', gitFolder]);
  return `${restored > 0 ? `${brought} ` : ''}Undid the edits to ${count(changes.length, 'file')}. To see one as it was:\n  ${git} show ${recoveryRef}:PATH`;
}
