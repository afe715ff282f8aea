import { createHash } from 'node:crypto';
import type { FieldValues } from '../config/fields.ts';
import { budget } from '../config/money.ts';
import { Problems, quote } from '../config/problems.ts';
import { expected, flag, mentionsSplitAt, oneOf, oneOrMore, type Reader, valueText } from '../config/readers.ts';
import {
  findListed,
  type ListedTask,
  type ListFile,
  notFound,
  readListFile,
  readTaskList,
} from '../config/task-list.ts';
import { findPipeline, templateAdvice } from '../config/templates.ts';
import { parseYaml, type Value } from '../config/yaml-tree.ts';
import { PERMISSION_LEVELS, RUNNERS } from '../protocol/plan.ts';
import { indexOfKey, orderFaults } from '../protocol/steps.ts';
import { oneLine } from '../support/text.ts';
import { quoteTasks } from './typed-tasks.ts';

const LONGEST_SLUG = 28;
const LONGEST_TITLE = 200;
/** Keys as their flags spell them. */
const SYNONYMS: Record<string, string> = { 'task-file': 'task_file', budget: 'budget_usd', 'fix-tests': 'fix_tests' };

const issue: Reader<string> = (value) =>
  valueText(value) || expected(value, "an issue's number or address, such as 12");

/** No key has a comma, so "a, b" without its brackets is two. */
const after = mentionsSplitAt(/,/);

function pipeline(list: ListFile): Reader<string> {
  return (value) => {
    const written = valueText(value);
    const found = findPipeline(written, list.folders);
    return found?.template ?? found?.file ?? expected(value, 'a pipeline file or a template', templateAdvice(written));
  };
}

function attach(list: ListFile): Reader<string[]> {
  return oneOrMore((value) => {
    if (valueText(value) === '') return expected(value, 'a file');
    return findListed(valueText(value), list) ?? value.reject(`attach: ${notFound(valueText(value))}`);
  });
}

const PLAIN_OPTIONS = {
  issue,
  after,
  quick: flag(),
  runner: oneOf(RUNNERS),
  permissions: oneOf(PERMISSION_LEVELS),
  budget_usd: budget,
  pr: flag(),
  fix_tests: flag(),
};
const KEYS = ['task', 'task_file', 'name', 'pipeline', 'attach', ...Object.keys({ ...PLAIN_OPTIONS, ...SYNONYMS })];

type EntryReaders = typeof PLAIN_OPTIONS & { pipeline: Reader<string>; attach: Reader<string[]> };

export interface BatchEntry {
  /** Its name, or else made from its task, so that it does not depend on the other entries. */
  key: string;
  /** Of the task, and of the entry's name and options. They tell which entry is which once the file is edited. */
  digest: string;
  variant: string;
  /** "tasks.yaml:3", for messages. */
  where: string;
  /** Its name and its task's first paragraph, on one line. */
  title: string;
  /** Beside an issue it is a note, and may be empty. */
  text: string;
  options: Omit<FieldValues<EntryReaders>, 'after'>;
  /** The entries that it starts from, by their places in the list. */
  after: number[];
}

export interface BatchFile {
  file: string;
  entries: BatchEntry[];
  warnings: string[];
}

/** Throws one `UserError` with every problem of the file. */
export function loadBatchFile(written: string, { root, cwd }: { root: string; cwd: string }): BatchFile {
  const typed = readListFile(written, 'batch', { root, cwd });
  const { file } = typed;
  const { yaml, doubtful } = quoteTasks(typed.text, KEYS);
  const list = { ...typed, text: yaml };
  const problems = new Problems(cwd);
  const tree = parseYaml(yaml, file, problems);
  const items = tree && listIn(tree);
  const readers = { ...PLAIN_OPTIONS, pipeline: pipeline(list), attach: attach(list) };
  const tasks = items ? readTaskList(items, list, readers) : [];
  // First, since an entry that is refused has no key for others to name.
  problems.throwIfAny();
  const keyed = withKeys(tasks);
  const steps = keyed.map(({ key, task }) => ({ key, after: (task.options.after ?? []).map(({ text }) => text) }));
  for (const { step, at, message } of orderFaults(steps)) tasks[step]?.options.after?.[at]?.reject(`after: ${message}`);
  problems.throwIfAny();
  const keys = keyed.map(({ key }) => key);

  const where = (line: number): string => `${oneLine(problems.nameOf(file))}:${line}`;
  const entries = keyed.map(({ key, task: { name, named, text, options, place } }) => {
    const { quick, runner, permissions } = options;
    const [opening] = text.trim().split(/\n\s*\n/);
    const titled = [named && `${name}:`, options.issue && `Issue ${options.issue}`, opening];
    return {
      key,
      digest: digestOf(subjectOf({ text, options })),
      variant: digestOf(JSON.stringify([named && name, options.pipeline, quick, runner, permissions])),
      where: where(place.line),
      title: oneLine(titled.filter(Boolean).join(' '), LONGEST_TITLE),
      text,
      options,
      after: [...new Set(options.after?.map((earlier) => indexOfKey(keys, earlier.text)))],
    };
  });
  const comments = doubtful.map(
    ({ line, comment }) => `${where(line)}: ${quote(comment)} is a comment. To keep it, put the task between quotes.`,
  );
  return { file, entries, warnings: [...comments, ...entries.flatMap((entry) => repeatWarning(entry, entries))] };
}

/** The list may stand under `tasks:`, as it does for `compare`. */
function listIn(tree: Value): Value | undefined {
  const [only, other] = tree.kind === 'map' ? tree.entries : [];
  const value = only?.key === 'tasks' && other === undefined ? only.value : tree;
  if (value.kind === 'empty') return value;
  // Lines with no dashes would be read as one long task.
  if (value.kind !== 'list') return expected(value, 'a list of tasks', ' Begin each task with "- ".');
  return { ...value, items: value.items.map(withOwnSpelling) };
}

function withOwnSpelling(item: Value): Value {
  if (item.kind !== 'map') return item;
  const isFree = (key: string | undefined): key is string =>
    typeof key === 'string' && !item.entries.some((entry) => entry.key === key);
  const entries = item.entries.map((entry) => {
    const key = SYNONYMS[entry.key];
    return isFree(key) ? { ...entry, key } : entry;
  });
  return { ...item, entries };
}

type Task = ListedTask<EntryReaders>;

function withKeys(tasks: readonly Task[]): { key: string; task: Task }[] {
  const taken = new Set(tasks.flatMap(({ name, named }) => (named ? name.toLowerCase() : [])));
  return tasks.map((task) => {
    if (task.named) return { key: task.name, task };
    const stem = stemOf(task);
    let key = stem;
    for (let serial = 2; taken.has(key); serial++) key = `${stem}-${serial}`;
    taken.add(key);
    return { key, task };
  });
}

function stemOf(task: Task): string {
  const number = /(?:^|#|\/issues\/)(\d+)/.exec(task.options.issue ?? '')?.[1];
  if (number !== undefined) return `issue-${number}`;
  const subject = subjectOf(task);
  const plain = subject.normalize('NFKD').toLowerCase().replace(/\p{M}/gu, '');
  const words = plain.match(/[a-z0-9]+/g) ?? ['task'];
  const slug = `${words.join('-')}-`.slice(0, LONGEST_SLUG).replace(/-[a-z0-9]*$/, '');
  return `${slug}-${digestOf(subject).slice(0, 6)}`;
}

/** A task that is only wrapped or indented anew is the same task. */
function subjectOf({ text, options }: Pick<Task, 'text' | 'options'>): string {
  const lead = options.issue === undefined ? '' : `issue ${options.issue.replace(/^#/, '')} `;
  return `${lead}${text}`.normalize().replace(/\s+/g, ' ').trim();
}

function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

function repeatWarning(entry: BatchEntry, entries: readonly BatchEntry[]): string[] {
  const first = entries.find(({ digest, variant }) => digest === entry.digest && variant === entry.variant);
  return first === entry ? [] : [`${entry.where}: this task is also at ${first?.where}. Each gets its own run.`];
}
