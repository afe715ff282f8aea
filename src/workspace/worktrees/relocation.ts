// Whatever leads into the user's tree by its full path is made to lead into the worktree.
import { AsyncLocalStorage } from 'node:async_hooks';
import { delimiter } from 'node:path';
import { literally } from '../../support/regexp.ts';

/** Launchers, and what Python's installers and pnpm record of the project's place. */
const MAY_NAME_THE_TREE =
  /(^|\/)(\.?bin|Scripts)\/[^/]+$|\.(pth|egg-link)$|\/(_[^/]*editable[^/]*\.py|pyvenv\.cfg|direct_url\.json|\.pnpm-workspace-state[^/]*)$/;
const PATH_VARIABLES = [
  'PATH',
  'NODE_PATH',
  'PYTHONPATH',
  'VIRTUAL_ENV',
  'UV_PROJECT_ENVIRONMENT',
  'CONDA_PREFIX',
  'BUNDLE_GEMFILE',
  'GOWORK',
  'CARGO_TARGET_DIR',
  'PWD',
  'OLDPWD',
  'INIT_CWD',
];

export function mayNameTheTree(path: string): boolean {
  return MAY_NAME_THE_TREE.test(path.replaceAll('\\', '/'));
}

function wholePath(folder: string): RegExp {
  return new RegExp(String.raw`(?<![\w.-])${literally(folder)}(?![\w.-])`, 'g');
}

export function namesFolder(text: string, folder: string): boolean {
  return wholePath(folder).test(text);
}

export function relocate(text: string, from: string, to: string): string {
  return text.replace(wholePath(from), () => to);
}

/** Git's root in the user's tree, and in the worktree. */
export interface Move {
  from: string;
  to: string;
  /** Folders of the worktree in which Python is to look first. */
  pythonPath?: readonly string[];
}

const moves = new AsyncLocalStorage<Move>();

/**
 * With the user's virtual environment active, `pytest` would test their code and `pip` install into their packages.
 * So whatever `work` starts gets variables that lead into the worktree. Other work of this process is not affected.
 */
export function withRelocatedVariables<T>(move: Move, work: () => Promise<T>): Promise<T> {
  return moves.run(move, work);
}

/** `env` as it is for the worktree that the caller works in, if any. */
export function relocatedVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const move = moves.getStore();
  if (move === undefined) return env;
  const moved = { ...env };
  for (const [name, value] of Object.entries(env)) {
    // Windows spells it "Path".
    if (value && PATH_VARIABLES.includes(name.toUpperCase())) moved[name] = relocate(value, move.from, move.to);
  }
  if (move.pythonPath?.length) moved.PYTHONPATH = [moved.PYTHONPATH || [], move.pythonPath].flat().join(delimiter);
  return moved;
}
