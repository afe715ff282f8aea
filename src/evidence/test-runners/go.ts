import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { without } from '../../project/shell/arguments.ts';
import { GoEvents, type GoPackage } from './go-events.ts';
import { relay } from './observing/relay.ts';
import { coveragePath, type ObserverSettings, openReport, type Reporter } from './observing/report.ts';
import { traceGo, watchedPackages, writeKeeper } from './tracing/go.ts';

const TEST_FUNCTION = /^func\s+((?:Test|Example|Fuzz)[\p{L}\p{N}_]*)\s*\(/gmu;

/** `go [-C folder] test [-C folder] rest`. Go wants -C before any other flag. */
function split(args: string[]): { head: string[]; rest: string[]; folder: string } {
  const length = args[0] === '-C' || args[1] === '-C' ? 3 : 1;
  const head = args.slice(0, length);
  return { head, rest: args.slice(length), folder: resolve((length === 3 && head[head.indexOf('-C') + 1]) || '.') };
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

  const folders = foldersOf([...events.packages.keys()], folder);
  const named = rest.find((arg) => arg.endsWith('.go'));
  if (named) folders.set('command-line-arguments', dirname(resolve(folder, named)));
  for (const [name, tested] of events.packages) reportPackage(tested, folders.get(name), events.buildOutput, report);

  if (settings.watch && added.some((flag) => flag.startsWith('-exec='))) {
    const watched = watchedPackages(settings, folder);
    const importPaths = new Map([...foldersOf(watched, folder)].map(([name, own]) => [own, name]));
    // The project's own flags may count each package only under its own tests.
    const isEverywhere = [...added, ...rest].some(
      (flag) => flag === `-coverpkg=${watched.join()}` || /^--?coverpkg=.*\.\.\./.test(flag),
    );
    const tests = new Map(
      [...folders].map(([name, own]) => {
        const ran = (file: string): string[] =>
          testsIn(file).filter((test) => events.packages.get(name)?.tests.has(test));
        return [own, new Map(testFilesIn(own).map((file) => [file, ran(file)]))];
      }),
    );
    traceGo(settings, settings.watch, {
      tests,
      importPaths,
      isEverywhere,
      hasStrangers: importPaths.size < watched.length,
    });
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

function foldersOf(packages: string[], cwd: string): Map<string, string> {
  const args = ['list', '-e', '-find', '-f', '{{.ImportPath}}\t{{.Dir}}', ...packages];
  const listed = spawnSync('go', args, { cwd, encoding: 'utf8' }).stdout;
  return new Map([...listed.matchAll(/^(.+)\t(.+)$/gm)].map(([, name = '', folder = '']) => [name, folder]));
}

function testsIn(file: string): string[] {
  return [...readFileSync(file, 'utf8').matchAll(TEST_FUNCTION)].map(([, name = '']) => name);
}

function testFilesIn(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => name.endsWith('_test.go'));
  return names.sort().map((name) => join(folder, name));
}

function reportPackage(tested: GoPackage, folder: string | undefined, buildOutput: string, report: Reporter): void {
  const files = folder ? testFilesIn(folder) : [];
  if (tested.didNotBuild) {
    const message = buildMessage(tested.name, buildOutput);
    if (folder === undefined) report({ type: 'incomplete', reason: `Go did not find ${tested.name}: ${message}` });
    else for (const file of files.length > 0 ? files : [folder]) report({ type: 'unloaded', file, message });
    return;
  }

  const fileOf = new Map(files.flatMap((file) => testsIn(file).map((name) => [name, file] as const)));
  for (const { titles, status, output } of tested.tests.values()) {
    const file = fileOf.get(titles[0] ?? '') ?? tested.name;
    // A test with no result is the one that was running when the process died.
    report({ type: 'test', file, titles, status: status ?? 'failed', message: output });
  }

  const tests = [...tested.tests.values()];
  if (tests.some(({ status }) => status === undefined) || (tested.failed && !tested.reachedEnd)) {
    report({ type: 'incomplete', reason: `The tests of ${tested.name} exited or panicked before their end.` });
  }
  if (tested.failed && !tests.some(({ status }) => status === 'failed' || status === undefined)) {
    const file = fileOf.get('TestMain') ?? files[0] ?? tested.name;
    report({ type: 'test', file, titles: ['TestMain'], status: 'failed', message: tested.output });
  }
}

/** The compiler's lines for this package; or all of them, where the fault is in a package that it imports. */
function buildMessage(name: string, buildOutput: string): string {
  const sections = buildOutput.split(/^(?=# )/m);
  const own = sections.filter((section) => section.split(/\s/)[1]?.replace(/_test$/, '') === name);
  return (own.length > 0 ? own : sections).join('').replace(/^# .*\n/gm, '');
}
