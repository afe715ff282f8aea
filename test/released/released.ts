// A project as a released version left it.
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/support/package-files.ts';
import { git, scratchFolder } from '../support/project.ts';

const RELEASES = packageFile('test', 'fixtures', 'released');

export const VERSIONS = readdirSync(RELEASES).filter((name) => /^\d/.test(name));

export function releasedFile(version: string, ...path: string[]): string {
  return join(RELEASES, version, ...path);
}

/** Oldest first. */
export function releasedIds(version: string): string[] {
  return readdirSync(releasedFile(version, 'handoffs')).toSorted();
}

export function restoreProject(version: string): string {
  const root = scratchFolder();
  git(root, 'init', '--quiet', '--initial-branch=main');
  git(root, 'config', 'core.autocrlf', 'false');
  const input = readFileSync(releasedFile(version, 'repository.fast-export'));
  execFileSync('git', ['fast-import', '--quiet'], { cwd: root, input });
  git(root, 'reset', '--quiet', '--hard');
  for (const file of ['neuralrelay.yaml', 'tasks.yaml']) cpSync(releasedFile(version, file), join(root, file));
  for (const folder of ['handoffs', 'batches'])
    cpSync(releasedFile(version, folder), join(root, '.neuralrelay', folder), { recursive: true });
  return root;
}
