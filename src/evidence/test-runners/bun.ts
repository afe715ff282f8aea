import { existsSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { operandsOf, valuesOf, without } from '../../project/shell/arguments.ts';
import { textIfAny } from '../../support/read-text.ts';
import { casesIn, parseReport, resultOf } from './junit.ts';
import { relayAndRead } from './observing/relay.ts';
import {
  LONGEST_MESSAGE,
  type ObserverSettings,
  openReport,
  type ReportedTest,
  type Reporter,
} from './observing/report.ts';

const TAKES_A_VALUE =
  /^(-[rt]|--(preload|timeout|rerun-each|retry|seed|test-name-pattern|coverage-(dir|reporter)|env-file|max-concurrency|conditions|path-ignore-patterns|shard))$/;
const FILE_HEADING = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/;
const RESULT = /^(\(\w+\)|[✓✗»✎]) (.*?)(?: \[[\d.]+m?s\])?$/;
const QUOTED_SOURCE = /^\s*(\d+ \|.*|\^)$/;
const UNHANDLED = '(unhandled error)';
const HOOK = /^(\(unnamed\)|(before|after)All)$/;

export function isBunTest([command, ...args]: string[]): boolean {
  return command === 'test' && !args.some((arg) => /^(--watch|--help|-h)$/.test(arg));
}

/** Bun writes JUnit XML beside its usual output. Before 1.5, only that output says why a test or a file failed. */
export async function observeBun([, ...own]: string[], settings: ObserverSettings): Promise<number> {
  const report = openReport(settings, 'bun test');
  const kept = without(without(own, /^--bail$/, /^\d+$/), /^--reporter(-outfile)?$/, /./);
  // Filters widen each other, so ours can be added only where there are none.
  const files = operandsOf(kept, TAKES_A_VALUE).length > 0 ? null : settings.files;
  const filters = (files ?? []).map((file) => relative('.', file)).filter((path) => !path.startsWith('..'));
  if (files) report({ type: 'narrowed' });
  if (files && filters.length === 0) {
    report({ type: 'end' });
    return 0;
  }

  const xml = resolve(ownReport(own) ?? join(settings.folder, `bun-${process.pid}.xml`));
  const writtenAt = (): number | undefined => statSync(xml, { throwIfNoEntry: false })?.mtimeMs;
  const earlier = writtenAt();
  const dots = valuesOf(own, '--reporter').at(-1) === 'dots' ? ['--dots'] : [];
  const output = new BunOutput();
  const command = ['bun', 'test', '--reporter=junit', `--reporter-outfile=${xml}`, ...dots, ...kept, ...filters];
  const code = await relayAndRead(command, (line) => output.read(line));

  const hasReport = writtenAt() !== earlier;
  reportRun(hasReport ? testsIn(xml) : [], output, report);
  if (hasReport || output.foundNothing || output.unhandled.size > 0) report({ type: 'end' });
  return files && output.foundNothing ? 0 : code;
}

function ownReport(args: string[]): string | undefined {
  const config = textIfAny('bunfig.toml');
  return (
    valuesOf(args, '--reporter-outfile').at(-1) ?? /^\s*(?:reporter\.)?junit\s*=\s*["'](.+?)["']/m.exec(config)?.[1]
  );
}

function testsIn(xml: string): ReportedTest[] {
  return casesIn(parseReport(xml)).map(({ test }) => {
    const { name = '', classname = '', file = '' } = test.attributes;
    // The innermost suite comes first, and older versions escape the separator twice.
    const suites = classname.split(/ (?:>|&gt;) /).filter(Boolean);
    return { file: resolve(file), titles: [...suites.toReversed(), name], ...resultOf(test) };
  });
}

function reportRun(tests: ReportedTest[], output: BunOutput, report: Reporter): void {
  const unhandled = new Map(output.unhandled);
  const loaded = new Set<string>();
  for (const test of tests) {
    const { file, titles, status, message } = test;
    if (titles[0] === UNHANDLED) {
      unhandled.set(file, message ?? '');
      continue;
    }
    loaded.add(file);
    const type = status === 'failed' && HOOK.test(titles.at(-1) ?? '') ? 'fault' : 'test';
    report({ type, ...test, message: message || output.failures.get(`${file}\n${titles.join(' > ')}`) });
    if (type === 'fault')
      report({ type: 'incomplete', reason: `A hook failed in ${basename(file)}, and Bun lists no test behind it.` });
  }
  for (const [file, message] of unhandled) {
    if (loaded.has(file)) report({ type: 'fault', file, titles: [UNHANDLED], message });
    else report({ type: 'unloaded', file, message });
  }
}

/** Bun prints an error, and then the result that it belongs to. */
class BunOutput {
  readonly failures = new Map<string, string>();
  readonly unhandled = new Map<string, string>();
  foundNothing = false;
  private file = '';
  private text = '';
  private isUnhandled = false;

  read(line: string): void {
    const heading = FILE_HEADING.exec(line)?.[1];
    const [, result, name] = RESULT.exec(line) ?? [];
    const isRule = /^-{20,}$/.test(line);
    this.foundNothing ||= /^(error: )?(No tests found|0 test files|The following filters did not match)/.test(line);
    if (heading !== undefined && existsSync(heading)) {
      this.file = resolve(heading);
    } else if (line.startsWith('# Unhandled error')) {
      this.isUnhandled = true;
    } else if (isRule && this.isUnhandled && this.text !== '') {
      this.unhandled.set(this.file, this.text);
      this.isUnhandled = false;
    } else if (result === '(fail)' || result === '✗') {
      this.failures.set(`${this.file}\n${name}`, this.text);
    } else if (result === undefined) {
      if (!isRule && !QUOTED_SOURCE.test(line) && this.text.length < LONGEST_MESSAGE) this.text += `${line}\n`;
      return;
    }
    this.text = '';
  }
}
