// Holds one `claude` process to the fence, whatever the user's settings say.
import { accessSync, constants, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fromRoot, namesIn } from '../../project/paths.ts';
import { orUndefined, succeeds } from '../../support/errors.ts';
import { type Fields, fieldsOf, listOf } from '../../support/loose.ts';
import { type Fence, isOpen } from '../fence/fence.ts';
import { execFenced, singleQuoted, WITHHOLD } from '../fence/script.ts';
import { baseOfPattern } from '../policy/bounds.ts';

export const PREFIX_VARIABLE = 'CLAUDE_CODE_SHELL_PREFIX';

/**
 * Writes the program that the client hands each command line to, once its rules have judged the line as it was typed.
 * `own` is the user's program of that kind, which is still run.
 */
export function writePrefix(file: string, fence: Fence | undefined, own: string | undefined): void {
  // The client takes what follows the last " -" for arguments.
  const [, program = own, flags = ''] = /^(.*)( -.*)$/s.exec(own ?? '') ?? [];
  const through = (shell: string): string => (program ? `${singleQuoted(program)}${flags} "$1"` : `${shell} -c "$1"`);
  const script = `#!/bin/sh
${WITHHOLD} ${PREFIX_VARIABLE}
# The user's hooks and MCP servers come this way too. Only they have this variable, and only a tool call notes its folder.
case $1 in *'pwd -P >'*) ;; *) [ -n "$CLAUDE_PROJECT_DIR" ] && exec ${through('/bin/sh')} ;; esac
${execFenced(fence, through('"$SHELL"'))}exec ${through('"$SHELL"')}
`;
  writeFileSync(file, script, { mode: 0o700 });
}

/** Puts that program at `file`, or in a temporary folder where the client could not run it from there. */
export function placePrefix(file: string, fence: Fence | undefined, own?: string): { file: string; spare?: string } {
  writePrefix(file, fence, own);
  if (!file.includes(' -') && succeeds(() => accessSync(file, constants.X_OK))) return { file };
  const spare = mkdtempSync(join(tmpdir(), 'neuralrelay-'));
  writePrefix(join(spare, 'prefix.sh'), fence, own);
  return { file: join(spare, 'prefix.sh'), spare };
}

/** `settings` is the client's account of all that it has loaded. */
export function ownPrefix(settings: Fields, env: NodeJS.ProcessEnv): string | undefined {
  const sources = listOf(settings.sources).map(fieldsOf);
  const set = sources.filter(({ source }) => source !== 'flagSettings').map((one) => fieldsOf(one.settings).env);
  return [env, ...set].map((one) => fieldsOf(one)[PREFIX_VARIABLE]).findLast((one) => typeof one === 'string');
}

/**
 * No fence can be put up inside the client's sandbox, so what the user has opened in that is closed there again.
 * Gives the sandbox's `filesystem` settings, where it needs any.
 */
export function narrowedFiles(settings: Fields, fence: Fence, root: string): object | undefined {
  const effective = fieldsOf(settings.effective);
  const { enabled, filesystem } = fieldsOf(effective.sandbox);
  if (enabled !== true) return undefined;
  const { disabled, allowWrite } = fieldsOf(filesystem);
  const denyWrite = [
    ...new Set(openedBy(effective.permissions, allowWrite, root).flatMap((one) => closedIn(one, fence))),
  ];
  if (disabled !== true) return denyWrite.length > 0 ? { denyWrite } : undefined;
  // One that was to hold only the network. Its user's tools count on their caches.
  const open = fence.places.flatMap(([path, isWritable]) => (isWritable ? path : []));
  return {
    disabled: false,
    allowWrite: open,
    denyWrite: [...denyWrite, ...open.flatMap((one) => closedIn(one, fence))],
  };
}

function openedBy(permissions: unknown, allowWrite: unknown, root: string): string[] {
  const { allow, additionalDirectories } = fieldsOf(permissions);
  const edits = listOf(allow).flatMap((rule) => /^(?:Edit|Write)\(\/?(.+)\)$/s.exec(String(rule))?.[1] ?? []);
  const folders = [allowWrite, additionalDirectories].flatMap(listOf).map(String);
  return [...edits, ...folders].flatMap((one) => orUndefined(() => realpathSync(baseOfPattern(one, root))) ?? []);
}

/** A denial covers all below it, so a folder that holds an open place is denied by its other entries. */
function closedIn(path: string, fence: Fence): string[] {
  if (/^\/(dev|proc|sys)$/.test(path)) return [];
  const inner = fence.places.filter(([place]) => place !== path && fromRoot(path, place) !== undefined);
  if (isOpen(fence, path)) return inner.flatMap(([place, open]) => (open ? [] : closedIn(place, fence)));
  if (!inner.some(([, open]) => open)) return [path];
  const entries = namesIn(path).map((name) => join(path, name));
  return entries.filter((one) => orUndefined(() => realpathSync(one)) === one).flatMap((one) => closedIn(one, fence));
}
