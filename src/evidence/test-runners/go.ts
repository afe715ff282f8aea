import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { namesIn } from '../../project/paths.ts';
import { joined, valuesOf, without } from '../../project/shell/arguments.ts';
import { GoEvents, type GoPackage } from './go-events.ts';
import { relay } from './observing/relay.ts';
import { coveragePath, type ObserverSettings, openReport, type Reporter } from './observing/report.ts';
import { traceGo, watchedPackages, writeKeeper } from './tracing/go.ts';

const TEST_FUNCTION = /^func\s+((?:Test|Example|Fuzz)[\p{L}\p{N}_]*)\s*\(/gmu;

interface Listed {
  folder: string;
  /** Its test files. Those that this build leaves out, by a tag or a system's name, come last. */
  files: string[];
}

/** `go [-C folder] test [-C folder] rest`. Go wants -C before any other flag. */
function split(args: string[]): { head: string[]; rest: string[]; folder: string } {
  const words = [...joined(args.slice(0, 3), /^-C$/), ...args.slice(3)];
  const moved = words.slice(0, 2).find((word) => word.startsWith('-C='));
  return { head: words.splice(0, moved ? 2 : 1), rest: words, folder: resolve(moved?.slice(3) ?? '.') };
}

function hasFlag(args: string[], name: string): boolean {
  const flag = new RegExp(`^--?(test\\.)?(${name})(=|$)`);
  return [...args, ...(process.env.GOFLAGS ?? '').split(' ')].some((arg) => flag.test(arg));
}

export function isGoTest(args: string[]): boolean {
  const { head, rest } = split(args);
  return head.includes('test') && !hasFlag(rest, 'c|n|list|h|help');
}

export async function observeGo(args: string[], settings: ObserverSettings): Promise<number> {
  const { head, rest, folder } = split(args);
  const report = openReport(settings, 'go test');
  const added = [...narrowingFlags(rest, settings, report), ...coverageFlags(rest, folder, settings, report)];
  // With a count, Go neither replays a result from its cache nor stores one.
  if (!hasFlag(rest, 'count')) added.push('-count=1');

  const wantsJson = hasFlag(rest, 'json');
  const events = new GoEvents(hasFlag(rest, 'v|bench'));
  const code = await relay(
    ['go', ...head, '-json', ...added, ...withoutFailFast(rest)],
    (line) => {
      const plain = events.read(line);
      process.stdout.write(wantsJson ? `${line}\n` : plain);
    },
    (line) => process.stderr.write(events.readBuildOutput(`${line}\n`)),
  );

  const listed = list([...events.packages.keys()], folder, rest);
  const named = rest.find((arg) => arg.endsWith('.go'));
  if (named) listed.set('command-line-arguments', testFilesIn(dirname(resolve(folder, named))));
  for (const [name, tested] of events.packages) {
    if (tested.didNotBuild) reportUnbuilt(name, listed.get(name), events.buildOutput, report);
    else reportTests(name, tested, listed.get(name)?.files ?? [], report);
  }

  if (settings.watch && added.some((flag) => flag.startsWith('-exec='))) {
    const watched = watchedPackages(settings, folder);
    const importPaths = new Map([...list(watched, folder, rest)].map(([name, own]) => [own.folder, name]));
    // The project's own flags may count each package only under its own tests.
    const isEverywhere = [...added, ...rest].some(
      (flag) => flag === `-coverpkg=${watched.join()}` || /^--?coverpkg=.*\.\.\./.test(flag),
    );
    const ran = (name: string, file: string): string[] =>
      testsIn(file).filter((test) => events.packages.get(name)?.tests.has(test));
    const tests = new Map(
      [...listed].map(([name, own]) => [own.folder, new Map(own.files.map((file) => [file, ran(name, file)]))]),
    );
    const hasStrangers = importPaths.size < watched.length;
    traceGo(settings, settings.watch, { tests, importPaths, isEverywhere, hasStrangers });
  }

  if (code === 0 || events.packages.size > 0) report({ type: 'end' });
  return code;
}

/** The flag may also be in GOFLAGS, which the command line overrides. */
function withoutFailFast(args: string[]): string[] {
  return hasFlag(args, 'failfast') ? ['-failfast=false', ...without(args, /^--?(test\.)?failfast$/)] : args;
}

function narrowingFlags(args: string[], { files }: ObserverSettings, report: Reporter): string[] {
  if (!files || hasFlag(args, 'run')) return [];
  report({ type: 'narrowed' });
  const names = files.filter((file) => file.endsWith('_test.go') && existsSync(file)).flatMap(testsIn);
  return [`-run=^(${names.join('|')})$`];
}

function coverageFlags(args: string[], folder: string, settings: ObserverSettings, report: Reporter): string[] {
  if (hasFlag(args, 'fuzz|bench|outputdir')) return [];
  const own = /(?:^|\n)--?coverprofile[=\n](.+)/.exec(args.join('\n'))?.[1];
  if (settings.coverage && own !== undefined) report({ type: 'coverage', file: resolve(folder, own), base: folder });
  const watched = watchedPackages(settings, folder);
  if (watched.length === 0 || hasFlag(args, 'exec') || process.env.GOOS) return [];
  return [
    `-exec='${writeKeeper(settings)}'`,
    ...(hasFlag(args, 'coverprofile') ? [] : [`-coverprofile=${coveragePath(settings)}`]),
    ...(hasFlag(args, 'cover|coverpkg|covermode|coverprofile') ? [] : [`-coverpkg=${watched.join()}`]),
  ];
}

/** By their import paths. */
function list(packages: string[], cwd: string, args: string[]): Map<string, Listed> {
  const tags = valuesOf(args, '-tags', '--tags').map((value) => `-tags=${value}`);
  const format = '{{.ImportPath}}\t{{.Dir}}\t{{join .IgnoredGoFiles "/"}}';
  const { stdout } = spawnSync('go', ['list', '-e', '-find', ...tags, '-f', format, ...packages], {
    cwd,
    encoding: 'utf8',
  });
  const rows = [...stdout.matchAll(/^(.+)\t(.+)\t(.*)$/gm)];
  return new Map(
    rows.map(([, name = '', folder = '', ignored = '']) => [name, testFilesIn(folder, ignored.split('/'))]),
  );
}

function testsIn(file: string): string[] {
  return [...readFileSync(file, 'utf8').matchAll(TEST_FUNCTION)].map(([, name = '']) => name);
}

function testFilesIn(folder: string, ignored: string[] = []): Listed {
  const names = namesIn(folder).filter((name) => name.endsWith('_test.go'));
  const inOrder = names.toSorted((a, b) => Number(ignored.includes(a)) - Number(ignored.includes(b)));
  return { folder, files: inOrder.map((name) => join(folder, name)) };
}

function reportTests(name: string, tested: GoPackage, files: string[], report: Reporter): void {
  const fileOf = new Map(files.toReversed().flatMap((file) => testsIn(file).map((test) => [test, file] as const)));
  const tests = [...tested.tests.values()];
  // When the process dies and no test has owned up to a panic, those that were running are to blame.
  const hasPanicked = tests.some(({ status, output }) => status === 'failed' && /^panic: /m.test(output));
  const listed = tests.filter(({ status, isPaused }) => status !== undefined || !(isPaused || hasPanicked));
  for (const { titles, status = 'failed', output } of listed)
    report({ type: 'test', file: fileOf.get(titles[0] ?? '') ?? name, titles, status, message: output });

  if (tests.some(({ status }) => status === undefined) || (tested.failed && !tested.reachedEnd))
    report({ type: 'incomplete', reason: `The tests of ${name} exited or panicked before their end.` });
  if (tested.failed && !listed.some(({ status = 'failed' }) => status === 'failed')) {
    const file = fileOf.get('TestMain') ?? files[0] ?? name;
    report({ type: 'fault', file, titles: ['TestMain'], message: tested.output });
  }
}

function reportUnbuilt(name: string, listed: Listed | undefined, buildOutput: string, report: Reporter): void {
  // The compiler's or vet's lines for this package; or all of them, where the fault is in a package that it imports.
  const sections = buildOutput.split(/^(?=# [^[])/m);
  const own = sections.filter((section) => section.split(/\s/)[1]?.replace(/_test$/, '') === name);
  const message = (own.length > 0 ? own : sections).join('').replace(/^# .*\n/gm, '');
  if (listed === undefined) return report({ type: 'incomplete', reason: `Go did not find ${name}: ${message}` });
  for (const file of listed.files.length > 0 ? listed.files : [listed.folder])
    report({ type: 'unloaded', file, message });
}
