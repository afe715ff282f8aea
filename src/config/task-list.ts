// A YAML list of tasks, for the commands that take many. Each command adds its own keys to an entry.
import { dirname, resolve } from 'node:path';
import { isPresent } from '../project/paths.ts';
import { LIMITS } from '../protocol/limits.ts';
import { UserError } from '../support/errors.ts';
import { readText } from '../support/read-text.ts';
import { type FieldValues, onlyKeys, type Readers, readFields, rejectNamesakes } from './fields.ts';
import { type FilePlace, quote } from './problems.ts';
import { expected, mention, safeName } from './readers.ts';
import { didYouMean } from './spelling.ts';
import type { Value } from './yaml-tree.ts';

const MOST_TASKS = 200;
const EXAMPLE = '"- Add a --verbose flag"';

/** The file that has the list, and the project that it is for. */
export interface ListFile {
  file: string;
  text: string;
  root: string;
  /** Where the files that it names are looked for: beside it, and then from the project's root. */
  folders: string[];
}

export interface ListedTask<R extends Readers> {
  name: string;
  /** False where `name` only counts the entry's place in the list. */
  named: boolean;
  /** Empty where the task is to come from the option `issue`. */
  text: string;
  options: FieldValues<R>;
  place: FilePlace;
}

export function readListFile(written: string, what: string, { root, cwd }: { root: string; cwd: string }): ListFile {
  const file = resolve(cwd, written);
  return { file, root, folders: [dirname(file), root], text: readText(file, { what, limitBytes: LIMITS.configBytes }) };
}

export function readTaskList<R extends Readers>(value: Value, list: ListFile, options: R): ListedTask<R>[] {
  const items = (value.kind === 'list' ? value.items : [value]).filter(({ kind }) => kind !== 'empty');
  if (items.length === 0 || items.length > MOST_TASKS) {
    return value.reject(`expected 1 to ${MOST_TASKS} tasks, each like ${EXAMPLE}, got ${items.length}.`) ?? [];
  }
  const tasks = items.flatMap((item, at) => readEntry(item, `task-${at + 1}`, list, options) ?? []);
  rejectNamesakes(tasks, 'task');
  return tasks;
}

export function findListed(written: string, { folders }: ListFile): string | undefined {
  return folders.map((folder) => resolve(folder, written.replaceAll('\\', '/'))).find(isPresent);
}

export function notFound(written: string): string {
  return `there is no ${quote(written)} beside this file or in the project's root. Check the path.`;
}

function readEntry<R extends Readers>(
  value: Value,
  usualName: string,
  list: ListFile,
  options: R,
): ListedTask<R> | undefined {
  if (value.kind !== 'map') {
    const text = taskText(value, list);
    return text === undefined ? undefined : { name: usualName, named: false, text, options: {}, place: value };
  }
  const own = {
    task: (given: Value) => taskText(given, list),
    task_file: (given: Value) => taskFromFile(given, list),
    name: (given: Value) => safeName(given)?.text,
  };
  const readers = { ...options, ...own };
  const known = Object.keys(readers);
  const isProse = (key: string): boolean => value.entries.length === 1 && didYouMean(key, known) === '';
  const fields = readFields(value, readers, (key) =>
    isProse(key) ? 'a task that contains ": " must stand between single quotes.' : onlyKeys('in a task')(key, known),
  );
  const given = value.entries.filter(({ key, value: it }) => known.includes(key) && it.kind !== 'empty');
  const sources = given.filter(({ key }) => /^task(_file)?$/.test(key));
  const isIssueAlone = sources.length === 0 && given.some(({ key }) => key === 'issue');
  if (sources.length > 1) return value.reject('this task has both "task" and "task_file". Keep one.');
  if (sources.length === 0 && !isIssueAlone && value.entries.every(({ key }) => known.includes(key))) {
    return value.reject('"task" is missing. Say what you want done, or name a file with "task_file".');
  }
  const { task, task_file: fromFile, name } = fields as FieldValues<typeof own>;
  const text = isIssueAlone ? '' : (task ?? fromFile);
  if (text === undefined) return undefined;
  return { name: name ?? usualName, named: name !== undefined, text, options: fields as FieldValues<R>, place: value };
}

function taskText(value: Value, list: ListFile): string | undefined {
  if (value.kind !== 'text' || value.text === '') {
    return expected(value, 'the text of a task', value.kind === 'text' ? '' : ' Put it between single quotes.');
  }
  // YAML would quietly cut "Fix issue #12" short.
  const line = list.text.split('\n')[value.line - 1] ?? '';
  const after = line.split(`${value.text} #`)[1];
  if (value.quoted || after === undefined || !/^\w/.test(after)) return value.text;
  return value.reject(`YAML takes ${quote(`#${after}`)} for a comment. Put the task between single quotes.`);
}

function taskFromFile(value: Value, list: ListFile): string | undefined {
  const written = mention(value)?.text;
  if (written === undefined) return undefined;
  const file = findListed(written, list);
  if (file === undefined) return value.reject(`task_file: ${notFound(written)}`);
  try {
    const text = readText(file, { what: 'task', limitBytes: LIMITS.taskBytes });
    return text.trim() === '' ? value.reject(`task_file: ${quote(written)} is empty. Say what you want done.`) : text;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return value.reject(error.message);
  }
}
