import { stripVTControlCharacters } from 'node:util';
import type { TestStatus } from '../../protocol/evidence.ts';
import { LONGEST_MESSAGE } from './observing/report.ts';

interface CargoTest {
  status?: TestStatus;
  message: string;
}

/** One test binary, or one crate's doc-tests. */
export interface Target {
  label: string;
  /** Absent for doc-tests. */
  binary?: string;
  tests: Map<string, CargoTest>;
  /** Its tests add up to its own summary. */
  isWhole: boolean;
}

const TARGET =
  /(?:^|\.\.\. )\s+(?:Running (?:unittests )?(.+) \((.+)\)|Running `(?:.* )?(\S+\/deps\/\S+?)(?: .*)?`|Doc-tests (.+))$/;
const TEST = /test (\S+|\S.*? \(line \d+\))(?: - (?:should panic|compile fail|compile))? \.\.\. (ok|FAILED|ignored)?/g;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored/;
const STATUSES: Record<string, TestStatus> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

/** Reads what `cargo test` prints. Stable Rust has no format for machines. */
export class CargoOutput {
  readonly targets: Target[] = [];
  readonly compileErrors = new Map<string, string>();
  /** The tests since the last "running N tests", until its summary. */
  private running?: Map<string, CargoTest>;
  /** How many runs are open that a test started, and whose output it let through. */
  private nested = 0;
  private listsOutputs = false;
  private quoted?: CargoTest;
  private lastError = '';

  read(text: string): void {
    const line = stripVTControlCharacters(text);
    // After a binary has died there is no summary, and the next word is Cargo's.
    const isCargos = line.includes('error: test failed, to rerun') || TARGET.test(line);
    if (isCargos && !this.listsOutputs) this.running = undefined;
    if (this.running) this.readRun(line, this.running);
    else this.readCargo(line);
  }

  private readCargo(line: string): void {
    const [header, source, binary, verboseBinary, crate] = TARGET.exec(line) ?? [];
    const target = this.targets.at(-1);
    if (header) {
      const label = source ?? crate ?? 'a test binary';
      this.targets.push({ label, binary: binary ?? verboseBinary, tests: new Map(), isWhole: true });
    } else if (target && /^running \d+ tests?$/.test(line)) {
      target.isWhole = false;
      this.running = new Map();
      this.nested = 0;
    } else if (/^(error|warning)\b/.test(line)) {
      this.lastError = line.startsWith('error') ? line : '';
    } else if (this.lastError && !target) {
      const [, place, file] = /^\s*--> ((.+?):\d+:\d+)$/.exec(line) ?? [];
      if (file === undefined) return;
      this.compileErrors.set(file, `${this.compileErrors.get(file) ?? ''}${place}: ${this.lastError}\n`);
      this.lastError = '';
    }
  }

  private readRun(line: string, running: Map<string, CargoTest>): void {
    if (/(^|\.\.\. )running \d+ tests?$/.test(line)) {
      this.nested += 1;
    } else if (SUMMARY.test(line)) {
      // A failed test's output may quote a run that never reached its summary.
      if (this.nested === 0 || (this.listsOutputs && addsUp(running, line))) this.close(line, running);
      else this.nested -= 1;
    } else if (this.nested > 0) {
      return;
    } else if (line === 'failures:' || line === 'successes:') {
      this.listsOutputs = true;
      this.quoted = undefined;
    } else if (this.listsOutputs) {
      this.readOutputs(line, running);
    } else {
      for (const [, name = '', result = ''] of line.matchAll(TEST)) {
        const test = { status: STATUSES[result], message: '' };
        running.set(name, test);
        this.targets.at(-1)?.tests.set(name, test);
      }
    }
  }

  private readOutputs(line: string, running: Map<string, CargoTest>): void {
    const heading = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (heading !== undefined) {
      this.quoted = running.get(heading);
    } else if (this.quoted) {
      const isKept = this.quoted.message.length < LONGEST_MESSAGE && !line.startsWith('note: run with');
      if (isKept) this.quoted.message += `${withoutThread(line)}\n`;
    } else {
      const listed = running.get(line.trim());
      if (listed) listed.status ??= 'failed';
    }
  }

  private close(summary: string, running: Map<string, CargoTest>): void {
    // A test's own output can come between its name and its result. The failures have been listed by now.
    for (const test of running.values()) test.status ??= 'passed';
    const target = this.targets.at(-1);
    if (target) target.isWhole = addsUp(running, summary);
    this.running = undefined;
    this.listsOutputs = false;
  }
}

/** A thread's number differs from run to run. */
export function withoutThread(line: string): string {
  return line.replace(/^thread '.*' (\(\d+\) )?(?=panicked)/, '');
}

function addsUp(running: Map<string, CargoTest>, summary: string): boolean {
  const tests = [...running.values()];
  const counted = Object.values(STATUSES).map((status) => tests.filter((test) => test.status === status).length);
  return counted.join() === SUMMARY.exec(summary)?.slice(1).join();
}
