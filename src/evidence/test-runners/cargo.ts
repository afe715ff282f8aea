import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { without } from '../../project/shell/arguments.ts';
import { upwards } from '../../support/folders.ts';
import { CargoOutput, type Target } from './cargo-output.ts';
import { relay } from './observing/relay.ts';
import { type ObserverSettings, openReport, type Reporter } from './observing/report.ts';

const DOC_TEST = /^(.+?) - (.*?) ?\(line (\d+)\)$/;

export function isCargoTest(args: string[]): boolean {
  const command = args.find((arg) => !/^[+-]/.test(arg));
  return command === 'test' && !args.some((arg) => /^(--no-run|--list|--help|-h|--(message-)?format.*)$/.test(arg));
}

export async function observeCargo(args: string[], settings: ObserverSettings): Promise<number> {
  const report = openReport(settings, 'cargo test');
  const output = new CargoOutput();
  const read = (line: string): void => {
    output.read(line);
    process.stdout.write(`${line}\n`);
  };
  // A quiet run prints dots in place of names.
  const spoken = without(args, /^(-q|--quiet|--(no-)?fail-fast)$/);
  spoken.splice(spoken.indexOf('test') + 1, 0, '--no-fail-fast');
  // Cargo names a target on one stream and its tests on the other. One pipe keeps them in order.
  const code = await relay(['sh', '-c', 'exec cargo "$@" 2>&1', 'sh', ...spoken], read, read);

  for (const [file, message] of output.compileErrors) report({ type: 'unloaded', file: inWorkspace(file), message });
  for (const target of output.targets) reportTarget(target, report);

  if (code === 0 || output.targets.length > 0) report({ type: 'end' });
  return code;
}

function reportTarget({ label, binary, tests, isWhole }: Target, report: Reporter): void {
  const sources = binary === undefined ? [] : sourcesOf(binary);
  const isSource = (file: string): boolean => sources.includes(file);
  // Doc-tests are told apart by their line, which moves. Their order stays.
  const lineOf = (name: string): number => Number(DOC_TEST.exec(name)?.[3] ?? 0);
  for (const [name, { status, message }] of [...tests].sort(([a], [b]) => lineOf(a) - lineOf(b))) {
    const [, docFile, item] = DOC_TEST.exec(name) ?? [];
    const titles = docFile === undefined ? name.split('::') : [`${item || 'crate'} (doc)`];
    const file =
      docFile === undefined ? (fileOf(titles.slice(0, -1), sources[0], isSource) ?? label) : inWorkspace(docFile);
    report({ type: 'test', file, titles, status: status ?? 'failed', message });
  }
  if (!isWhole) report({ type: 'incomplete', reason: `The tests of ${label} did not all report a result.` });
}

/** Cargo's paths are from the workspace's root, which is this folder or one above it. */
export function inWorkspace(path: string): string {
  const places = upwards(process.cwd()).map((folder) => resolve(folder, path));
  return places.find((place) => existsSync(place)) ?? path;
}

/** The files that a test binary was built from, its root first, as the compiler lists them beside it. */
function sourcesOf(binary: string): string[] {
  const list = `${inWorkspace(binary)}.d`;
  const rule = existsSync(list) ? (/: (.*)/.exec(readFileSync(list, 'utf8'))?.[1] ?? '') : '';
  return (rule.match(/(\\ |\S)+/g) ?? []).map((path) => inWorkspace(path.replaceAll('\\ ', ' ')));
}

/** The file of the innermost of these modules that has one of its own. */
export function fileOf(
  modules: string[],
  root: string | undefined,
  isSource: (file: string) => boolean,
): string | undefined {
  if (root === undefined) return undefined;
  for (let depth = modules.length; depth > 0; depth -= 1) {
    const path = join(dirname(root), ...modules.slice(0, depth));
    const file = [`${path}.rs`, join(path, 'mod.rs')].find(isSource);
    if (file !== undefined) return file;
  }
  return root;
}
