import { resolve } from 'node:path';
import { Problems } from '../config/problems.ts';
import {
  command,
  expected,
  type Mention,
  mention,
  oneOrMore,
  onlyKeys,
  readFields,
  requireKeys,
  wholeNumber,
} from '../config/readers.ts';
import { type ListFile, readTaskList, rejectNamesakes } from '../config/task-list.ts';
import { parseYaml, type Value } from '../config/yaml-tree.ts';
import { LIMITS } from '../protocol/limits.ts';
import { readText } from '../support/read-text.ts';
import { type Arm, BUILT_IN_ARMS, loadArm } from './arms.ts';
import { type HiddenFile, hiddenEntry } from './hidden-files.ts';

const MOST_ARMS = 12;
const MOST_REPEATS = 50;
const EXAMPLE = 'tasks: [Add a --verbose flag]';

export interface ComparedTask {
  name: string;
  text: string;
  /** The command whose exit 0 is success. Without one, the run's own status decides. */
  check: string | undefined;
  hidden: HiddenFile[];
}

export interface Comparison {
  root: string;
  tasks: ComparedTask[];
  arms: Arm[];
  repeats: number;
  /** The absolute paths of what no agent may find: the file itself, and the hidden files of every task. */
  secrets: string[];
}

type TaskWithSources = ComparedTask & { sources: string[] };

/** Throws one `UserError` with every problem of the file, and of the pipelines that it names. */
export function loadComparison(written: string, { root, cwd }: { root: string; cwd: string }): Comparison {
  const file = resolve(cwd, written);
  const list = { file, root, text: readText(file, { what: 'comparison', limitBytes: LIMITS.configBytes }) };
  const problems = new Problems(cwd);
  const tree = parseYaml(list.text, file, problems);
  const { tasks = [], arms: named, repeats = 1 } = tree === undefined ? {} : readTop(tree, list);

  const wanted = named ?? BUILT_IN_ARMS.map((text) => ({ ...problems.at(file, 1, 1), text }));
  const arms = wanted.flatMap((place) => {
    const arm = problems.attempt(() => loadArm(place, list, cwd));
    return arm === undefined ? [] : { ...arm, place };
  });
  rejectNamesakes(arms, 'arm');
  problems.throwIfAny();
  return {
    root,
    tasks: tasks.map(({ name, text, check, hidden }) => ({ name, text, check, hidden })),
    arms: arms.map(({ name, plan }) => ({ name, plan })),
    repeats,
    secrets: [file, ...tasks.flatMap(({ sources }) => sources)],
  };
}

function readTop(tree: Value, list: ListFile): { tasks?: TaskWithSources[]; arms?: Mention[]; repeats?: number } {
  if (tree.kind === 'list') return { tasks: readTasks(tree, list) };
  if (tree.kind !== 'map') return expected(tree, `a list of tasks, or "${EXAMPLE}"`) ?? {};
  requireKeys(tree, ['tasks'], EXAMPLE);
  const readers = {
    tasks: (value: Value) => readTasks(value, list),
    arms: readArms,
    repeats: wholeNumber(1, MOST_REPEATS),
  };
  const homes = { 'in an entry of "tasks:"': ['task_file', 'name', 'check', 'hidden'] };
  return readFields(tree, readers, onlyKeys(readers, 'at the top level', homes));
}

function readArms(value: Value): Mention[] {
  const given = value.kind === 'list' ? value.items.filter(({ kind }) => kind !== 'empty').length : 1;
  if (given >= 1 && given <= MOST_ARMS) return oneOrMore(mention)(value) ?? [];
  return value.reject(`arms: expected 1 to ${MOST_ARMS}, got ${given}. Leave it out for the usual three.`) ?? [];
}

function readTasks(value: Value, list: ListFile): TaskWithSources[] {
  const readers = { check: command, hidden: oneOrMore(hiddenEntry(list)) };
  return readTaskList(value, list, readers).map(({ name, text, place, options: { check, hidden = [] } }) => {
    if (hidden.length > 0 && check === undefined) {
      place.reject('this task has hidden files and no "check" to run them. Add one, such as "check: npm test".');
    }
    const sources = hidden.map(({ source }) => source);
    return { name, text, check, hidden: hidden.flatMap(({ files }) => files), sources };
  });
}
