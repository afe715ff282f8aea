// With the user's virtual environment active, `pytest` in a copy would test their code, and `pip` install into it.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { recordAt } from './record.ts';
import { isDistinctive, type Move, relocate } from './relocation.ts';

/** In these, even a short path is no accident. Windows spells one "Path". */
const HOLDS_PATHS = /(PATH|_ENV|_ENVIRONMENT|_PREFIX|_DIR|_GEMFILE|GOWORK|PWD|_CWD)$/i;
/** The user's identity and ours, which may be kept in the project and is not copied with it. */
const STAYS = /^(NEURALRELAY|CLAUDE|CODEX|ANTHROPIC|AWS|GOOGLE|XDG)_|^(HOME|TMPDIR)$|CERT|CA_BUNDLE/;

/** Git sets these for a hook. They would have a check's own git commands work on the user's repository. */
const OF_A_HOOK = /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|PREFIX)$/;

/** `env` as it must be for a program that works in `folder`: in a copy, it leads there and not to the original. */
export function environmentAt(folder: string, env: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  const record = recordAt(folder);
  if (record === undefined) return env;
  const distinctive = record.moves.filter(({ from }) => isDistinctive(from));
  const moved: NodeJS.ProcessEnv = { ...record.variables };
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || OF_A_HOOK.test(name)) continue;
    moved[name] = STAYS.test(name) ? value : relocate(value, HOLDS_PATHS.test(name) ? record.moves : distinctive);
  }
  if (record.pythonDetour) moved.PYTHONPATH = [record.pythonDetour, moved.PYTHONPATH || []].flat().join(delimiter);
  return moved;
}

/** For the tools that would find the original by themselves, or share files with it by way of a store. */
export function privateVariables(original: string, top: string): Record<string, string> {
  const beside = (name: string): string => join(dirname(top), name);
  return {
    // From a linked worktree, these use the cache in the main one.
    TURBO_CACHE_DIR: beside('turbo-cache'),
    NX_CACHE_DIRECTORY: beside('nx-cache'),
    NX_WORKSPACE_DATA_DIRECTORY: beside('nx-data'),
    // These install by hard links, so that an edit to a package here would be one to the user's too.
    pnpm_config_package_import_method: 'clone-or-copy',
    // For pnpm up to 10. npm warns of it.
    ...(existsSync(join(original, 'pnpm-lock.yaml')) && { npm_config_package_import_method: 'clone-or-copy' }),
    UV_LINK_MODE: 'copy',
    BUN_INSTALL_CACHE_DIR: beside('bun-cache'),
    // These would leave an environment behind for every copy.
    POETRY_VIRTUALENVS_IN_PROJECT: 'true',
    PIPENV_VENV_IN_PROJECT: '1',
    ...(configuresCargoTarget() && { CARGO_TARGET_DIR: beside('cargo-target') }),
  };
}

/** Cargo cannot tell two copies of a project apart in one target folder, and runs what the other one built. */
export function cargoTargetMoves(env: NodeJS.ProcessEnv, top: string): Move[] {
  return [env.CARGO_TARGET_DIR, env.CARGO_BUILD_TARGET_DIR].flatMap((from) =>
    from && isAbsolute(from) ? { from, to: join(dirname(top), 'cargo-target') } : [],
  );
}

function configuresCargoTarget(): boolean {
  const file = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'config.toml');
  return existsSync(file) && /^\s*(build\.)?target-dir\b/m.test(readFileSync(file, 'utf8'));
}
