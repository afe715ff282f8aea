// Where the copies are: in our folder inside git's, which `git clean` leaves and no push sends.
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { unlessFails } from '../../support/errors.ts';
import type { Repository } from '../git/repository.ts';

export function keptFolder({ stateFolder }: Repository): string {
  return join(stateFolder, 'kept');
}

export interface KeptPlace {
  /** The user's project, whose files are kept. */
  repository: Repository;
  /** Has what the run displaced. */
  folder: string;
  /** Has the inventory and its contents. */
  store: string;
}

/** A run in a worktree does not hold the tree's lock, so it cannot share the tree's store: it has one in its folder. */
export function keptPlace(repository: Repository, id: string, inWorktree = false): KeptPlace {
  const folder = join(keptFolder(repository), 'runs', id);
  return {
    repository,
    folder,
    store: inWorktree || existsSync(join(folder, 'contents')) ? folder : keptFolder(repository),
  };
}

export function runsWithKeptFiles(repository: Repository): string[] {
  return namesIfAny(join(keptFolder(repository), 'runs'));
}

export function namesIfAny(folder: string): string[] {
  return unlessFails(['ENOENT'], () => readdirSync(folder)) ?? [];
}

export function readKeptRecord<Value>(file: string): Value | undefined {
  return unlessFails(['ENOENT'], () => JSON.parse(readFileSync(file, 'utf8')) as Value);
}

export function writeKeptRecord(file: string, value: object, { fsync = true } = {}): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, JSON.stringify(value), { mode: 0o600, fsync });
}
