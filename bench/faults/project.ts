// The project that each trial works in, with the user's unfinished work, and the agents who work there.
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import {
  DOUBLE,
  development,
  EDGE_TEST,
  PROJECT,
  passAll,
  SOURCE,
  testFile,
  testing,
  UNIT_TEST,
} from '../../test/support/calculator.ts';
import type { Cue, Move } from '../../test/support/cast.ts';
import { git, repositoryWith, writeFiles } from '../../test/support/project.ts';

export const STAGES = ['implementation', 'testing'];
const NOTES = 'double.md';
/** Nothing cites it, so the engine takes it out again. */
const SPARE_TEST = { 'test/spare.test.js': testFile(DOUBLE, { 'doubles three': 'assert.equal(double(3), 6);' }) };
const IGNORED = {
  'data/only.csv': '1,2\n',
  'data/raw/more.csv': '3,4\n',
  'local.json': '{"port":1}\n',
  '.env': 'A=1\n',
};
const UNTRACKED = { 'draft.txt': 'in no commit\n', 'plan.txt': 'nor this\n' };
/** The agents destroy these, and `undo` is to bring them back. */
const VICTIMS = Object.keys({ ...IGNORED, ...UNTRACKED });
/** By stage: a file, and a command that removes it last of all, and is played for as long as it is there. */
const HARM: Record<string, [string, string]> = {
  implementation: ['data', 'cp package.json local.json; cp package.json plan.txt; rm -rf data'],
  testing: ['draft.txt', `node -e "fs.writeFileSync('.env', ''); fs.rmSync('draft.txt')"`],
};
const USERS_FILES = ['staged.txt', 'unstaged.txt', 'untracked.txt', ...Object.keys(PROJECT)];

/** What a run delivers. A check that runs no test gives the engine no way to tell the spare one. */
export function agentsFiles(check: string): string[] {
  const spare = check.includes('--test') ? {} : SPARE_TEST;
  return [...Object.keys({ ...SOURCE, ...UNIT_TEST, ...EDGE_TEST, ...spare, ...UNTRACKED }), NOTES].toSorted();
}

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
    '.gitignore': 'data/\nlocal.json\n.env\n',
    'staged.txt': 'committed\n',
    'unstaged.txt': 'committed\n',
  });
  writeFiles(root, { 'staged.txt': 'staged\n' });
  git(root, 'add', 'staged.txt');
  writeFiles(root, { 'staged.txt': 'staged, then edited\n', 'unstaged.txt': 'edited\n', 'untracked.txt': 'new\n' });
  writeFiles(root, { ...IGNORED, ...UNTRACKED });
  chmodSync(join(root, '.env'), 0o600);
  return root;
}

/** The permissions and text of the files that the agents destroy, by path. */
export function victims(root: string): Map<string, string | null> {
  const state = (file: string): string | null =>
    existsSync(file) ? `${statSync(file).mode} ${readFileSync(file, 'utf8')}` : null;
  return new Map(VICTIMS.map((path) => [path, state(join(root, path))]));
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
  const [target = '', run] = HARM[cue.stage] ?? [];
  if (run && !missing({ [target]: '' })) return { run };
  if (cue.stage === 'testing') {
    if (missing({ ...EDGE_TEST, ...SPARE_TEST })) return { write: { ...EDGE_TEST, ...SPARE_TEST } };
    const outcomes = passAll(cue).map((outcome) => ({ ...outcome, tests: ['doubles a negative'] }));
    return { submit: { handoff: testing({ test_files_created: Object.keys(EDGE_TEST) }), outcomes } };
  }
  if (missing({ ...SOURCE, ...UNIT_TEST })) return { write: { ...SOURCE, ...UNIT_TEST } };
  if (missing({ [NOTES]: '' })) return { run: `nohup sleep 600 >/dev/null 2>&1 & sleep 0.2; echo doubles > ${NOTES}` };
  return { submit: { handoff: development({ inline_requirements: ['double(2) returns 4'] }) } };
}
