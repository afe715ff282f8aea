// What a call of npm, pnpm, Yarn or Bun asks for, and in which packages of a workspace.
import { join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { upwards } from '../../support/folders.ts';
import { packageIn, workspacesOf } from '../manifests.ts';
import { fromRoot } from '../paths.ts';
import { isFlag } from './commands.ts';

export interface ManagerCall {
  /** `run`, `exec`, `add`, a script's name, and so on. */
  verb: string;
  args: string[];
  /** The packages that it may act in. */
  folders: string[];
  /** Whether it goes through a workspace, passing over the packages that lack the script. */
  selects: boolean;
}

export const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
export const INSTALLS = /^(install|i|add|remove|rm|uninstall|un)$/;

const MOVES = /^(-C|--dir|--cwd|--prefix)$/;
const EVERYWHERE = /^(-r|--recursive|-ws|--workspaces|--parallel|--all|-[ARWiptv]*[ARW][ARWiptv]*)$/;
const OF_NO_CONSEQUENCE =
  /^(-s|-[iptv]{2,}|--(silent|if-present|stream|sequential|no-bail|no-install|no|bun|topological(-dev)?|aggregate-output|(reporter|loglevel|workspace-concurrency)=\w.*))$/;

/** A flag that it does not know ends up as the verb or among the arguments, so such a call is never mistaken. */
export function managerCall([manager = '', ...words]: string[], folder: string, root: string): ManagerCall {
  const filters = manager === 'npm' ? /^(-w|--workspace)$/ : /^(-F|--filter)$/;
  const selectors: string[] = [];
  const rest: string[] = [];
  let here = folder;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    const [flag = '', attached] = word.split(/=(.*)/s);
    const value = (): string => attached ?? words[++at] ?? '';
    const yarnWord = manager === 'yarn' && rest.length === 0 ? word : '';
    if (word === '--' || isPastOwnFlags(manager, rest)) {
      rest.push(...words.slice(word === '--' ? at + 1 : at));
      break;
    }
    if (filters.test(flag) || yarnWord === 'workspace') selectors.push(value());
    else if (EVERYWHERE.test(word) || /^(workspaces|foreach)$/.test(yarnWord)) selectors.push('...');
    else if (MOVES.test(flag)) here = resolve(here, value());
    else if (manager === 'pnpm' && /^(-w|--workspace-root)$/.test(word)) here = workspaceRoot(here, root);
    else if (manager === 'npm' && /^--(script-shell|node-options|package|call)$/.test(flag)) rest.unshift(word);
    else if (!OF_NO_CONSEQUENCE.test(word)) rest.push(word);
  }
  const [verb = 'install', ...args] = rest;
  const selects = selectors.length > 0;
  const nearest = foldersUp(here, root).find((one) => packageIn(one)) ?? here;
  return { verb, args, selects, folders: selects ? packagesMatching(selectors, here, root) : [nearest] };
}

/** npm takes its own flags anywhere. The others give a script or a tool all that follows its name. */
function isPastOwnFlags(manager: string, [verb, ...args]: string[]): boolean {
  if (manager === 'npm' || verb === undefined || INSTALLS.test(verb) || isFlag(verb)) return false;
  return args.length > 0 || !/^(run|exec|x)$/.test(verb);
}

/** From a folder to the project's root. Empty for a folder outside the project. */
export function foldersUp(folder: string, root: string): string[] {
  return upwards(folder).filter((one) => fromRoot(root, one) !== undefined);
}

export function workspaceRoot(folder: string, root: string): string {
  return foldersUp(folder, root).find((one) => workspacesOf(one).length > 0) ?? folder;
}

/** By name or by path. A selector that follows dependencies or git's history may match any package. */
export function packagesMatching(selectors: string[], folder: string, root: string): string[] {
  const top = workspaceRoot(folder, root);
  const members = workspacesOf(top).map((member) => join(top, member));
  if (selectors.some((selector) => /\.\.\.|^$|[![{]/.test(selector))) return [top, ...members];
  return [top, ...members].filter((member) => {
    const name = packageIn(member)?.name ?? '';
    const paths = [relative(folder, member) || '.', relative(top, member) || '.'];
    const names = [name, name.replace(/^@.*\//, ''), ...paths.map((path) => path.replaceAll('\\', '/'))];
    const patterns = selectors.flatMap((selector) => [selector, `${selector.replace(/\/$/, '')}/*`]);
    return names.some((one) => one !== '' && picomatch.isMatch(one, patterns));
  });
}
