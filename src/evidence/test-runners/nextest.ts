import { existsSync } from 'node:fs';
import { without } from '../../project/shell/arguments.ts';
import type { TestStatus } from '../../protocol/evidence.ts';
import { withoutThread } from './cargo-output.ts';
import { CargoBuild, fileOf, type Workspace, workspaceOf } from './cargo-project.ts';
import { relayAndRead } from './observing/relay.ts';
import { LONGEST_MESSAGE, type ObserverSettings, openReport } from './observing/report.ts';

// As in `  TRY 2 FAIL [   0.150s] (5/5) shop::api cart::tests::red`.
const STATUS = /^ *(?:TRY \d+ )?([A-Z][A-Z\d +/-]*?) \[[ >\d.:s-]*\] (?:\([^)]*\) )?(\S+) (\S.*)$/;
const NOT_A_RESULT = /^(SLOW|START|RETRY|DELAY|TERMINATING|TRMNTG|SETUP)/;
const PASSED = /^(PASS|LEAK|TIMEOUT-PASS|TMPASS)$/;
const SUMMARY = /^ *Summary \[.*\] (\d+)(\/\d+)? tests? run: (\d+) passed/;
const PANIC = /^\s*thread '.*panicked at/;
const FAIL_FAST = /^--(fail-fast|ff|no-fail-fast|nff|max-fail)$/;

interface Result {
  binary: string;
  name: string;
  status: TestStatus;
  message: string;
}

export function isNextestRun(args: string[]): boolean {
  const [tool, ...rest] = args.filter((arg) => !/^[+-]/.test(arg));
  const runsNone = args.some((arg) => /^(--no-run|--help|-h|--message-format.*)$/.test(arg));
  return tool === 'nextest' && rest.some(isRun) && !runsNone;
}

function isRun(arg: string): boolean {
  return arg === 'run' || arg === 'r';
}

/**
 * Reads nextest's status lines, and holds them to its summary. Its JUnit report leaves out ignored tests and goes
 * where the project says, and its JSON is experimental.
 */
export async function observeNextest(args: string[], settings: ObserverSettings): Promise<number> {
  const report = openReport(settings, 'cargo nextest');
  const kept = without(without(args, FAIL_FAST, /^(\d+|all)(:\w+)?$/), /^--status-level$/, /./);
  const whole = kept.toSpliced(kept.findIndex(isRun) + 1, 0, '--no-fail-fast', '--status-level=skip');
  const output = new NextestOutput();
  const code = await relayAndRead(['cargo', ...whole], (line) => output.read(line));

  const workspace = workspaceOf(args);
  output.build.reportErrors(workspace.workspace_root, report);
  const roots = rootsOfBinaries(workspace);
  for (const { binary, name, status, message } of output.results.values()) {
    const titles = name.split('::');
    const file = fileOf(titles, roots.get(binary) ?? binary, existsSync);
    report({ type: 'test', file, titles, status, message, variant: binary });
  }
  if (output.addsUp) report({ type: 'end' });
  return code;
}

/** The first source file of each test binary, by nextest's name for the binary. */
function rootsOfBinaries({ packages }: Workspace): Map<string, string> {
  const roots = new Map<string, string>();
  for (const { name: crate, targets } of packages) {
    for (const { name, kind: kinds, src_path: root } of targets) {
      const [kind = ''] = kinds;
      if (/lib|proc-macro/.test(kind)) roots.set(crate, root);
      else roots.set(kind === 'test' ? `${crate}::${name}` : `${crate}::${kind}/${name}`, root);
    }
  }
  return roots;
}

class NextestOutput {
  readonly build = new CargoBuild();
  /** A test that is tried again counts by its last attempt. */
  readonly results = new Map<string, Result>();
  addsUp = false;
  private hasEnded = false;
  private last?: Result;

  read(line: string): void {
    if (this.hasEnded) return;
    const [, word = '', binary, name = ''] = STATUS.exec(line) ?? [];
    const [summary, run, planned, passed] = SUMMARY.exec(line) ?? [];
    if (summary) {
      const amount = (wanted: TestStatus): number =>
        [...this.results.values()].filter(({ status }) => status === wanted).length;
      this.addsUp =
        !planned && amount('passed') === Number(passed) && amount('failed') === Number(run) - Number(passed);
      this.hasEnded = true;
    } else if (binary !== undefined && !NOT_A_RESULT.test(word)) {
      const status = word === 'SKIP' ? 'skipped' : PASSED.test(word) ? 'passed' : 'failed';
      this.last = { binary, name, status, message: '' };
      this.results.set(`${binary} ${name}`, this.last);
    } else if (this.last === undefined) {
      this.build.takes(line);
    } else if (PANIC.test(line) || (this.last.message && this.last.message.length < LONGEST_MESSAGE)) {
      this.last.message += `${withoutThread(line.trim())}\n`;
    }
  }
}
