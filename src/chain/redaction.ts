// What must not leave this machine in a run's text: its folders, and secrets.
import { homedir, tmpdir } from 'node:os';
import { pathToFileURL } from 'node:url';
import { type Secrets, secretsOf } from '../project/secrets/detector.ts';
import { isRecord } from '../support/loose.ts';
import { literally } from '../support/text.ts';
import type { Run } from './run.ts';

/** Every string of a run, and before a view can cut one short or escape it. */
export async function redacted(run: Run, root: string): Promise<Run> {
  const secrets = await secretsOfRun(run, root);
  const { worktree } = run;
  const withoutFolders = folderHider(worktree ? [root, worktree.root, worktree.path] : [root]);
  const done = new Map<string, string>();
  const clean = (text: string): string => {
    if (!done.has(text)) done.set(text, withoutFolders(secrets.mask(text)));
    return done.get(text) ?? '';
  };
  const redact = (_: string, value: unknown): unknown => {
    if (typeof value === 'string') return clean(value);
    // An agent chooses some keys too, as in a glossary.
    return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, one]) => [clean(key), one])) : value;
  };
  return JSON.parse(JSON.stringify(run, redact)) as Run;
}

/** Those of the project at `root`, and of the run's worktree while it has one. */
export function secretsOfRun({ worktree }: Run, root: string): Promise<Secrets> {
  return secretsOf(worktree ? [root, worktree.root] : root);
}

/** Makes paths under `roots` relative, and shortens those in the home and temporary folders. */
export function folderHider(roots: string[]): (text: string) => string {
  const rules = [
    ...roots.map((folder) => ({ folder, standIn: '.' })),
    { folder: homedir(), standIn: '~' },
    { folder: tmpdir(), standIn: '/tmp' },
  ]
    .filter(({ folder }) => folder.length > 1)
    .toSorted((a, b) => b.folder.length - a.folder.length)
    .map(({ folder, standIn }) => ({ pattern: folderPattern(folder), standIn }));
  return (text) =>
    rules.reduce(
      (cleaned, { pattern, standIn }) =>
        cleaned.replace(pattern, (_, slash: string) => (standIn === '.' && slash ? '' : standIn + slash)),
      text,
    );
}

/** The folder in any of its spellings, as a whole path or the start of one. */
function folderPattern(folder: string): RegExp {
  const spellings = [pathToFileURL(folder).href, folder, folder.replaceAll('\\', '/')];
  const either = spellings.map(literally).join('|');
  return new RegExp(`(?<![\\w.-])(?:${either})(?![\\w-]|\\.\\w)([\\\\/]?)`, 'g');
}
