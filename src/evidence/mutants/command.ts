// The cheapest command that runs some of a check's tests: with no package manager, linter or coverage around it.
import { dirname, join, relative } from 'node:path';
import { quote } from 'shell-quote';
import type { Words } from '../../project/shell/arguments.ts';
import { inlineScripts } from '../../project/shell/inline.ts';
import { expandedSteps } from '../../project/shell/steps.ts';
import { nameParts, type TestResult } from '../../protocol/evidence.ts';
import type { Check } from '../../protocol/plan.ts';
import { unique } from '../../support/collections.ts';
import { literally } from '../../support/text.ts';
import { isLinter } from '../checks/linters.ts';
import { runnerCallOf } from '../checks/runner-calls.ts';

/** Without either, all of the check's tests. A runner may run more than is asked. */
export interface Narrowing {
  files?: string[];
  tests?: readonly TestResult[];
}

/** `files` are from the folder in which the step runs. */
type Narrower = (text: string, wanted: { words: Words; files: string[]; tests: readonly TestResult[] }) => string;

/** Up to the runner. The project's tools are on the PATH of an inlined script. */
const AROUND_RUNNER = /(?<=^(?:\w+=\S* +|cross-env +)*)(?:c8|nyc) (?:.*? )?(?=(?:_?mocha|ava|jest|vitest|node|tsx)\b)/;
const IDLE_FLAG =
  / --(?:typecheck|coverage(?:\.\S+)?|experimental-test-coverage|cov(?:-report|-fail-under)?=\S+)(?= |$)/g;

/** Adds a filter by name, unless the command has one. */
function named(own: RegExp, filter: (tests: readonly TestResult[]) => string[]): Narrower {
  return (text, { words, tests }) => {
    const args = tests.length === 0 || words.some((word) => own.test(word)) ? [] : filter(tests);
    return [text, ...args.map((arg) => `'${arg.replaceAll("'", "'\\''")}'`)].join(' ');
  };
}

export const titlePattern = (tests: readonly TestResult[]): string =>
  unique(tests.map(({ title }) => literally(title))).join('|');
const functionsOf = (tests: readonly TestResult[]): string[] =>
  unique(tests.flatMap(({ title }) => /\w+/.exec(title) ?? []));
const byTitle = named(/^(-t|--testNamePattern|--$)/, (tests) => [`--testNamePattern=${titlePattern(tests)}`]);

const goTests = named(/^-+(test\.)?run|^-args$/, (tests) => [
  `-run=^(${unique(tests.map(({ name }) => nameParts(name)[0])).join('|')})$`,
]);

/** The observers hold most runners to the files. These spare the work that a runner would do on the others even so. */
const NARROWERS: Record<string, Narrower> = {
  vitest: byTitle,
  jest: (text, wanted) => byTitle(wanted.words.includes('--') ? text : `${text} --coverage=false`, wanted),
  mocha: named(/^(-[gfi]|--f?grep|--invert)/, (tests) => [`--grep=(${titlePattern(tests)})`]),
  pytest: named(/^-k/, (tests) => ['-k', functionsOf(tests).join(' or ')]),
  unittest: named(/^-k/, (tests) => functionsOf(tests).flatMap((name) => ['-k', name])),
  // Each doc-test is compiled by itself.
  'cargo test': named(/^--(doc)?$/, (tests) => {
    const own = tests.filter(({ title }) => !title.endsWith('(doc)'));
    return own.length === 0 ? [] : ['--tests', '--', ...functionsOf(own)];
  }),
  // Go would link the tests of every package.
  'go test'(text, wanted) {
    const packages = unique(wanted.files.map((file) => `./${dirname(file)}`));
    const narrowed = packages.length > 0 ? text.replace(/( \.\/\S*\.\.\.)+(?= |$)/, () => ` ${quote(packages)}`) : text;
    return goTests(wanted.words.includes('-args') ? narrowed : `${narrowed} -vet=off`, wanted);
  },
  // Node would start a process for every file.
  'node:test': (text, { files }) =>
    files.length > 0 ? text.replace(/ --test( +[^-\s]\S*)* *$/, () => ` --test ${quote(files)}`) : text,
};

/** Whether its one runner is Vitest or Jest, with no step before that a mutant would have to go through again. */
export function mayStayWarm(check: Check, root: string): boolean {
  const folder = join(root, check.cwd);
  const [first, ...rest] = expandedSteps(check.run, folder).filter((words) => !isLinter(words, folder));
  return /^(vitest|jest)$/.test(runnerCallOf(first ?? [])?.runner ?? '') && !rest.some(runnerCallOf);
}

/** `root` is where it will run. */
export function directCommand(check: Check, root: string, { files = [], tests = [] }: Narrowing): string {
  return inlineScripts(check.run, join(root, check.cwd), (words, text, folder) => {
    const runner = runnerCallOf(words)?.runner;
    if (runner === undefined) return isLinter(words, folder) ? 'true' : text;
    const bare = text.replace(AROUND_RUNNER, '').replace(IDLE_FLAG, '').trimEnd();
    const near = files.map((file) => relative(folder, join(root, file)));
    return NARROWERS[runner]?.(bare, { words, files: near, tests }) ?? bare;
  });
}
