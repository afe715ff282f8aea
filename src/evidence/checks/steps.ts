import { basename, resolve } from 'node:path';
import { makefileIn, recipeOf } from '../../project/manifests/makefile.ts';
import { packageIn, textIn } from '../../project/manifests/project-files.ts';
import { commandsIn } from '../../project/shell/commands.ts';

/** The words of one simple command, less the variables that are set before it and where its output goes. */
export type Words = string[];

export interface Link {
  words: Words;
  /** The operator after it. The end of a line is `;`. */
  next: string;
}

const PACKAGE_MANAGERS = new Set(['npm', 'pnpm', 'yarn', 'bun']);

/** The simple commands of a shell script, in order. */
export function stepsIn(script: string): Words[] {
  return linksIn(script).map(({ words }) => words);
}

/** The same commands, each with the operator that joins it to the next. */
export function linksIn(script: string): Link[] {
  return commandsIn(script)
    .filter(({ words, substituted }) => words.length > 0 && !substituted)
    .map(({ words, next }) => ({ words, next }));
}

/** What a command comes down to, through package scripts, make targets and shell scripts. */
export function expandedSteps(script: string, folder: string, entered: readonly string[] = []): Words[] {
  if (entered.includes(script) || entered.length > 8) return [];
  let current = folder;
  return stepsIn(script).flatMap((step) => {
    if (step[0] === 'cd') current = resolve(current, step[1] ?? '.');
    const inner = scriptBehind(step, current);
    return inner ? expandedSteps(inner, current, [...entered, script]) : [step];
  });
}

/** For `npm test`, `pnpm run lint` and their like: the name of the script. */
export function packageScriptOf([program = '', ...args]: Words): string | undefined {
  if (!PACKAGE_MANAGERS.has(program)) return undefined;
  const [first, second] = args.filter((arg) => !arg.startsWith('-'));
  if (first === 'run' || first === 'run-script') return second;
  return first === 't' ? 'test' : first;
}

function scriptBehind(step: Words, folder: string): string | undefined {
  const [program = '', ...args] = step;
  const name = packageScriptOf(step);
  if (name !== undefined) {
    const isElsewhere = args.some((arg) =>
      /^(-r|-w|-ws|-C|--(recursive|workspace|filter|prefix|cwd|dir).*)$/.test(arg),
    );
    const scripts = packageIn(folder)?.scripts ?? {};
    if (isElsewhere || !Object.hasOwn(scripts, name)) return undefined;
    return [scripts[`pre${name}`], scripts[name], scripts[`post${name}`]].join('\n');
  }
  if (program === 'make') return args.flatMap((target) => recipeOf(makefileIn(folder), target) ?? []).join('\n');
  const file = ['sh', 'bash'].includes(basename(program)) ? args.find((arg) => !arg.startsWith('-')) : program;
  return file?.endsWith('.sh') ? textIn(resolve(folder, file), '') : undefined;
}
