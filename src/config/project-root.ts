import { dirname, join, resolve } from 'node:path';
import { isFile, isFolder, isPresent } from '../project/paths.ts';
import { UserError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';

export const DEFAULT_HANDOFF_DIR = '.neuralrelay/handoffs';

/** The nearest folder with a config, else git's root, else the nearest folder with runs, else `cwd`. */
export function findProjectRoot(cwd: string): string {
  const folders = selfAndAncestors(resolve(cwd));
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

/** A broken link counts: running the default pipeline in its place would go past the user's gates. */
export function configFiles(folder: string): string[] {
  return ['neuralrelay.yaml', 'neuralrelay.yml'].map((name) => join(folder, name)).filter(isPresent);
}

function selfAndAncestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...selfAndAncestors(dirname(folder))];
}

// In a worktree or a submodule, .git is a file.
function isGitRoot(folder: string): boolean {
  return isFile(join(folder, '.git', 'HEAD')) || isFile(join(folder, '.git'));
}
