import { onlyKeys, readFields, rejectNamesakes, requireKeys } from '../config/fields.ts';
import { model } from '../config/model.ts';
import { Problems } from '../config/problems.ts';
import { command, expected, type Mention, mention, oneOf, oneOrMore, wholeNumber } from '../config/readers.ts';
import { type ListFile, readListFile, readTaskList } from '../config/task-list.ts';
import { parseYaml, type Value } from '../config/yaml-tree.ts';
import { PERMISSION_LEVELS } from '../protocol/plan.ts';
import { type Arm, loadArm, type PlainSettings, USUAL_ARMS } from './arms.ts';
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
  /** The absolute paths of the files and folders that those were read from. */
  sources: string[];
}

export interface Comparison {
  root: string;
  tasks: ComparedTask[];
  arms: Arm[];
  repeats: number;
  /** The absolute paths of what no agent may find: the file itself, and the hidden files of every task. */
  secrets: string[];
}

/** Throws one `UserError` with every problem of the file, and of the pipelines that it names. */
export function loadComparison(written: string, { root, cwd }: { root: string; cwd: string }): Comparison {
  const list = readListFile(written, 'comparison', { root, cwd });
  const { file } = list;
  const problems = new Problems(cwd);
  const tree = parseYaml(list.text, file, problems);
  const { tasks = [], arms: named, repeats = 1, plain = {} } = tree === undefined ? {} : readTop(tree, list);

  const wanted = named ?? USUAL_ARMS.map((text) => ({ ...problems.at(file, 1, 1), text }));
  const arms = wanted.flatMap((place) => {
    const arm = problems.attempt(() => loadArm(place, list, cwd, plain));
    return arm === undefined ? [] : { ...arm, place };
  });
  rejectNamesakes(arms, 'arm');
  problems.throwIfAny();
  return { root, tasks, arms, repeats, secrets: [file, ...tasks.flatMap(({ sources }) => sources)] };
}

function readTop(
  tree: Value,
  list: ListFile,
): { tasks?: ComparedTask[]; arms?: Mention[]; repeats?: number; plain?: PlainSettings } {
  if (tree.kind === 'list') return { tasks: readTasks(tree, list) };
  if (tree.kind !== 'map') return expected(tree, `a list of tasks, or "${EXAMPLE}"`) ?? {};
  requireKeys(tree, ['tasks'], EXAMPLE);
  const readers = {
    tasks: (value: Value) => readTasks(value, list),
    arms: readArms,
    repeats: wholeNumber(1, MOST_REPEATS),
    plain: (value: Value) =>
      readFields(value, { model, permissions: oneOf(PERMISSION_LEVELS) }, onlyKeys('in "plain:"')),
  };
  const homes = {
    'in an entry of "tasks:"': ['task_file', 'name', 'check', 'hidden'],
    'under "plain:"': ['model', 'permissions'],
  };
  return readFields(tree, readers, onlyKeys('at the top level', homes));
}

function readArms(value: Value): Mention[] {
  const given = value.kind === 'list' ? value.items.filter(({ kind }) => kind !== 'empty').length : 1;
  if (given >= 1 && given <= MOST_ARMS) return oneOrMore(mention)(value) ?? [];
  return value.reject(`arms: expected 1 to ${MOST_ARMS}, got ${given}. Leave it out for the usual three.`) ?? [];
}

function readTasks(value: Value, list: ListFile): ComparedTask[] {
  const readers = { check: command, hidden: oneOrMore(hiddenEntry(list)) };
  return readTaskList(value, list, readers).map(({ name, text, place, options: { check, hidden = [] } }) => {
    if (hidden.length > 0 && check === undefined) {
      place.reject('this task has hidden files and no "check" to run them. Add one, such as "check: npm test".');
    }
    const sources = hidden.map(({ source }) => source);
    return { name, text, check, hidden: hidden.flatMap(({ files }) => files), sources };
  });
}
