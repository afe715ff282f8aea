import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Tests run the built CLI and its helper programs, so these must match the source. */
export default function setup(): () => Promise<void> {
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts', '--keep'], { stdio: 'inherit' });
  // Workers are ended without an exit event, so their scratch folders are removed from here.
  // By its real name: on macOS it is behind a link, and on Windows it may be given as RUNNER~1.
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'nr-')));
  process.env.NEURALRELAY_TEST_TMP = scratch;
  process.env.NEURALRELAY_WORKTREES = join(scratch, 'worktrees');
  // They would make every run several times as long. A test of them asks for them in its config.
  process.env.NEURALRELAY_MUTANTS = 'off';
  // No test may leave anything in the developer's own data folder.
  process.env.XDG_DATA_HOME = join(scratch, 'data');
  if (process.platform === 'win32') process.env.LOCALAPPDATA = join(scratch, 'data');
  if (process.platform === 'darwin') process.env.HOME = mkdtempSync(join(scratch, 'home-'));
  // Git for Windows is installed with core.autocrlf, which tests set where they mean it.
  process.env.GIT_CONFIG_NOSYSTEM = '1';
  // Nor may one read their Claude Code's settings.
  process.env.CLAUDE_CONFIG_DIR = join(scratch, 'claude');
  // Not `rmSync`: while that blocks, vitest cannot see its last workers end, and says that they timed out.
  return () => rm(scratch, { recursive: true, force: true, maxRetries: 5 });
}
