// Claude Code reads its rules from the folder that it works in. A worktree has only what is committed.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { errorMessage, UserError } from '../../support/errors.ts';
import { type Fields, fieldsOf, listOf } from '../../support/loose.ts';
import { readText } from '../../support/read-text.ts';
import { oneLine } from '../../support/text.ts';
import { type Move, relocate } from '../copy/relocation.ts';
import { isBehindLink } from '../git/left-out.ts';
import { fromRoot } from '../paths.ts';

const LOCAL = '.claude/settings.local.json';
const SHARED = '.claude/settings.json';
const LARGEST_BYTES = 4 * 1024 * 1024;

/**
 * Gives the worktree the user's local settings, with all the project's restrictions as they are now, committed or not.
 * One that names the user's tree then holds for both trees. Returns the files written, from git's root.
 */
export function carryClientSettings(move: Move, prefix: string): string[] {
  const personal = readSettings(join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json'));
  return [...new Set(['', prefix])].flatMap((folder) => {
    const [local, shared] = [LOCAL, SHARED].map((name) => readSettings(join(move.from, folder, name)));
    const restrictions = (kind: string): string[] => {
      const rules = [local, shared].flatMap((settings) => listOf(fieldsOf(settings?.permissions)[kind])).map(String);
      // The client reads the user's own rules wherever it works, so only their twins for this tree are needed.
      const own = listOf(fieldsOf(personal?.permissions)[kind]).map(String);
      const twins = own.map((rule) => moved(rule, move)).filter((rule) => !own.includes(rule));
      return [...new Set([...rules.flatMap((rule) => [rule, moved(rule, move)]), ...twins])];
    };
    const [deny, ask] = [restrictions('deny'), restrictions('ask')];
    const committed = fieldsOf(readSettings(join(move.to, folder, SHARED))?.permissions);
    const isCovered = (rules: string[], given: unknown): boolean => rules.every((rule) => listOf(given).includes(rule));
    if (local === undefined && isCovered(deny, committed.deny) && isCovered(ask, committed.ask)) return [];
    if (isBehindLink(move.to, folder + LOCAL)) {
      throw new UserError(
        `${oneLine(folder)}.claude is a link, so the worktree cannot be given your Claude Code rules. Make it a folder, or leave out --worktree.`,
      );
    }
    const file = join(move.to, folder, LOCAL);
    const settings = { ...local, permissions: { ...fieldsOf(local?.permissions), deny, ask } };
    write(file, `${JSON.stringify(settings, null, 2)}\n`);
    return [folder + LOCAL];
  });
}

function write(file: string, text: string): void {
  if (existsSync(file) && readFileSync(file, 'utf8') === text) return;
  mkdirSync(dirname(file), { recursive: true });
  // Removed first, in case it is a link that leads out of the worktree.
  rmSync(file, { force: true });
  writeFileSync(file, text, { mode: 0o600 });
}

/** As a rule has it: `C:\a` is `/c/a`. */
export function rulePath(path: string): string {
  return /^\w:\\/.test(path) ? `/${path.charAt(0).toLowerCase()}${path.slice(2).replaceAll('\\', '/')}` : path;
}

/** In a rule, a full path starts with "//" or "~/". */
function moved(rule: string, move: Move): string {
  const [from, to] = [rulePath(move.from), rulePath(move.to)];
  const inHome = fromRoot(homedir(), move.from);
  const spelledOut = inHome === undefined ? [] : [{ from: `~/${inHome}`, to: `/${from}` }];
  return relocate(rule, [...spelledOut, { from, to }]);
}

function readSettings(file: string): Fields | undefined {
  if (!existsSync(file)) return undefined;
  const text = readText(file, { what: 'settings', limitBytes: LARGEST_BYTES });
  try {
    return fieldsOf(JSON.parse(text.trim() || '{}'));
  } catch (error) {
    throw new UserError(
      `${oneLine(file)} is not JSON, so its deny rules cannot be carried into the worktree. Correct it. (${oneLine(errorMessage(error), 200)})`,
    );
  }
}
