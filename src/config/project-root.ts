import { join, resolve } from 'node:path';
import { isFile, isFolder, isPresent } from '../project/paths.ts';
import { LIMITS } from '../protocol/limits.ts';
import { UserError } from '../support/errors.ts';
import { upwards } from '../support/folders.ts';
import { readText } from '../support/read-text.ts';
import { oneLine } from '../support/text.ts';

export const DEFAULT_HANDOFF_DIR = '.neuralrelay/handoffs';
export const CONFIG_NAMES = ['neuralrelay.yaml', 'neuralrelay.yml'];

/** The nearest folder with a config, else git's root, else the nearest folder with runs, else `cwd`. */
export function findProjectRoot(cwd: string): string {
  const folders = upwards(resolve(cwd));
  return (
    folders.find((folder) => configFiles(folder).length > 0) ??
    folders.find(isGitRoot) ??
    folders.find((folder) => isFolder(join(folder, DEFAULT_HANDOFF_DIR))) ??
    resolve(cwd)
  );
}

/** The absolute path of the project's config, if it has one. */
export function findConfigFile(root: string): string | undefined {
  const [file, other] = configFiles(root);
  if (other !== undefined) {
    throw new UserError(
      `${oneLine(root)} has both neuralrelay.yaml and neuralrelay.yml. Keep the one that you mean and remove the other.`,
    );
  }
  return file;
}

export function readConfigText(file: string): string {
  return readText(file, { what: 'config', limitBytes: LIMITS.configBytes });
}

/** A broken link counts: running the default pipeline in its place would go past the user's gates. */
export function configFiles(folder: string): string[] {
  return CONFIG_NAMES.map((name) => join(folder, name)).filter(isPresent);
}

// In a worktree or a submodule, .git is a file.
function isGitRoot(folder: string): boolean {
  return isFile(join(folder, '.git', 'HEAD')) || isFile(join(folder, '.git'));
}
