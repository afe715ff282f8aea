import type { Words } from '../../project/shell/arguments.ts';
import { oneLine } from '../../support/text.ts';
import type { Execution } from './execute.ts';

// Each captures the name of what is missing.
const MISSING = [
  /^\S*sh: (?:(?:line )?\d+: )?(?:exec: )?(.+?): (?:(?:command )?not found|No such file or directory|Permission denied)$/,
  /^\S+\.sh: (?:line )?\d+: (?:exec: )?(.+?): (?:command )?not found$/,
  /^\S*sh: \d+: cannot open (.+?): No such file/,
  /^\S*sh: (?:(?:line )?\d+: )?cd: (?:can't cd to (.+)|(.+): No such file or directory)$/,
  /^g?make(?:\[\d+\])?: (.+?): (?:No such file or directory|Command not found)$/,
  /^g?make: \*\*\* No rule to make target [`'](.+?)'\. +Stop/,
  /^'(.+?)' is not recognized as an internal or external command/,
  /^\S*python[\d.]*(?:\.exe)?: No module named (\S+)$/,
  /^\S*python[\d.]*(?:\.exe)?: can't open file '(?:.*[\\/])?(.+?)'/,
  /^Error: Cannot find module '(?:\/|\w:\\)(?:.*[\\/])?(.+?)'$/,
  /^npm (?:error|ERR!) Missing script: "(.+?)"/,
  /(?:ERR_PNPM_NO_SCRIPT\]?|^\s*×)\s+Missing script: (\S+)/,
  /^\W*(?:error|ERR_PNPM_\w+\]?|×)\s+Command "(.+?)" not found/,
  /^error: Script not found "(.+?)"/,
  /^Usage Error: Couldn't find a script named "(.+?)"/,
  /^error: Failed to spawn: `(.+?)`/,
  /^(?:[Cc]ommand|bundler: command) not found: (\S+)/,
  /^pyenv: (\S+): command not found/,
  /npx canceled due to missing packages.*\["(.+?)@/,
];

const NO_PROJECT = [
  /^npm (?:error|ERR!) enoent Could not read package\.json/,
  /ERR_PNPM_NO_(?:IMPORTER_MANIFEST_FOUND|PKG_MANIFEST)/,
  /^error Couldn't find a package\.json/,
  /^Usage Error: (?:No project found in|Couldn't find the node_modules state file|.* doesn't seem to have been installed)/,
  /This package doesn't seem to be present in your lockfile/,
  /^Poetry could not find a pyproject\.toml/,
  /^go: (?:go\.mod file not found|cannot find main module)|directory prefix \S+ does not contain main module/,
  /^error: could not find `Cargo\.toml`/,
];

const LAST_LINES = 40;

// What a task runner puts before each line of a package: `web:test: `, `apps/web test: `, `[web]: ` or a bar.
const OF_A_PACKAGE = /^(([^\s:]+[: ]\S+?|\[\S+\]):|│) /;

/**
 * Why the command could not start, if a tool, script or folder that it names is missing. A test may print the same
 * words about something else, so the missing name must be one of the command's own.
 */
export function startFault({ exitCode, startError, output }: Execution, steps: readonly Words[]): string | undefined {
  if (startError !== undefined) return startError;
  if (exitCode === 0) return undefined;
  const words = steps.flat();
  const lines = output.trimEnd().split('\n').slice(-LAST_LINES);
  const fault = [...lines, ...lines.map((line) => line.replace(OF_A_PACKAGE, ''))].find((line) => {
    const missing = MISSING.map((pattern) => pattern.exec(line)).find((match) => match !== null);
    if (!missing) return NO_PROJECT.some((pattern) => pattern.test(line));
    const name = missing[1] ?? missing[2];
    return words.some((word) => word === name || word.endsWith(`/${name}`));
  });
  return fault === undefined ? undefined : oneLine(fault, 300);
}
