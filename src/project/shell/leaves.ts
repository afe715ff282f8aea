// The programs that a command comes down to, through launchers, package scripts, task runners and shell scripts.
// Files are read as they are now, since an agent may have edited them.

import { join, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { orUndefined } from '../../support/errors.ts';
import { hasAny, textIn } from '../manifests.ts';
import { dropWhile } from './arguments.ts';
import { type Command, isFlag, programName, readLine } from './commands.ts';
import { foldersUp, INSTALLS, managerCall, PACKAGE_MANAGER, packagesMatching } from './package-managers.ts';
import { packageScript, type Script, scriptsNamedBy } from './scripts.ts';
import { nxScripts, turboScripts } from './task-runners.ts';

export interface Leaf extends Command {
  folder: string;
  /** The innermost of the project's scripts that leads to it. */
  script?: string;
  /** Set where what it would run could not be read. */
  unread?: boolean;
  /** The scripts that lead to it, outermost first. */
  route: ScriptCall[];
}

/** One command of a script, by its position among them all. */
export interface ScriptCall {
  script: Script;
  commands: Command[];
  position: number;
}

const MAX_DEPTH = 16;
export const INSTALLED = /(^|[\\/])(node_modules[\\/]\.bin|\.?venv[\\/](bin|Scripts))[\\/][^\\/]+$/;
/** A manager's own command wins over a script of the same name. */
const OWN_COMMANDS =
  /^(audit|build|cache|ci|config|create|deploy|dlx|env|global|import|init|link|login|npm|pack|patch|plugin|pm|prune|publish|rebuild|self-update|set|setup|store|test|unlink|up|update|upgrade|version)$/;
const PYTHON_LAUNCHER_FLAG = /^(-q|--(quiet|frozen|locked|offline|no-sync|active|dev|no-dev|all-[a-z]+)|--)$/;
const PYTHON_LAUNCHER_OPTION = /^(--(package|extra|group|directory|project)|-C)$/;

export function leavesOf(command: Command, root: string): Leaf[] {
  const first = { ...command, folder: resolve(root, ...command.moves), route: [] };
  const leaves = orUndefined(() => followScripts(first, (leaf) => scriptsBehind(leaf, root)));
  // That fails on a task file that is damaged, or has an unexpected shape.
  return leaves ?? [{ ...first, unread: true }];
}

/** Goes down from a command for as long as `behind` knows which scripts it starts. */
export function followScripts(first: Leaf, behind: (leaf: Leaf) => Script[] | undefined): Leaf[] {
  const seen = new Set<string>();
  const follow = (leaf: Leaf): Leaf[] => {
    const scripts = behind(leaf);
    if (scripts === undefined) return [leaf];
    if (leaf.route.length > MAX_DEPTH) return [{ ...leaf, unread: true }];
    return scripts.flatMap((script) => {
      const { name = leaf.script, text, folder } = script;
      const key = JSON.stringify([name, text, folder, leaf.lead]);
      if (seen.has(key)) return [];
      seen.add(key);
      const { commands, sure } = readLine(text);
      const found = commands.flatMap((inner, position) => {
        const inherited = { lead: [...leaf.lead, ...inner.lead], input: inner.input || leaf.input, script: name };
        const route = [...leaf.route, { script, commands, position }];
        return follow({ ...inner, ...inherited, route, folder: resolve(folder, ...inner.moves) });
      });
      return sure ? found : [{ ...leaf, unread: true }, ...found];
    });
  };
  return follow(first);
}

export function isProjectTool(tool: string, folder: string, root: string): boolean {
  const places = ['node_modules/.bin', '.venv/bin', 'venv/bin'].map((place) => join(place, tool));
  return /^\w[\w.-]*$/.test(tool) && foldersUp(folder, root).some((one) => hasAny(one, ...places));
}

/** Undefined where the command is no way to start others, or it is not known which. */
function scriptsBehind({ words, folder }: Leaf, root: string): Script[] | undefined {
  const [program = '', ...args] = words;
  if (foldersUp(folder, root).length === 0) return undefined;
  const isInside = foldersUp(resolve(folder, program), root).length > 0;
  if (INSTALLED.test(program) && isInside) return launch([programName(program), ...args], folder);
  if (PACKAGE_MANAGER.test(program)) return managerScripts(words, folder, root);
  if (/^python[\d.]*$/.test(program) && args[0] === '-m' && /^(pytest|pip|uv|poetry)$/.test(args[1] ?? ''))
    return launch(args.slice(1), folder);
  switch (program) {
    case 'npx':
    case 'bunx':
      return installedTool(dropWhile(args, /^(-y|--yes|--no|--no-install|--bun|--)$/), [folder], root);
    case 'uv':
    case 'poetry':
    case 'pdm':
    case 'pipenv':
      return pythonLaunch(args, folder);
    case 'bundle':
      return args[0] === 'exec' ? launch(args.slice(1), folder) : undefined;
    case 'dotenv':
      // A file named for a live system holds that system's keys.
      if (!args.includes('--') || args.some((arg) => /\.env\.(prod|stag|live)/.test(arg))) return undefined;
      return launch(args.slice(args.indexOf('--') + 1), folder);
    case 'c8':
    case 'nyc':
      return /^(report|check-coverage)$/.test(args[0] ?? '') ? [] : launch(dropWhile(args, /^-/), folder);
    case 'turbo':
      return turboScripts(args, folder, root);
    case 'nx':
      return nxScripts(args, folder, root);
    case 'lerna':
      if (args[0] !== 'run') return undefined;
      return packagesMatching(['...'], folder, root).flatMap((one) => packageScript(args[1] ?? '', one));
    default: {
      const scripts = scriptsNamedBy(words, folder, textIn);
      return scripts?.some(({ file }) => file && foldersUp(file, root).length === 0) ? undefined : scripts;
    }
  }
}

function launch(words: string[], ...folders: string[]): Script[] | undefined {
  return words.length > 0 && folders.length > 0 ? folders.map((folder) => ({ text: quote(words), folder })) : undefined;
}

/** `npx` and its like download a tool that is missing. */
function installedTool(words: string[], folders: string[], root: string): Script[] | undefined {
  const [tool = ''] = words;
  const found = folders.every((folder) => tool === 'node' || isProjectTool(tool, folder, root));
  return found ? launch(words, ...folders) : undefined;
}

function managerScripts(words: string[], from: string, root: string): Script[] | undefined {
  const [manager] = words;
  const { verb, args, folders, selects } = managerCall(words, from, root);
  if (verb === 'exec' && (manager === 'pnpm' || manager === 'yarn')) return launch(args, ...folders);
  if (verb === 'exec' || verb === 'x') return installedTool(args, folders, root);

  const isRun = verb === 'run' || verb === 'run-script';
  const isScriptAlias = manager === 'bun' ? selects : /^(t|test|start|build)$/.test(verb);
  const isOwn = manager === 'npm' || INSTALLS.test(verb) || OWN_COMMANDS.test(verb) || isFlag(verb);
  if (!isRun && isOwn && (!isScriptAlias || INSTALLS.test(verb))) return undefined;
  const [name = '', ...passed] = isRun ? args : [verb === 't' ? 'test' : verb, ...args];
  const scripts = folders.flatMap((folder) => packageScript(name, folder, quote(passed)));
  if (scripts.length > 0) return scripts;
  if (manager === 'npm') return undefined;
  if (manager === 'bun' && /\.[cm]?[jt]sx?$/.test(name)) return launch(['node', name, ...passed], ...folders);
  // With Plug'n'Play no tool is on disk, and Yarn downloads none.
  const hasNoBin = manager === 'yarn' && hasAny(root, '.pnp.cjs') && !/^(why|info)$/.test(name);
  return hasNoBin ? launch([name, ...passed], ...folders) : installedTool([name, ...passed], folders, root);
}

function pythonLaunch(args: string[], from: string): Script[] | undefined {
  let folder = from;
  let runs = false;
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? '';
    const [flag = '', attached] = word.split(/=(.*)/s);
    if (PYTHON_LAUNCHER_OPTION.test(flag)) {
      const value = attached ?? args[++at] ?? '';
      if (flag === '--directory' || flag === '-C') folder = resolve(folder, value);
    } else if (word === 'run' && !runs) {
      runs = true;
    } else if (!PYTHON_LAUNCHER_FLAG.test(word)) {
      const interpreter = /^-m?$|\.py$/.test(word) ? ['python'] : [];
      return runs ? launch([...interpreter, ...args.slice(at)], folder) : undefined;
    }
  }
  return undefined;
}
