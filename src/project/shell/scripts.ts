// The project's own scripts, and the commands that name them: package scripts, make targets and shell scripts.
import { basename, dirname, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { quote } from 'shell-quote';
import { makefileIn, packageIn, type ReadIn, recipeOf, textIn } from '../manifests.ts';
import { dropWhile, operandsOf, valuesOf, type Words } from './arguments.ts';
import { isFlag } from './commands.ts';

export interface Script {
  /** What the project calls it, and where it is written. Undefined for what a launcher is given on its command line. */
  name?: string;
  file?: string;
  text: string;
  folder: string;
}

/** With its `pre` and `post` scripts. Empty where the package has no such script. */
export function packageScript(name: string, folder: string, passedOn = '', read: ReadIn = textIn): Script[] {
  const scripts = packageIn(folder, read)?.scripts ?? {};
  if (!Object.hasOwn(scripts, name)) return [];
  const texts = [scripts[`pre${name}`], `${scripts[name]} ${passedOn}`, scripts[`post${name}`]];
  return texts.flatMap((text) => (text ? [{ name, file: join(folder, 'package.json'), text, folder }] : []));
}

/** For a command that is no package manager's. Undefined where it names no script, or it is not known which. */
export function scriptsNamedBy(words: Words, folder: string, read: ReadIn): Script[] | undefined {
  const [program = '', ...args] = words;
  if (program === 'make') return makeScripts(args, folder, read);
  if (/^(run-s|run-p|npm-run-all)$/.test(program))
    return operandsOf(args, /^--max-parallel$/).flatMap((pattern) => scriptsMatching(pattern, folder, read));
  if (program !== 'concurrently') return shellScript(words, folder, read);
  return operandsOf(args, /^(-[ncp]|--(names|prefix|prefix-colors))$/).flatMap((text) => {
    const pattern = /^(?:npm|pnpm|yarn|bun):(.*)/.exec(text)?.[1];
    return pattern === undefined ? [{ text, folder }] : scriptsMatching(pattern, folder, read);
  });
}

function scriptsMatching(call: string, folder: string, read: ReadIn): Script[] {
  const [pattern = '', ...passed] = call.split(' ');
  return Object.keys(packageIn(folder, read)?.scripts ?? {})
    .filter((name) => picomatch.isMatch(name, pattern || '*'))
    .flatMap((name) => packageScript(name, folder, passed.join(' '), read));
}

function shellScript([program = '', ...args]: Words, folder: string, read: ReadIn): Script[] | undefined {
  const isGiven = /^(\/(usr\/)?bin\/)?(ba|z|da)?sh$|^(source|\.)$/.test(program);
  const [path = '', ...passed] = isGiven ? dropWhile(args, /^-/) : [program, ...args];
  const file = resolve(folder, path);
  if ((!isGiven && !path.includes('/')) || /^(gradlew|mvnw|activate)$/.test(basename(file))) return undefined;
  const text = read(file, '');
  if (text === '' || !(isGiven || file.endsWith('.sh') || /^#!.*\b(ba|z|da)?sh\b/.test(text))) return undefined;
  const filled = text
    .replace(/\$\(dirname "?\$(0|\{BASH_SOURCE(\[0\])?\}|BASH_SOURCE)"?\)/g, () => dirname(path))
    .replace(/"\$@"|\$[@*]/g, () => quote(passed));
  return [{ name: basename(file), file, text: filled, folder }];
}

function makeScripts(args: string[], from: string, read: ReadIn): Script[] | undefined {
  const folder = resolve(from, valuesOf(args, '-C')[0] ?? '.');
  const words = args.filter((arg, at) => ![arg, args[at - 1]].includes('-C'));
  const given = words.filter(
    (word) => !/^(-[Bksj]\d*|\d+|--(no-print-directory|silent|keep-going|jobs=\d+))$/.test(word),
  );
  if (given.some(isFlag)) return undefined;
  const overrides = given.filter((word) => word.includes('='));
  const written = makefileIn(folder, read);
  const makefile = withVariables(written.text, overrides, (name) => read(folder, name));
  const file = join(folder, written.name);
  const named = given.filter((word) => !word.includes('='));
  const usual = /^\.DEFAULT_GOAL *:?= *(\S+)/m.exec(makefile) ?? /^(\w[\w./-]*)[\w./ -]*:(?!=)/m.exec(makefile);
  const scripts: Script[] = [];
  for (const name of named.length > 0 ? named : [usual?.[1] ?? '']) {
    const recipe = recipeOf(makefile, name);
    if (recipe === undefined) return undefined;
    const handedDown = (text: string): string => text.replace(/^make /, () => `${['make', ...overrides].join(' ')} `);
    scripts.push(...recipe.map((text) => ({ name, file, text: handedDown(text), folder })));
  }
  return scripts;
}

/** A variable that is set twice may have either value, so it stays a variable. */
function withVariables(makefile: string, overrides: string[], read: (name: string) => string): string {
  const included = (_: string, files: string): string => files.split(/\s+/).map(read).join('\n');
  let text = makefile.replace(/^-?include +(.*)/gm, included).replace(/\\\r?\n\s*/g, ' ');
  const values = new Map([['MAKE', 'make']]);
  const setting = /^(?:export +)?(\w+) *[:?+]?= *([^#\r\n]*)/gm;
  for (const [, name = '', value = ''] of text.matchAll(setting))
    values.set(name, values.has(name) ? `$$${name}` : value);
  for (const [, name = '', value = ''] of overrides.join('\n').matchAll(setting)) values.set(name, value);
  for (let depth = 0; depth < 4; depth++)
    text = text.replace(/(?<!\$)\$[({](\w+)[)}]/g, (_, name: string) => values.get(name)?.trim() ?? `$$${name}`);
  return text.replaceAll('$(shell ', '$(').replaceAll('$$', '$');
}
