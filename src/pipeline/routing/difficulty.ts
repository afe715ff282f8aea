import { changeOf, handoffsOf, isOfTestsIn } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { COMPLEXITIES, type Complexity } from '../../protocol/history.ts';
import { count } from '../../support/text.ts';

export interface Difficulty {
  complexity: Complexity;
  /** Whether it touches auth, payments or secrets. Then it is `complex`, whatever its size. */
  sensitive: boolean;
  /** For people: "simple, by the analyst". */
  why: string;
}

const SENSITIVE =
  /\b(o?auth[nz]?|authenticat\w*|authori[sz]\w*|log ?in|passwords?|jwt|payments?|billing|checkout|secrets?|credentials?|crypto|encrypt\w*)\b/;
const SWEEPING = /\b(migrat\w+|redesign|rewrite|re-?architect\w*|concurren\w+|race condition|across the)\b/;
export const SLIGHT = /\b(typo|spelling|wording|rename|comment|docstring|readme|bump|log message)\b/;
const SHORT_TASK = 240;
const LONG_TASK = 2500;

function sensitiveWord(text: string): string | undefined {
  // Paths and identifiers join their words in other ways than spaces.
  return SENSITIVE.exec(
    text
      .replace(/([a-z])([A-Z])(?!uth)/g, '$1 $2')
      .replace(/_|(?=Auth)/g, ' ')
      .toLowerCase(),
  )?.[0];
}

function byFiles(files: number): Complexity {
  return files > 10 ? 'complex' : files > 3 ? 'medium' : 'simple';
}

/** Short of clear signs either way, a task is taken to be medium. */
function byTask(task: string): Complexity {
  const files = new Set(task.match(/[\w/-]{2,200}\.[a-z]{1,5}\b/g)).size;
  if (files > 10 || task.length > LONG_TASK || SWEEPING.test(task.toLowerCase())) return 'complex';
  const pinned = (files > 0 && files <= 3) || (files === 0 && SLIGHT.test(task.toLowerCase()));
  return pinned && task.length <= SHORT_TASK ? 'simple' : 'medium';
}

export function isPlainlyHard(task: string): boolean {
  return sensitiveWord(task) !== undefined || byTask(task) === 'complex';
}

/** As known before any code is written. History is kept by this. */
export function difficultyOfTask(run: Run): Difficulty {
  const analysis = handoffsOf(run, 'requirements').at(-1);
  const word = sensitiveWord([run.task, ...(analysis?.affected_modules ?? [])].join(' '));
  if (word) return { complexity: 'complex', sensitive: true, why: `it touches ${word}` };
  const complexity = analysis?.estimated_complexity ?? byTask(run.task);
  return judgedBy(analysis?.estimated_complexity ? 'the analyst' : 'the task', complexity);
}

/** The task's, raised where the change has turned out larger or more delicate. */
export function difficultyNow(run: Run): Difficulty {
  const expected = difficultyOfTask(run);
  if (expected.sensitive) return expected;
  const source = changeOf(run)
    .map(({ path }) => path)
    .filter((path) => !isOfTestsIn(run, path));
  const word = sensitiveWord(source.join(' '));
  if (word) return { complexity: 'complex', sensitive: true, why: `the change touches ${word}` };

  const lines = run.changedLines;
  const rank = Math.max(COMPLEXITIES.indexOf(byFiles(source.length)), lines > 600 ? 2 : lines > 150 ? 1 : 0);
  const complexity = COMPLEXITIES[rank] ?? 'complex';
  if (rank <= COMPLEXITIES.indexOf(expected.complexity)) return expected;
  return judgedBy(`a change of ${count(lines, 'line')} in ${count(source.length, 'file')}`, complexity);
}

function judgedBy(sign: string, complexity: Complexity): Difficulty {
  return { complexity, sensitive: false, why: `${complexity}, by ${sign}` };
}
