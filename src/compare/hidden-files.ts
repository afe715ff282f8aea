// The files that judge a task and that no agent sees: reading them, and running the check that uses them.
import { mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { onlyKeys, readFields, requireKeys } from '../config/fields.ts';
import { quote } from '../config/problems.ts';
import { expected, type Mention, mention, type Reader } from '../config/readers.ts';
import { findListed, type ListFile, notFound } from '../config/task-list.ts';
import { checkEnvironment, execute } from '../evidence/checks/execute.ts';
import { startFault } from '../evidence/checks/verdict.ts';
import { fromRoot, namesIn, projectPath } from '../project/paths.ts';
import { expandedSteps, stepsIn } from '../project/shell/steps.ts';
import type { CheckOutcome } from '../protocol/evidence.ts';
import { DEFAULT_CHECK_TIMEOUT_MS } from '../protocol/plan.ts';
import { errorMessage } from '../support/errors.ts';

const MOST_FILES = 2000;
const MOST_MEGABYTES = 20;
const EXAMPLE = '{ from: ../hidden/a.test.js, to: test/a.test.js }';

/** Read once, so that every trial is judged by the same bytes. */
export interface HiddenFile {
  /** Where it goes, from the project's root. */
  path: string;
  content: Buffer;
  mode: number;
}

/** One entry of `hidden`: a file, or a folder of them. */
interface Hidden {
  source: string;
  files: HiddenFile[];
}

export function hiddenEntry(list: ListFile): Reader<Hidden> {
  return (value) => {
    if (value.kind === 'text') return load(value, value, list);
    if (value.kind !== 'map') return expected(value, `a path, or ${EXAMPLE}`);
    requireKeys(value, ['from', 'to'], EXAMPLE);
    const { from, to } = readFields(value, { from: mention, to: mention }, onlyKeys('in a hidden file'));
    return from && to && load(from, to, list);
  };
}

function load(from: Mention, to: Mention, list: ListFile): Hidden | undefined {
  const source = findListed(from.text, list);
  if (source === undefined) return from.reject(`hidden: ${notFound(from.text)}`);
  const target = projectPath(list.root, to.text);
  if ('fault' in target) return to.reject(`hidden: ${quote(to.text)} ${target.fault}. Say where it goes: ${EXAMPLE}`);
  try {
    if (fromRoot(realpathSync(source), realpathSync(list.root)) !== undefined) {
      return from.reject(`hidden: ${quote(from.text)} holds the whole project. Name the files that judge the task.`);
    }
    const files = readAll(source, target.path);
    return files.length > 0 ? { source, files } : from.reject(`hidden: ${quote(from.text)} holds no file.`);
  } catch (error) {
    return from.reject(`hidden: cannot read ${quote(from.text)}: ${errorMessage(error)}`);
  }
}

function readAll(source: string, target: string): HiddenFile[] {
  const files: HiddenFile[] = [];
  let bytes = 0;
  const visit = (from: string, path: string): void => {
    const stats = statSync(from);
    if (stats.isDirectory()) for (const name of namesIn(from)) visit(join(from, name), posix.join(path, name));
    if (!stats.isFile()) return;
    bytes += stats.size;
    if (files.length === MOST_FILES || bytes > MOST_MEGABYTES * 1024 * 1024) {
      throw new Error(`it is over the limit of ${MOST_FILES} files or ${MOST_MEGABYTES} MB.`);
    }
    files.push({ path, content: readFileSync(from), mode: stats.mode });
  };
  visit(source, target);
  return files;
}

interface HiddenCheck {
  run: string;
  hidden: readonly HiddenFile[];
  /** The project's root in a worktree that no agent will see again. */
  root: string;
  logFile: string;
  signal: AbortSignal;
}

/** Copies the hidden files in and runs the command. Rejects only when aborted. */
export async function runHiddenCheck(check: HiddenCheck): Promise<{ outcome: CheckOutcome; detail?: string }> {
  const { run, root, logFile, signal } = check;
  try {
    for (const file of check.hidden) place(file, root);
  } catch (error) {
    return { outcome: 'cannot_start', detail: errorMessage(error) };
  }
  const env = checkEnvironment(process.env);
  const execution = await execute({ run, folder: root, env, timeoutMs: DEFAULT_CHECK_TIMEOUT_MS, logFile, signal });
  if (execution.timedOut) return { outcome: 'timed_out' };
  const detail = startFault(execution, [...stepsIn(run), ...expandedSteps(run, root)]);
  if (detail !== undefined) return { outcome: 'cannot_start', detail };
  return { outcome: execution.exitCode === 0 ? 'passed' : 'failed' };
}

function place({ path, content, mode }: HiddenFile, root: string): void {
  const folder = projectPath(root, dirname(path));
  if ('fault' in folder) throw new Error(`${dirname(path)} ${folder.fault}`);
  const file = join(root, path);
  mkdirSync(dirname(file), { recursive: true });
  // Removed first, in case it is a link that leads out of the worktree.
  rmSync(file, { recursive: true, force: true });
  writeFileSync(file, content, { mode });
}
