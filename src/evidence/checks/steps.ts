import { basename, resolve } from 'node:path';
import { parse } from 'shell-quote';
import { makeRule, packageIn, textOf } from './project-files.ts';

/** The words of one simple command, less the variables that are set before it. */
export type Step = string[];

const PACKAGE_MANAGERS = new Set(['npm', 'pnpm', 'yarn', 'bun']);
const SEPARATORS = new Set(['&&', '||', ';', '|', '&', '(', ')']);
const PREFIXES = new Set(['env', 'cross-env', 'exec', 'time', 'if', 'then', 'else', 'do', '!']);

/** The simple commands of a shell script, in order. A reading for hints only: nothing is run from it. */
export function stepsIn(script: string): Step[] {
  const steps: Step[] = [];
  for (const line of script.replace(/\\\r?\n/g, ' ').split(/\r?\n/)) {
    let words: Step = [];
    steps.push(words);
    for (const token of tokensOf(line)) {
      if (typeof token === 'string') {
        const isPrefix = words.length === 0 && (PREFIXES.has(token) || /^\w+=/.test(token));
        if (!isPrefix) words.push(token);
      } else if ('pattern' in token) {
        words.push(token.pattern);
      } else if ('op' in token && SEPARATORS.has(token.op)) {
        words = [];
        steps.push(words);
      }
    }
  }
  return steps.filter((step) => step.length > 0);
}

function tokensOf(line: string): ReturnType<typeof parse> {
  try {
    return parse(line, (name) => `$${name}`);
  } catch {
    return [];
  }
}

/** What a command comes down to, through package scripts, make targets and shell scripts. */
export function expandedSteps(script: string, folder: string, entered: readonly string[] = []): Step[] {
  if (entered.includes(script) || entered.length > 8) return [];
  let current = folder;
  return stepsIn(script).flatMap((step) => {
    if (step[0] === 'cd') current = resolve(current, step[1] ?? '.');
    const inner = scriptBehind(step, current);
    return inner ? expandedSteps(inner, current, [...entered, script]) : [step];
  });
}

/** For `npm test`, `pnpm run lint` and their like: the name of the script. */
export function packageScriptOf([program = '', ...args]: Step): string | undefined {
  if (!PACKAGE_MANAGERS.has(program)) return undefined;
  const [first, second] = args.filter((arg) => !arg.startsWith('-'));
  if (first === 'run' || first === 'run-script') return second;
  return first === 't' ? 'test' : first;
}

function scriptBehind(step: Step, folder: string): string | undefined {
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
  if (program === 'make') {
    const rules = args.flatMap((target) => makeRule(folder, target) ?? []);
    return rules.map(({ needs, recipe }) => [...needs.map((need) => `make ${need}`), recipe].join('\n')).join('\n');
  }
  const file = ['sh', 'bash'].includes(basename(program)) ? args.find((arg) => !arg.startsWith('-')) : program;
  return file?.endsWith('.sh') ? textOf(resolve(folder, file), '') : undefined;
}
