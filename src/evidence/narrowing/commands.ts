import { posix } from 'node:path';
import { MAKEFILES, recipeOf } from '../../project/manifests/makefile.ts';
import { parsePackage } from '../../project/manifests/project-files.ts';
import { type Link, linksIn, packageScriptOf, type Words } from '../checks/steps.ts';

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

interface Script {
  text: string;
  file?: string;
  folder: string;
}

const MAX_DEPTH = 8;
const HOUSEKEEPING =
  /^(echo|printf|cd|rm|rimraf|mkdir|cp|mv|touch|ls|cat|tee|export|set|source|sleep|exit|true|false|fi|done|test|[.:[{}])$/;
const RUNS_SCRIPTS = /^(run-s|run-p|npm-run-all)$/;

/** Follows a command through package scripts, make targets and shell scripts, as they are in one tree. */
export function commandsBehind(run: string, cwd: string, read: ReadFile): Promise<CheckCommand[]> {
  return expand({ text: run, folder: cwd }, read, 0);
}

async function expand(script: Script, read: ReadFile, depth: number): Promise<CheckCommand[]> {
  const commands: CheckCommand[] = [];
  let { folder } = script;
  for (const { words, decides } of stepsOf(script)) {
    if (words[0] === 'cd') folder = posix.join(folder, words[1] ?? '.');
    const inner = depth < MAX_DEPTH ? await scriptsBehind(words, folder, read) : [];
    const found = (await Promise.all(inner.map((next) => expand(next, read, depth + 1)))).flat();
    if (inner.length === 0 && !HOUSEKEEPING.test(words[0] ?? '')) found.push({ words, decides: true, files: [] });
    const here = script.file === undefined ? [] : [script.file];
    commands.push(
      ...found.map((command) => ({
        ...command,
        decides: decides && command.decides,
        files: [...here, ...command.files],
      })),
    );
  }
  return commands;
}

function stepsOf({ text }: Script): Omit<CheckCommand, 'files'>[] {
  const links = linksIn(text);
  const shell = {
    stops: /\bset -\w*e|^#!.* -\w*e/.test(text) && !/\bset \+e/.test(text),
    pipesFail: text.includes('pipefail'),
    // Only running it would show where an exit code that is kept ends up.
    keepsStatus: /\$\?|\bexit \$/.test(text),
  };
  return links.map(({ words }, position) => ({
    words,
    decides: isReached(links.slice(0, position)) && (shell.keepsStatus || failureGetsOut(links.slice(position), shell)),
  }));
}

function isReached(before: readonly Link[]): boolean {
  const [first] = before;
  const last = before.at(-1);
  const leavesAtOnce = first?.words.join(' ') === 'exit 0';
  return !leavesAtOnce && !(last?.next === '||' && /^(true|:|echo)$/.test(last.words[0] ?? ''));
}

/** Whether the script fails when the first of these does. */
function failureGetsOut([link, ...rest]: readonly Link[], shell: { stops: boolean; pipesFail: boolean }): boolean {
  if (link?.next === '&') return rest.some(({ words }) => words[0] === 'wait');
  if (link === undefined || rest.length === 0) return true;
  if (link.next === '||') return rest.some(({ words }) => /^(false|exit( [1-9]\d*)?)$/.test(words.join(' ')));
  if (link.next.startsWith(';')) return shell.stops || rest.every(({ words }) => /^(fi|done|\})$/.test(words[0] ?? ''));
  return (link.next === '&&' || shell.pipesFail) && failureGetsOut(rest, shell);
}

async function scriptsBehind(words: Words, folder: string, read: ReadFile): Promise<Script[]> {
  const [program = '', ...args] = words;
  const named = args.filter((arg) => !arg.startsWith('-'));
  const script = packageScriptOf(words);
  if (script !== undefined || RUNS_SCRIPTS.test(program)) {
    const file = posix.join(folder, 'package.json');
    const scripts = scriptsIn(await read(file));
    const passedOn = args.includes('--') ? args.slice(args.indexOf('--') + 1).join(' ') : '';
    return (script === undefined ? named : [script]).flatMap((name) =>
      Object.entries(scripts)
        .filter(
          ([own]) =>
            [`pre${name}`, name, `post${name}`].includes(own) ||
            (name.endsWith('*') && own.startsWith(name.slice(0, -1))),
        )
        .map(([own, text]) => ({
          text: own === name ? `${text} ${passedOn}` : text,
          file,
          folder,
        })),
    );
  }
  if (program === 'make') return recipesOf(named, folder, read);
  const path = /^(ba)?sh$/.test(program) ? named[0] : program;
  if (path === undefined || !(path.endsWith('.sh') || path.startsWith('./'))) return [];
  const file = posix.join(folder, path);
  const text = await read(file);
  return (path.endsWith('.sh') && text !== '') || /^#!.*sh\b/.test(text) ? [{ text, file, folder }] : [];
}

export function scriptsIn(packageJson: string): Record<string, string> {
  return parsePackage(packageJson)?.scripts ?? {};
}

async function recipesOf(targets: string[], folder: string, read: ReadFile): Promise<Script[]> {
  for (const file of MAKEFILES.map((name) => posix.join(folder, name))) {
    const makefile = await read(file);
    if (makefile === '') continue;
    return targets.flatMap((target) => recipeOf(makefile, target) ?? []).map((text) => ({ text, file, folder }));
  }
  return [];
}
