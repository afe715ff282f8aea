import { previewRun, previewWorktree } from '../../engine/preview.ts';
import { cautionsOf } from '../../pipeline/cautions.ts';
import { previewText, runPreviewJson } from '../../views/preview.ts';
import { type DrivingFlags, driveFromCli } from '../driving/drive.ts';
import { print, printJson, warn } from '../output.ts';
import { withUsableRunners } from '../runner-choice.ts';
import { type RequestFlags, startRequest } from '../start-request.ts';

interface StartFlags extends RequestFlags, DrivingFlags {
  dryRun?: boolean;
}

export async function start(command: 'start' | 'quick', words: string[], flags: StartFlags): Promise<number> {
  const asked = await startRequest({ command, words, cwd: process.cwd() }, flags);
  const request = await withUsableRunners(asked, flags.runner);
  if (!flags.dryRun) {
    cautionsOf(request.plan).forEach(warn);
    return driveFromCli({ start: request }, flags);
  }

  const preview = { ...previewRun(request), worktree: await previewWorktree(request) };
  if (flags.json) printJson(runPreviewJson(request, preview));
  else print(previewText(request, preview));
  return 0;
}
