import { randomUUID } from 'node:crypto';
import { constants, copyFileSync, linkSync, mkdirSync, renameSync, type Stats, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Gives worktrees the files of installed packages without a copy for each: as clones where the file system has those,
 * and otherwise as hard links to one copy. Never as links to the user's files, which an install script could write
 * through. Any number of processes may use one folder, and it may be removed at any time.
 */
export class Pool {
  private mayClone = true;

  constructor(private readonly folder: string) {}

  share(source: string, stats: Stats, target: string): void {
    if (this.clone(source, stats, target)) return;
    // No change to a file can leave its inode's time as it was.
    const pooled = join(this.folder, `${stats.dev}-${stats.ino}-${stats.ctimeMs}`);
    if (isUntouchedCopy(pooled, stats) && succeeds(() => linkSync(pooled, target))) return;
    copyWithTimes(source, stats, target);
    succeeds(() => {
      const draft = join(this.folder, randomUUID());
      linkSync(target, draft);
      renameSync(draft, pooled);
    });
  }

  private clone(source: string, stats: Stats, target: string): boolean {
    if (!this.mayClone) return false;
    this.mayClone = succeeds(() => copyWithTimes(source, stats, target, constants.COPYFILE_FICLONE_FORCE));
    if (!this.mayClone) mkdirSync(this.folder, { recursive: true });
    return this.mayClone;
  }
}

/** False where a worktree has written through its link. */
function isUntouchedCopy(file: string, { size, mode, mtimeMs }: Stats): boolean {
  const copy = statSync(file, { throwIfNoEntry: false });
  return copy?.size === size && copy.mode === mode && Math.abs(copy.mtimeMs - mtimeMs) < 0.01;
}

/** Python's bytecode and build tools go by the times of files. */
export function copyWithTimes(source: string, stats: Stats, target: string, mode = constants.COPYFILE_FICLONE): void {
  copyFileSync(source, target, mode);
  utimesSync(target, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
