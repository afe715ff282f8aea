import { posix } from 'node:path';
import { parse } from 'shell-quote';
import { packageScriptOf, type Step, stepsIn } from '../../checks/steps.ts';

/** The text of a file in one tree, by its path from the root; empty where there is none. */
export type ReadFile = (path: string) => Promise<string>;

/** A program that a check comes down to. */
export interface Command {
  words: Step;
  /** False where the check passes whatever this does: `|| true`, `; exit 0`, a pipe, make's `-`. */
  decides: boolean;
  /** The scripts that lead to it, outermost first. */
  files: string[];
}

interface Script {
  text: string;
  file?: string;
  folder: string;
  /** As in a make recipe, or after `set -e`. */
  stopsAtFailure: boolean;
}

const MAX_DEPTH = 8;
const SEPARATORS = new Set(['&&', '||', ';', '|', '&']);
const HOUSEKEEPING =
  /^(echo|printf|cd|rm|rimraf|mkdir|cp|mv|touch|ls|cat|tee|export|set|source|sleep|exit|true|false|fi|done|test|[.:[{}])$/;
const RUNS_SCRIPTS = /^(run-s|run-p|npm-run-all)$/;

/** Follows a command through package scripts, make targets and shell scripts, as they are in one tree. */
export function commandsBehind(run: string, cwd: string, read: ReadFile): Promise<Command[]> {
  return expand({ text: run, folder: cwd, stopsAtFailure: false }, read, 0);
}

async function expand(script: Script, read: ReadFile, depth: number): Promise<Command[]> {
  const commands: Command[] = [];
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

interface Link {
  words: Step;
  /** The operator after it. The end of a line is `;`. */
  next: string;
}

function stepsOf({ text, stopsAtFailure }: Script): Omit<Command, 'files'>[] {
  const links = text
    .replace(/\\\r?\n/g, ' ')
    .split(/\r?\n/)
    .flatMap(linksOf);
  const shell = {
    stops: stopsAtFailure || (/\bset -\w*e|^#!.* -\w*e/.test(text) && !/\bset \+e/.test(text)),
    pipesFail: text.includes('pipefail'),
    // Only running it would show where an exit code that is kept ends up.
    keepsStatus: /\$\?|\bexit \$/.test(text),
  };
  return links.map(({ words }, position) => ({
    words,
    decides: isReached(links.slice(0, position)) && (shell.keepsStatus || failureGetsOut(links.slice(position), shell)),
  }));
}

function linksOf(line: string): Link[] {
  const links: Link[] = [];
  let words: string[] = [];
  const end = (next: string): void => {
    const [step] = stepsIn(words.map((word) => JSON.stringify(word)).join(' '));
    if (step !== undefined) links.push({ words: step, next });
    words = [];
  };
  for (const token of tokensOf(line.replace(/\d?>&\d/g, ''))) {
    if (typeof token === 'string') words.push(token);
    else if ('pattern' in token) words.push(token.pattern);
    else if ('op' in token && SEPARATORS.has(token.op)) end(token.op);
  }
  end(';');
  return links;
}

function tokensOf(line: string): ReturnType<typeof parse> {
  try {
    return parse(line, (name) => `$${name}`);
  } catch {
    return [line];
  }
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
  if (link.next === ';') return shell.stops || rest.every(({ words }) => /^(fi|done|\})$/.test(words[0] ?? ''));
  return (link.next === '&&' || shell.pipesFail) && failureGetsOut(rest, shell);
}

async function scriptsBehind(words: Step, folder: string, read: ReadFile): Promise<Script[]> {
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
          text: own === name ? `${text} ${passedOn}` : String(text),
          file,
          folder,
          stopsAtFailure: false,
        })),
    );
  }
  if (program === 'make') {
    const file = posix.join(folder, 'Makefile');
    const makefile = await read(file);
    return named
      .flatMap((target) => recipeOf(makefile, target))
      .map((text) => ({ text, file, folder, stopsAtFailure: false }));
  }
  const path = /^(ba)?sh$/.test(program) ? named[0] : program;
  if (path === undefined || !(path.endsWith('.sh') || path.startsWith('./'))) return [];
  const file = posix.join(folder, path);
  const text = await read(file);
  return (path.endsWith('.sh') && text !== '') || /^#!.*sh\b/.test(text)
    ? [{ text, file, folder, stopsAtFailure: false }]
    : [];
}

export function scriptsIn(packageJson: string): Record<string, string> {
  try {
    return (JSON.parse(packageJson) as { scripts?: Record<string, string> }).scripts ?? {};
  } catch {
    return {};
  }
}

/** Each line of a recipe is a script of its own. */
function recipeOf(makefile: string, target: string): string[] {
  const rules = [...makefile.replace(/\\\r?\n/g, ' ').matchAll(/^([\w./ -]+):(?!=)([^\n#]*).*\n?((?:\t.*\n?)*)/gm)];
  const ruleOf = (name: string): RegExpMatchArray | undefined =>
    rules.find(([, targets = '']) => targets.split(' ').includes(name));
  const [, , needs = '', recipe = ''] = ruleOf(target) ?? [];
  const lines = recipe
    .split('\n')
    .map((line) => `${line.replace(/^\t[@+-]*/, '')}${/^\t@?-/.test(line) ? ' || true' : ''}`);
  return [
    ...needs
      .split(/\s+/)
      .filter(ruleOf)
      .map((need) => `make ${need}`),
    ...lines.filter(Boolean),
  ].map((line) => line.replaceAll('$(MAKE)', 'make'));
}
