// A command as the project wrote it. Its own scripts are followed, and launchers and task runners are left as they stand.
import { isAbsolute, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { type ReadIn, textIn } from '../manifests.ts';
import { operandsOf, ownAndPassed, type Words } from './arguments.ts';
import { type Command, commandsIn } from './commands.ts';
import { followScripts, INSTALLED, type Leaf } from './leaves.ts';
import { PACKAGE_MANAGER } from './package-managers.ts';
import { packageScript, type Script, scriptsNamedBy } from './scripts.ts';

const ELSEWHERE = /^(-r|-w|-ws|-C|--(recursive|workspace|filter|prefix|cwd|dir).*)$/;

/** False for one that only sets variables, or gives another its words. */
export function isStep({ words, substituted }: Command): boolean {
  return words.length > 0 && !substituted;
}

/** The simple commands of a shell script, in order. */
export function stepsIn(script: string): Words[] {
  return commandsIn(script)
    .filter(isStep)
    .map(({ words }) => words);
}

/** What a command comes down to, through package scripts, make targets and shell scripts. */
export function expandedSteps(text: string, folder: string): Words[] {
  return ownLeavesOf(text, folder, textIn).map(({ words }) => words);
}

/** The same steps, each with the scripts that lead to it. */
export function ownLeavesOf(text: string, folder: string, read: ReadIn): Leaf[] {
  const leaves = commandsIn(text).flatMap((command, position, commands) => {
    const route = [{ script: { text, folder }, commands, position }];
    const first = { ...command, route, folder: resolve(folder, ...command.moves) };
    return followScripts(first, (leaf) => (isStep(leaf) ? ownScripts(leaf, read) : []));
  });
  return leaves.filter(({ unread }) => !unread);
}

/** For `npm test`, `pnpm run lint` and their like: the name of the script. */
export function packageScriptOf([program = '', ...args]: Words): string | undefined {
  if (!PACKAGE_MANAGER.test(program)) return undefined;
  const [first, second] = operandsOf(args);
  if (first === 'run' || first === 'run-script') return second;
  return first === 't' ? 'test' : first;
}

/** The scripts that one step starts. Undefined where it is none of the project's. */
export function ownScripts(
  { words, folder }: Pick<Leaf, 'words' | 'folder'>,
  read: ReadIn = textIn,
): Script[] | undefined {
  const [program = '', ...args] = words;
  // An installed tool may be a shell script too.
  if (INSTALLED.test(program) || (isAbsolute(program) && !/[./](ba)?sh$/.test(program))) return undefined;
  const name = packageScriptOf(words);
  if (name === undefined) return scriptsNamedBy(words, folder, read);
  const [own, passed] = ownAndPassed(args);
  if (own.some((arg) => ELSEWHERE.test(arg)) || (program === 'bun' && args[0] === 'test')) return undefined;
  const scripts = packageScript(name, folder, quote(passed), read);
  return scripts.length > 0 ? scripts : undefined;
}
