import { cleanRuns } from '../../clean/clean.ts';
import { cleanDocument } from '../../clean/view.ts';
import { screenOf } from '../../views/layout/screen.ts';
import { terminalText } from '../../views/layout/terminal.ts';
import { print, printJson } from '../output.ts';
import { currentStore } from '../project.ts';
import { parseWhen } from '../when.ts';

export async function clean(flags: { olderThan: string; dryRun?: boolean; json?: boolean }): Promise<number> {
  const before = parseWhen('--older-than', flags.olderThan, Date.now());
  const dryRun = flags.dryRun ?? false;
  const { pruned, left, worktrees } = await cleanRuns(await currentStore(), { before, dryRun });
  if (flags.json) {
    printJson({
      dry_run: dryRun,
      pruned: pruned.map(({ id, bytes, onlyCopies }) => ({
        id,
        bytes,
        snapshots_kept: onlyCopies.length > 0,
        only_copies: onlyCopies,
      })),
      left,
      worktrees: worktrees.map(({ id, path, saved, obstacle }) => ({
        id,
        path,
        removed: obstacle === null,
        saved,
        obstacle,
      })),
    });
  } else print(terminalText(cleanDocument({ pruned, left, worktrees }, dryRun), screenOf(process.stdout)));
  return 0;
}
