import { relative } from 'node:path';
import { quote } from 'shell-quote';
import { type Undoing, undoRun } from '../../engine/undo.ts';
import { type ChangeType, changeType } from '../../protocol/tree.ts';
import { hint } from '../../support/hint.ts';
import { count, oneLine } from '../../support/text.ts';
import type { RevertPlan } from '../../workspace/git/revert.ts';
import { ask, canAsk } from '../driving/ask.ts';
import { print, printJson } from '../output.ts';
import { chooseOwnRun, currentStore } from '../project.ts';

const ACTIONS: Record<ChangeType, string> = { created: 'restore', modified: 'revert', deleted: 'delete' };

export async function undo(
  wanted: string | undefined,
  flags: { dryRun?: boolean; yes?: boolean; json?: boolean },
): Promise<number> {
  const store = await currentStore();
  const id = chooseOwnRun(store, wanted);
  const undoing = await undoRun(store, id, async (proposed) => {
    if (!flags.json)
      print(
        [
          `Undoing run ${id} will:`,
          ...actions(proposed).map(({ action, path }) => `  ${action.padEnd(7)} ${oneLine(path)}`),
        ].join('\n'),
      );
    if (flags.dryRun) return false;
    return flags.yes || flags.json || !canAsk() || /^y(es)?$/i.test(await ask('Go on? [y/N] '));
  });

  const { plan, recoveryRef } = undoing;
  if (flags.json)
    printJson({
      id,
      undone: recoveryRef !== null,
      recovery_ref: recoveryRef,
      files: actions(plan),
      conflicts: plan.conflicts,
    });
  else print(ending(id, undoing));
  return plan.conflicts.length > 0 ? 1 : 0;
}

function actions(plan: RevertPlan): { action: string; path: string }[] {
  return plan.changes.map((change) => ({ action: ACTIONS[changeType(change)], path: change.path }));
}

function ending(id: string, { plan: { conflicts, changes }, recoveryRef, privateGit }: Undoing): string {
  if (conflicts.length > 0) {
    return [
      `Run ${id} was not undone, because later edits overlap its own:`,
      ...conflicts.map(({ path, reason }) => `  ${oneLine(path)}: ${oneLine(reason)}`),
      `Nothing was changed. \`${hint(`chain ${id} --diff`)}\` shows the run's edits.`,
    ].join('\n');
  }
  if (changes.length === 0) return `The tree holds no edit of run ${id}, so there is nothing to undo.`;
  if (recoveryRef === null) return 'Nothing was changed.';
  const git = privateGit ? quote(['git', '--git-dir', relative(process.cwd(), privateGit)]) : 'git';
  return `Undid the edits to ${count(changes.length, 'file')}. To see one as it was:\n  ${git} show ${recoveryRef}:PATH`;
}
