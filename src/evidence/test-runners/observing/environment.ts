import { delimiter } from 'node:path';

/** The start of the name of every folder of observers, and so the mark of all that they add to an environment. */
export const FOLDER_PREFIX = 'neuralrelay-observers-';

/** Where it is in the observers' folder, it makes a task runner run every task. */
export const STEERING_PRELOAD = 'steer.cjs';

export const PRELOAD = new RegExp(`--require "[^"]*${FOLDER_PREFIX}[^"]*" ?`, 'g');

/** The variables in which we put a path. The last two are for the caches of task runners. */
export const HOLDS_PATHS = /^(Path$|PATH$|PYTHONPATH$|TURBO_|NX_)/;

export function preloadOption(file: string): string {
  return `--require "${file.replaceAll('\\', '\\\\')}"`;
}

export function prepend(entry: string, list: string | undefined): string {
  return list ? `${entry}${delimiter}${list}` : entry;
}

/**
 * Takes the observers out of an environment. The outermost runner does this to its own, so its tests see the
 * environment that they would see without us, and a runner that they start is not counted.
 */
export function removeObservers(env: NodeJS.ProcessEnv): void {
  for (const [name, value] of Object.entries(env)) {
    if (!value?.includes(FOLDER_PREFIX)) continue;
    const theirs = value.split(delimiter).filter((entry) => !entry.includes(FOLDER_PREFIX));
    if (name === 'NODE_OPTIONS') env[name] = value.replace(PRELOAD, '').trim();
    else if (HOLDS_PATHS.test(name)) env[name] = theirs.join(delimiter);
    if (env[name] === '') delete env[name];
  }
}
