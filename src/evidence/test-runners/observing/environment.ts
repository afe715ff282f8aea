import { delimiter } from 'node:path';

/** The start of the name of every folder of observers, and so the mark of all that they add to an environment. */
export const FOLDER_PREFIX = 'neuralrelay-observers-';

/** Where it is in the observers' folder, it makes a task runner run every task. */
export const STEERING_PRELOAD = 'steer.cjs';

const PRELOAD = new RegExp(`--require "[^"]*${FOLDER_PREFIX}[^"]*" ?`, 'g');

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
  const withoutOurs = (list: string): string =>
    list
      .split(delimiter)
      .filter((entry) => !entry.includes(FOLDER_PREFIX))
      .join(delimiter);
  for (const name of ['NODE_OPTIONS', 'PATH', 'PYTHONPATH']) {
    const value = env[name];
    if (!value?.includes(FOLDER_PREFIX)) continue;
    env[name] = name === 'NODE_OPTIONS' ? value.replace(PRELOAD, '').trim() : withoutOurs(value);
    if (env[name] === '') delete env[name];
  }
  // The folders that task runners were given for their caches.
  for (const [name, value] of Object.entries(env)) {
    if (/^(TURBO|NX)_/.test(name) && value?.includes(FOLDER_PREFIX)) delete env[name];
  }
}
