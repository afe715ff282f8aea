// Whether a call names a place outside the run's folder to write in. What a program writes unnamed, only the fence stops.
import { existsSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import picomatch from 'picomatch';
import { recordAt } from '../../project/copy/record.ts';
import { pathWithin } from '../../project/paths.ts';
import type { Command } from '../../project/shell/commands.ts';
import type { StageScope } from '../runner.ts';

export const TEMPORARY = ['/tmp', '/var/tmp', '/var/folders'];

/** Calls that change the file that they are first given, in JavaScript and Python. */
const WRITING_CALL =
  /\b(?:writeFile|appendFile|rm|rmdir|rmtree|remove|unlink|rename|truncate|mkdir)(?:Sync)?\(\s*['"`]([^'"`\n]+)|\bopen\(\s*['"]([^'"\n]+)['"],\s*['"][wax]/g;

function absolute(folder: string, written: string): string {
  return resolve(folder, written.replace(/^~(?=\/|$)/, homedir()));
}

/** What `settings.allow` opens, by a rule such as `Edit(../common/**)`. In a rule a full path starts with "//". */
export function openedPlaces({ root, policy }: StageScope): string[] {
  const patterns = policy.writes
    ? policy.allow.flatMap((rule) => /^(?:Edit|Write)\((.+)\)$/s.exec(rule)?.[1] ?? [])
    : [];
  return patterns.map((pattern) => baseOfPattern(pattern.replace(/^\//, ''), root));
}

/** The file or folder in which all that a pattern matches lies. */
export function baseOfPattern(pattern: string, root: string): string {
  return absolute(root, picomatch.scan(pattern).base);
}

/** The user's own checkout, where the run is in a worktree. */
export function originalsOf(root: string): string[] {
  return recordAt(root)?.originals ?? [];
}

export function mayEditAt(written: string, scope: StageScope): boolean {
  return isIn([scope.root, ...openedPlaces(scope)], absolute(scope.root, written));
}

/** The first of a command's paths that it may not change. `folder` is where it runs. */
export function strayPath(paths: string[], folder: string, scope: StageScope): string | undefined {
  return paths.find((written) => {
    const path = absolute(folder, written);
    if (mayEditAt(path, scope)) return false;
    if (isIn(originalsOf(scope.root), path)) return true;
    return scope.policy.level !== 'shell' && !isIn([tmpdir(), ...TEMPORARY], path);
  });
}

/** The files that code on a command line plainly changes. A route such as `/api/users` lies in no folder. */
export function writtenByCode({ words, input }: Command): string[] {
  if (!/^(node|tsx|bun|python[\d.]*)$/.test(words[0] ?? '')) return [];
  const paths = [...[...words, input].join('\n').matchAll(WRITING_CALL)].map(
    ([, first, second]) => first ?? second ?? '',
  );
  return paths.filter((path) => !path.startsWith('/') || (dirname(path) !== '/' && existsSync(dirname(path))));
}

function isIn(places: string[], path: string): boolean {
  return places.some((place) => pathWithin(place, path) !== undefined);
}
