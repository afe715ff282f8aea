// The scripts that Turborepo and Nx would run. Where it cannot tell which, it gives all that they might.
import { basename, dirname, resolve } from 'node:path';
import { unique } from '../../support/collections.ts';
import { findFiles } from '../find-files.ts';
import { parseLooseJson, textIn } from '../manifests.ts';
import { operandsOf, ownAndPassed, valuesOf } from './arguments.ts';
import { isFlag } from './commands.ts';
import { packagesMatching, workspaceRoot } from './package-managers.ts';
import { packageScript, type Script } from './scripts.ts';

interface Task {
  dependsOn?: (string | { target?: string })[];
  with?: string[];
  executor?: string;
  command?: string;
  options?: { cwd?: string; script?: string; command?: string; commands?: (string | { command?: string })[] };
}

type Tasks = Record<string, Task>;

interface TaskFile {
  tasks?: Tasks;
  pipeline?: Tasks;
  targets?: Tasks;
  targetDefaults?: Tasks;
  nx?: { targets?: Tasks };
}

/** It throws for a damaged file. */
function tasksIn(folder: string, ...files: string[]): [string, Task][] {
  return files.flatMap((file) => {
    const { tasks, pipeline, targets, targetDefaults, nx } = parseLooseJson(textIn(folder, file)) as TaskFile;
    return Object.entries({ ...tasks, ...pipeline, ...targets, ...targetDefaults, ...nx?.targets });
  });
}

/** `^build`, `core#build` and `build` are all the task `build`. */
function taskName(reference: string): string {
  return reference.replace(/^\^|^.*#/, '');
}

/** What these tasks depend on, at any remove. */
function neededBy(names: string[], tasks: [string, Task][]): string[] {
  const needsOf = (name: string): string[] =>
    tasks
      .flatMap(([key, task]) => (taskName(key) === name ? [...(task.dependsOn ?? []), ...(task.with ?? [])] : []))
      .map((need) => taskName(typeof need === 'string' ? need : (need.target ?? '')));
  const needed = new Set(names.flatMap(needsOf));
  for (const name of needed) for (const next of needsOf(name)) needed.add(next);
  return [...needed];
}

export function turboScripts(words: string[], folder: string, root: string): Script[] | undefined {
  const [args, passedOn] = ownAndPassed(words);
  if (valuesOf(args, '--cwd', '--root-turbo-json').length > 0) return undefined;
  const top = workspaceRoot(folder, root);
  const all = packagesMatching(['...'], top, root);
  const tasks = all.flatMap((one) => tasksIn(one, 'turbo.json', 'turbo.jsonc'));
  const filters = valuesOf(args, '--filter', '-F');
  const operands = operandsOf(args, /^(--filter|-F)$/);
  const names = operands.slice(operands[0] === 'run' ? 1 : 0).map(taskName);
  if (!tasks.some(([key]) => taskName(key) === names[0])) return undefined;
  const runsAtRoot = (name: string): boolean => all.length === 1 || tasks.some(([key]) => key === `//#${name}`);
  const scriptsOf = (name: string, folders: string[], passed = ''): Script[] =>
    folders.filter((one) => one !== top || runsAtRoot(name)).flatMap((one) => packageScript(name, one, passed));
  const chosen = filters.length > 0 && !operands.join().includes('#') ? packagesMatching(filters, top, root) : all;
  return [
    ...names.flatMap((name) => scriptsOf(name, chosen, passedOn.join(' '))),
    ...neededBy(names, tasks).flatMap((name) => scriptsOf(name, all)),
  ];
}

const NX_COMMANDS = /^(add|connect|exec|g|generate|import|init|login|migrate|release|repair|reset|watch)$/;

export function nxScripts(words: string[], folder: string, root: string): Script[] | undefined {
  const [args, passedOn] = ownAndPassed(words);
  const [verb = '', operand = ''] = args;
  if (NX_COMMANDS.test(verb) || isFlag(verb)) return undefined;
  const top = workspaceRoot(folder, root);
  const projects = findFiles(top, '**/project.json').map((file) => dirname(file));
  const all = unique([...packagesMatching(['...'], top, root), ...projects]);
  const targets = all.flatMap((one) => tasksIn(one, 'package.json', 'project.json').map((task) => ({ one, task })));
  const defaults = tasksIn(top, 'nx.json');
  const listed = /(?:^| )(?:-t|--targets?)[ =](.*?)(?= -|$)/.exec(args.join(' '))?.[1]?.split(/[ ,]/) ?? [];
  // In `core:build:production` the last part may belong to the target's name, or be a configuration.
  const [, ...parts] = operand.split(':');
  const ofOne = verb === 'run' ? [parts.join(':'), parts[0] ?? ''] : [verb];
  const names = /^(run-many|affected)$/.test(verb) ? listed : ofOne;
  if (names.length === 0) return undefined;
  const needed = neededBy(names, [...defaults, ...targets.map(({ task }) => task)]);
  return unique([...names, ...needed]).flatMap((name) => {
    const scripts = [
      ...all.flatMap((one) => packageScript(name, one, names.includes(name) ? passedOn.join(' ') : '')),
      ...[...targets, ...defaults.map((task) => ({ one: top, task }))]
        .filter(({ task: [key] }) => key === name)
        .flatMap(({ one, task: [, task] }) => nxTarget(name, task, one, top)),
    ];
    // A plugin may supply the target. Its name is then all that is known.
    return scripts.length > 0 ? scripts : [{ name, text: `nx-executor ${basename(name)}`, folder: top }];
  });
}

function nxTarget(name: string, { executor, command, options = {} }: Task, project: string, top: string): Script[] {
  if (executor === 'nx:run-script') return packageScript(options.script ?? name, project);
  const commands = (options.commands ?? []).map((one) => (typeof one === 'string' ? one : one.command));
  const texts = [command, options.command, ...commands].filter((text) => text !== undefined);
  if (texts.length === 0 && executor) texts.push(`nx-executor ${executor}`);
  const folder = resolve(top, options.cwd?.replace('{projectRoot}', project) ?? '.');
  return texts.map((text) => ({ name, text, folder }));
}
