// Go counts for a whole test binary, which is one package. Where that ran the change, its tests run once more, alone.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { quote } from 'shell-quote';
import { namesIn } from '../../../project/paths.ts';
import { groupBy, unique } from '../../../support/collections.ts';
import { textIfAny } from '../../../support/read-text.ts';
import type { Watch } from '../../coverage/reach.ts';
import { coveragePath, type ObserverSettings } from '../observing/report.ts';
import { LOADING, openTrace } from './traces.ts';

const BLOCK = /^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ [1-9]\d*$/gm;
const STARTS_PROCESSES = /"os\/exec"|StartProcess|testscript"/;
/** For all the tests that are run alone. Past it, only what their package ran is known. */
const BUDGET_MS = 10_000;

/** What is known of one start of `go test`. */
interface GoRun {
  /** By a package's folder, its test files and the tests of those that ran. */
  tests: Map<string, Map<string, string[]>>;
  /** Of the watched packages, by their folders. */
  importPaths: Map<string, string>;
  /** Whether a package was counted under the tests of others too. */
  isEverywhere: boolean;
  /** Whether a watched package is of another module, where Go counts nothing. */
  hasStrangers: boolean;
}

/** The packages to count in, for -coverpkg. */
export function watchedPackages({ root, watch }: ObserverSettings, from: string): string[] {
  const files = (watch?.points ?? []).filter(({ path }) => path.endsWith('.go'));
  return unique(
    files.map(({ path }) =>
      `./${relative(from, dirname(join(root, path)))}`.replace(/^\.\/(\.\.|$)/, (_, up) => up || '.'),
    ),
  );
}

/** For -exec. It keeps each package's binary, arguments and profile, which Go would merge and remove. */
export function writeKeeper(settings: ObserverSettings): string {
  const folder = `${coveragePath(settings)}.packages`;
  mkdirSync(folder);
  const script = `#!/bin/sh
kept=${quote([folder])}/$$
mkdir "$kept" && pwd -P >"$kept/folder" && printf '%s\\0' "$@" >"$kept/arguments"
ln "$1" "$kept/binary" 2>/dev/null || cp "$1" "$kept/binary"
for argument; do
  case $argument in -test.coverprofile=*) ln -s "$kept/profile" "\${argument#*=}" ;; esac
done
exec "$@"
`;
  writeFileSync(`${folder}.sh`, script, { mode: 0o700 });
  return `${folder}.sh`;
}

export function traceGo(settings: ObserverSettings, watch: Watch, counted: GoRun): void {
  const write = openTrace(settings);
  const deadline = Date.now() + BUDGET_MS;
  const absolute = (path: string): string => join(settings.root, path);
  const pointsIn = (profile: string): number[] => {
    const blocks = groupBy([...readFileSync(profile, 'utf8').matchAll(BLOCK)], ([, name]) => name);
    return watch.points.flatMap(({ path, line, column }, index) => {
      const name = `${counted.importPaths.get(dirname(absolute(path)))}/${path.split('/').at(-1)}`;
      const holds = (block: RegExpMatchArray): boolean => {
        const [, , first = 0, from = 0, last = 0, to = 0] = block.map(Number);
        return (
          (first < line || (first === line && from <= column + 1)) && (line < last || (line === last && column < to))
        );
      };
      return (blocks.get(name) ?? blocks.get(absolute(path)))?.some(holds) ? [index] : [];
    });
  };
  // Go counts nothing outside functions.
  const declared = watch.points.flatMap(({ path, inFunction }, index) =>
    path.endsWith('.go') && !inFunction ? [index] : [],
  );
  write({ ...LOADING, ran: declared });

  const all = `${coveragePath(settings)}.packages`;
  const turns = namesIn(all).flatMap((name) => {
    const kept = join(all, name);
    const folder = textIfAny(join(kept, 'folder')).trimEnd();
    const files = counted.tests.get(folder);
    if (files === undefined || !existsSync(join(kept, 'profile'))) return [];
    const isCounted = counted.isEverywhere || [...counted.importPaths.keys()].every((own) => own === folder);
    const startsProcesses = [...files.keys()].some((file) => STARTS_PROCESSES.test(textIfAny(file)));
    const isPartial = !isCounted || counted.hasStrangers || startsProcesses;
    const alone = (test: string): number[] | undefined => {
      const profile = runAlone(kept, folder, test, deadline - Date.now());
      return profile === undefined ? undefined : pointsIn(profile);
    };
    const whole = pointsIn(join(kept, 'profile'));
    const onLoading = (whole.length > 0 && alone('')) || [];
    write({ ...LOADING, ran: onLoading });
    const called = (ran: number[]): number[] => ran.filter((index) => !onLoading.includes(index));
    const trace = (file: string, test: string): void => {
      const own = called(whole).length > 0 ? alone(test) : [];
      write({ file, titles: [test], ran: called(own ?? whole), isPartial, isPooled: own === undefined });
    };
    return [...files].flatMap(([file, tests]) => tests.map((test) => ({ file, test, trace })));
  });
  const isWritten = ({ file, test }: { file: string; test: string }): number =>
    Number(watch.written[relative(settings.root, file)]?.includes(test) ?? false);
  for (const { file, test, trace } of turns.toSorted((a, b) => isWritten(b) - isWritten(a))) trace(file, test);
}

/** The profile of one test, or of none. Undefined where it did not pass by itself in the time that is left. */
function runAlone(kept: string, cwd: string, test: string, timeout: number): string | undefined {
  if (timeout <= 0) return undefined;
  const own = textIfAny(join(kept, 'arguments')).split('\0').slice(1, -1);
  const profile = join(kept, 'alone');
  const rest = own.filter((arg) => !/^-test\.(run|coverprofile|gocoverdir|testlogfile|count|v)=/.test(arg));
  const args = [`-test.run=^${test}$`, `-test.coverprofile=${profile}`, ...rest];
  const { status } = spawnSync(join(kept, 'binary'), args, {
    cwd,
    env: { ...process.env, PWD: cwd },
    stdio: 'ignore',
    timeout,
  });
  return status === 0 ? profile : undefined;
}
