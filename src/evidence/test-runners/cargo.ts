import { resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { operandsOf, without } from '../../project/shell/arguments.ts';
import { textIfAny } from '../../support/read-text.ts';
import { CargoOutput, type Target } from './cargo-output.ts';
import { CargoBuild, fileOf, workspaceOf } from './cargo-project.ts';
import { relay } from './observing/relay.ts';
import { type ObserverSettings, openReport, type Reporter } from './observing/report.ts';

const DOC_TEST = /^(.+?) - (.*?) ?\(line (\d+)\)$/;

export function isCargoTest(args: string[]): boolean {
  const command = operandsOf(args, /^(--color|--config|-Z)$/).find((arg) => !arg.startsWith('+'));
  return command === 'test' && !args.some((arg) => /^(--no-run|--list|--help|-h|--(message-)?format.*)$/.test(arg));
}

export async function observeCargo(args: string[], settings: ObserverSettings): Promise<number> {
  const report = openReport(settings, 'cargo test');
  const build = new CargoBuild();
  const output = new CargoOutput();
  const read = (line: string): void => {
    const plain = stripVTControlCharacters(line);
    if (!build.takes(plain)) output.read(plain);
    process.stdout.write(`${line}\n`);
  };
  // A quiet run prints dots in place of names. The project's config may ask for one too.
  process.env.CARGO_TERM_QUIET = 'false';
  const spoken = without(args, /^(-q|--quiet|--(no-)?fail-fast)$/);
  spoken.splice(spoken.indexOf('test') + 1, 0, '--no-fail-fast');
  // Cargo names a target on one stream and its tests on the other. One pipe keeps them in order.
  const code = await relay(['sh', '-c', 'exec cargo "$@" 2>&1', 'sh', ...spoken], read, read);

  const { workspace_root: root } = workspaceOf(args);
  build.reportErrors(root, report);
  for (const target of output.targets) reportTarget(target, root, report);
  if (code === 0 || output.targets.length > 0) report({ type: 'end' });
  return code;
}

function reportTarget({ label, binary, batches, isCutShort, hasFailed }: Target, root: string, report: Reporter): void {
  const sources = binary === undefined ? [] : sourcesOf(binary, root);
  const [first = label] = sources;
  // Doc-tests are told apart by their line, which moves. Their order stays.
  const lineOf = (name: string): number => Number(DOC_TEST.exec(name)?.[3] ?? 0);
  const tests = batches.flatMap((batch) => [...batch]).sort(([a], [b]) => lineOf(a) - lineOf(b));
  for (const [name, { status = 'failed', message }] of tests) {
    const [, docFile, item] = DOC_TEST.exec(name) ?? [];
    const titles = docFile ? [`${item || 'crate'} (doc)`] : name.split('::');
    const file = docFile ? resolve(root, docFile) : fileOf(titles, first, (path) => sources.includes(path));
    report({ type: 'test', file, titles, status, message });
  }
  if (hasFailed && !tests.some(([, { status = 'failed' }]) => status === 'failed'))
    report({ type: 'fault', file: first, message: 'Cargo says that it failed. It named no test that did.' });
  if (isCutShort) report({ type: 'incomplete', reason: `The tests of ${first} did not all report a result.` });
}

/** The files that a test binary was built from, its root first, as the compiler lists them beside it. */
function sourcesOf(binary: string, root: string): string[] {
  const rule = /: (.*)/.exec(textIfAny(`${binary}.d`))?.[1] ?? '';
  return (rule.match(/(\\ |\S)+/g) ?? []).map((path) => resolve(root, path.replaceAll('\\ ', ' ')));
}
