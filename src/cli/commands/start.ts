import { previewRun, previewWorktree } from '../../engine/preview.ts';
import { PAGE_WIDTH } from '../../views/layout/screen.ts';
import { runPreviewDocument, runPreviewJson } from '../../views/preview.ts';
import { type DrivingFlags, driveFromCli } from '../driving/drive.ts';
import { show } from '../output.ts';
import { withUsableRunners } from '../runner-choice.ts';
import { type RequestFlags, startRequest } from '../start-request.ts';

type StartFlags = RequestFlags & DrivingFlags & { dryRun?: boolean };

export async function start(command: 'start' | 'quick', words: string[], flags: StartFlags): Promise<number> {
  const asked = await startRequest({ command, words, cwd: process.cwd() }, flags);
  const request = await withUsableRunners(asked, flags.runner);
  if (!flags.dryRun) return driveFromCli({ start: request }, flags);
  const preview = { ...previewRun(request), worktree: await previewWorktree(request) };
  show(flags, runPreviewJson(request, preview), runPreviewDocument(request, preview), PAGE_WIDTH);
  return 0;
}
