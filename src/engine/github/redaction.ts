// What must not leave this machine in a run's text: its folders, and the secrets in its environment.
import { homedir, tmpdir } from 'node:os';
import { pathToFileURL } from 'node:url';
import type { Run } from '../../chain/run.ts';
import { literally } from '../../support/regexp.ts';

const SECRET_NAME = /TOKEN$|SECRET|PASSWORD|PASSWD|(^|_)(API)?KEY$/i;
/** A shorter value is likelier a setting, such as "true", that ordinary text would match. */
const SHORTEST_SECRET = 12;

export function secretsIn(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET ? [value] : [],
  );
}

export function masked(text: string, secrets: readonly string[]): string {
  return secrets.reduce((cleaned, secret) => cleaned.replaceAll(secret, '***'), text);
}

/** Every string of it, and before a view can cut one short or escape it. */
export function redactedRun(run: Run, root: string): Run {
  const secrets = secretsIn(process.env);
  const withoutFolders = folderHider(run.worktree ? [root, run.worktree.root, run.worktree.path] : [root]);
  const redact = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? withoutFolders(masked(value, secrets)) : value;
  return JSON.parse(JSON.stringify(run, redact)) as Run;
}

/** Makes paths under `roots` relative, and shortens those in the home and temporary folders. */
function folderHider(roots: string[]): (text: string) => string {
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
