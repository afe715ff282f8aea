import { join, resolve } from 'node:path';
import type { ReadIn } from '../../project/manifests.ts';
import { fromRoot } from '../../project/paths.ts';
import type { Words } from '../../project/shell/arguments.ts';
import type { Command } from '../../project/shell/commands.ts';
import type { ScriptCall } from '../../project/shell/leaves.ts';
import { isStep, ownLeavesOf } from '../../project/shell/steps.ts';

/** The text of a file in one tree, by its path from the root; empty where there is none. */
export type ReadFile = (path: string) => Promise<string>;

/** A program that a check comes down to. */
export interface CheckCommand {
  words: Words;
  /** False where the check passes whatever this does: `|| true`, `; exit 0`, a pipe, make's `-`. */
  decides: boolean;
  /** The scripts that lead to it, outermost first. */
  files: string[];
}

/** Stands for the root of a stored tree, which is nowhere on the disk. */
const ROOT = resolve('/tree');
const HOUSEKEEPING =
  /^(echo|printf|cd|rm|rimraf|mkdir|cp|mv|touch|ls|cat|tee|export|set|source|sleep|exit|true|false|fi|done|test|[.:[{}])$/;

/** Follows a command through package scripts, make targets and shell scripts, as they are in one tree. */
export async function commandsBehind(run: string, cwd: string, read: ReadFile): Promise<CheckCommand[]> {
  const leaves = await withTexts(read, (readIn) => ownLeavesOf(run, join(ROOT, cwd), readIn));
  return leaves
    .filter(({ words }) => !HOUSEKEEPING.test(words[0] ?? ''))
    .map(({ words, route }) => ({
      words,
      decides: route.every(decides),
      files: route.flatMap(({ script: { file } }) => (file && fromRoot(ROOT, file)) ?? []),
    }));
}

/** A stored file takes a wait to read. So `use` is tried again, with the files that it asked for, until it has all. */
async function withTexts<T>(read: ReadFile, use: (readIn: ReadIn) => T, texts = new Map<string, string>()): Promise<T> {
  const lacking = new Set<string>();
  const result = use((folder, name) => {
    const path = fromRoot(ROOT, join(folder, name)) ?? '';
    if (!texts.has(path)) lacking.add(path);
    return texts.get(path) ?? '';
  });
  for (const path of lacking) texts.set(path, await read(path));
  return lacking.size === 0 ? result : withTexts(read, use, texts);
}

function decides({ script: { text }, commands, position }: ScriptCall): boolean {
  if (!isReached(commands.slice(0, position).filter(isStep))) return false;
  // Only running it would show where an exit code that is kept ends up.
  if (/\$\?|\bexit \$/.test(text)) return true;
  const stops = /\bset -\w*e|^#!.* -\w*e/.test(text) && !/\bset \+e/.test(text);
  return failureGetsOut(commands.slice(position).filter(isStep), { stops, pipesFail: text.includes('pipefail') });
}

function isReached(before: readonly Command[]): boolean {
  const [first] = before;
  const last = before.at(-1);
  const leavesAtOnce = first?.words.join(' ') === 'exit 0';
  return !leavesAtOnce && !(last?.next === '||' && /^(true|:|echo)$/.test(last.words[0] ?? ''));
}

/** Whether the script fails when the first of these does. */
function failureGetsOut([link, ...rest]: readonly Command[], shell: { stops: boolean; pipesFail: boolean }): boolean {
  if (link?.next === '&') return rest.some(({ words }) => words[0] === 'wait');
  if (link === undefined || rest.length === 0) return true;
  if (link.next === '||') return rest.some(({ words }) => /^(false|exit( [1-9]\d*)?)$/.test(words.join(' ')));
  if (link.next.startsWith(';')) return shell.stops || rest.every(({ words }) => /^(fi|done|\})$/.test(words[0] ?? ''));
  return (link.next === '&&' || shell.pipesFail) && failureGetsOut(rest, shell);
}
