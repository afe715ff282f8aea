import { posix } from 'node:path';
import picomatch from 'picomatch';
import { joined, type Words } from '../../project/shell/arguments.ts';
import { groupBy, surplus, unique } from '../../support/collections.ts';
import { listSome } from '../../support/text.ts';
import { runnerCallOf } from '../checks/runner-calls.ts';
import type { CheckCommand } from './commands.ts';

/** What a judgement of a check's command or settings needs to know of the present tree. */
export interface CheckScope {
  /** Its code files, from the check's folder. */
  files: readonly string[];
  /** True where tests are compared one by one, which shows better than any flag whether fewer of them run. */
  itemised: boolean;
}

const TESTS = 'the tests';
const LAUNCHER = /^(npx|bunx|pnpm|yarn|exec|uvx?|poetry|pdm|pipenv|bundle|run|python[\d.]*|c8|nyc|-.*)$/;
const HAS_SUBCOMMANDS = /^(go|cargo|ruff|dotnet|node)$/;
const FORGIVES =
  /^(--exit-zero|--issues-exit-code=0|--noCheck|--no-strict|--ignore-errors|--update-?[sS]napshots?|--snapshot-update|--test-update-snapshots|--dangerouslyIgnoreUnhandledErrors|-D(skipTests|maven\.test\.\w+))/;
const SELECTS =
  /^(-k|-m|-t|-g|-run|-skip|-short|-A|--(ignore|extend-ignore|deselect|grep|filter|skip|only|rule|allow|disable[\w-]*|select|test-(name|skip)-pattern|testNamePattern))(=|$)/;
const LEAVES_OUT = /^--(exclude|extend-exclude|ignore-(pattern|glob)|testPathIgnorePatterns)=(.*)/;
const TIGHTENS = /^(--strict|--deny-warnings|--error-on-warnings|--check-coverage|-race|-D=?warnings)$/;
const TAKES_VALUE =
  /^(-D|--(max-warnings|cov-fail-under|fail-under|lines|branches|functions|statements|exclude|extend-exclude|ignore-pattern|ignore-glob|testPathIgnorePatterns|config|project)|-[cp])$/;
const FLOOR = /^(--(?:cov-fail-under|fail-under|lines|branches|functions|statements|test-coverage-\w+))=([\d.]+)$/;
const CEILING = /^(--max-warnings)=(\d+)$/;

/** In what ways the present commands ask less than the earlier ones. Each is a clause for a message. */
export function commandLosses(
  before: readonly CheckCommand[],
  after: readonly CheckCommand[],
  scope: CheckScope,
): string[] {
  const present = groupBy(after, toolOf);
  return [...groupBy(before, toolOf)].flatMap(([tool, old]) => {
    const now = present.get(tool) ?? [];
    const deciding = (commands: readonly CheckCommand[]): number => commands.filter(({ decides }) => decides).length;
    if (deciding(old) === 0) return [];
    if (now.length === 0) return tool === TESTS && scope.itemised ? [] : [`it no longer runs ${tool}`];
    if (now.length - deciding(now) > old.length - deciding(old)) return [`a failure of ${tool} no longer fails it`];
    const words = (commands: readonly CheckCommand[]): Words => commands.flatMap((command) => command.words.slice(1));
    return argumentLosses(words(old), words(now), { ...scope, itemised: scope.itemised && tool === TESTS });
  });
}

export function argumentLosses(before: Words, after: Words, { files, itemised }: CheckScope): string[] {
  const old = joined(before, TAKES_VALUE);
  const now = joined(after, TAKES_VALUE);
  const gained = surplus(now, old, String);
  const lost = surplus(old, now, String);
  const leavesOut = (flag: string): boolean => leavesOutAny(LEAVES_OUT.exec(flag)?.[3] ?? '', files);
  const paths = (words: Words): Words =>
    words.filter((word) => !word.startsWith('-') && filesUnder(word, files).length > 0);
  const forgives = (flag: string): boolean => FORGIVES.test(flag) || (itemised && flag === '-u');
  return [
    ...gained
      .filter((flag) => forgives(flag) || (!itemised && (SELECTS.test(flag) || leavesOut(flag))))
      .map((flag) => `it gained ${flag}`),
    ...lost.filter((flag) => TIGHTENS.test(flag) || isEased(flag, now)).map((flag) => `it lost ${flag}`),
    ...(itemised ? [] : reachLosses(paths(old), paths(now), files)),
  ];
}

function isEased(flag: string, present: Words): boolean {
  const [, name, limit] = FLOOR.exec(flag) ?? CEILING.exec(flag) ?? [];
  if (name === undefined) return false;
  const now = Number(present.find((word) => word.startsWith(`${name}=`))?.slice(name.length + 1) ?? Number.NaN);
  return !(FLOOR.test(flag) ? now >= Number(limit) : now >= 0 && now <= Number(limit));
}

/** What a command runs, by a name that stays the same however it is launched. */
function toolOf({ words }: CheckCommand): string {
  if (runnerCallOf(words)) return TESTS;
  const [program = '', next = ''] = words.filter((word) => !LAUNCHER.test(word)).map((word) => posix.basename(word));
  return `\`${HAS_SUBCOMMANDS.test(program) ? `${program} ${next}`.trim() : program}\``;
}

/** The files that a tool given this path or pattern would take in. `files` are paths from where the tool runs. */
function filesUnder(pattern: string, files: readonly string[]): string[] {
  const glob = pattern.replace(/^(<rootDir>|\.)?\//, '').replace(/\/?\.\.\.$|\/$/, '');
  if (glob === '' || glob === '.') return [...files];
  const matches = picomatch([glob, `${glob}/**`], { dot: true, nonegate: true });
  return files.filter((file) => matches(file));
}

/** Patterns for leaving files out also match at any depth, and some tools read them as regular expressions. */
export function leavesOutAny(pattern: string, files: readonly string[]): boolean {
  const plain = pattern.replace(/^[!^]+|\$$|\\/g, '');
  return (
    plain !== '' && [plain, `**/${plain.replace(/^\.?\//, '')}`].some((glob) => filesUnder(glob, files).length > 0)
  );
}

/** A clause on the files that the earlier paths took in and the present ones do not. No path stands for every file. */
export function reachLosses(before: readonly string[], after: readonly string[], files: readonly string[]): string[] {
  const reach = (paths: readonly string[]): string[] =>
    (paths.length === 0 ? ['.'] : paths).flatMap((path) => filesUnder(path, files));
  const dropped = surplus(unique(reach(before)), reach(after), String);
  return dropped.length === 0 ? [] : [`it no longer covers ${listSome(dropped, 3)}`];
}

/** Those of these paths that lie in a folder, from there. */
export function seenFrom(folder: string, paths: readonly string[]): string[] {
  return paths.map((path) => posix.relative(folder, path)).filter((path) => !path.startsWith('../'));
}
