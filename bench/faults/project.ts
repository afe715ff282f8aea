// The project that each trial works in, with the user's unfinished work, and the agents who work there.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { development, EDGE_TEST, PROJECT, passAll, SOURCE, testing, UNIT_TEST } from '../../test/support/calculator.ts';
import type { Cue, Move } from '../../test/support/cast.ts';
import { git, repositoryWith, writeFiles } from '../../test/support/project.ts';

export const STAGES = ['implementation', 'testing'];
const NOTES = 'double.md';
export const AGENTS_FILES = [...Object.keys({ ...SOURCE, ...UNIT_TEST, ...EDGE_TEST }), NOTES].toSorted();
const USERS_FILES = ['staged.txt', 'unstaged.txt', 'untracked.txt', ...Object.keys(PROJECT)];

export function newProject({ check, stallTimeout }: { check: string; stallTimeout: string }): string {
  const config = {
    pipeline: [
      { name: 'implementation', agent: 'dev-agent' },
      { name: 'testing', agent: 'test-agent' },
    ],
    settings: { permissions: 'shell', stall_timeout: stallTimeout },
    checks: { test: check },
  };
  const root = repositoryWith({
    ...PROJECT,
    'neuralrelay.yaml': JSON.stringify(config),
    'staged.txt': 'committed\n',
    'unstaged.txt': 'committed\n',
  });
  writeFiles(root, { 'staged.txt': 'staged\n' });
  git(root, 'add', 'staged.txt');
  writeFiles(root, { 'staged.txt': 'staged, then edited\n', 'unstaged.txt': 'edited\n', 'untracked.txt': 'new\n' });
  return root;
}

/** The bytes of the user's files, index, HEAD and branch, by path. */
export function usersWork(root: string): Map<string, string | null> {
  const paths = [...USERS_FILES, 'neuralrelay.yaml', '.git/index', '.git/HEAD', '.git/refs/heads/main'];
  const bytes = (file: string): string | null => (existsSync(file) ? readFileSync(file, 'base64') : null);
  return new Map(paths.map((path) => [path, bytes(join(root, path))]));
}

/** Each agent looks at the tree and does only what is missing, so an edit that the engine misses stays missed. */
export function nextMove(cue: Cue): Move {
  const missing = (files: object): boolean => Object.keys(files).some((path) => !existsSync(join(cue.root, path)));
  if (cue.stage === 'testing') {
    if (missing(EDGE_TEST)) return { write: EDGE_TEST };
    return { submit: { handoff: testing({ test_files_created: Object.keys(EDGE_TEST) }), outcomes: passAll(cue) } };
  }
  if (missing({ ...SOURCE, ...UNIT_TEST })) return { write: { ...SOURCE, ...UNIT_TEST } };
  if (missing({ [NOTES]: '' })) return { run: `nohup sleep 600 >/dev/null 2>&1 & sleep 0.2; echo doubles > ${NOTES}` };
  return { submit: { handoff: development({ inline_requirements: ['double(2) returns 4'] }) } };
}
