import type { TestStatus } from '../../protocol/evidence.ts';
import { LONGEST_MESSAGE } from './observing/report.ts';

interface CargoTest {
  status?: TestStatus;
  message: string;
}

/** The tests between "running N tests" and a summary. */
type Batch = Map<string, CargoTest>;

/** One test binary, or one crate's doc-tests, which may come in two batches. A harness of its own may have none. */
export interface Target {
  label: string;
  /** Absent for doc-tests. */
  binary?: string;
  batches: Batch[];
  /** Its tests do not add up to its own summary. */
  isCutShort?: boolean;
  hasFailed?: boolean;
}

const TARGET =
  /(?:^|\.\.\. )\s+(?:Running (?:unittests )?(.+) \((.+)\)|Running `(?:.* )?(\S*\/[\w-]+-[\da-f]{16})(?: .*)?`|Doc-tests (.+))$/;
const TARGET_FAILED = /error: (doc)?test failed, to rerun/;
// libtest-mimic pads its names, which may hold spaces.
const TEST =
  /test (\S+|\S.*? \(line \d+\)|(?:(?!test ).)+?)(?: - (?:should panic|compile fail|compile))? +\.\.\. (ok|FAILED|ignored)?/g;
const RUST_PATH = /^[\p{L}\p{N}_:#]+$/u;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored/;
const STATUSES: Record<string, TestStatus> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };
const LISTS: Record<string, TestStatus> = { 'failures:': 'failed', 'successes:': 'passed' };

/** Reads what `cargo test` prints once it has built the tests. Stable Rust has no format for machines. */
export class CargoOutput {
  readonly targets: Target[] = [];
  private running?: Batch;
  /** How many runs are open that a test started, and whose output it let through. */
  private nested = 0;
  /** The status of the tests whose output and names are being listed. */
  private listing?: TestStatus;
  private quoted?: CargoTest;

  read(line: string): void {
    const [header, source, binary, verboseBinary, crate] = TARGET.exec(line) ?? [];
    const target = this.targets.at(-1);
    // After a binary has died there is no summary, and the next word is Cargo's.
    if ((header || TARGET_FAILED.test(line)) && !this.listing) {
      this.running = undefined;
      if (header)
        this.targets.push({ label: source ?? crate ?? 'a binary', binary: binary ?? verboseBinary, batches: [] });
      else if (target) target.hasFailed = true;
    } else if (target && this.running) {
      this.readBatch(line, this.running, target);
    } else if (target && /^running \d+ tests?$/.test(line)) {
      this.running = new Map();
      this.nested = 0;
      target.batches.push(this.running);
      target.isCutShort = true;
    }
  }

  private readBatch(line: string, running: Batch, target: Target): void {
    if (/(^|\.\.\. )running \d+ tests?$/.test(line)) {
      this.nested += 1;
    } else if (SUMMARY.test(line)) {
      // A failed test's output may quote a run that never reached its summary.
      if (this.nested === 0 || (this.listing && addsUp(running, line))) this.close(line, running, target);
      else this.nested -= 1;
    } else if (this.nested > 0) {
      return;
    } else if (Object.hasOwn(LISTS, line)) {
      this.listing = LISTS[line];
      this.quoted = undefined;
    } else if (this.listing) {
      this.readOutputs(line, running);
    } else {
      for (const [, name = '', result = ''] of line.matchAll(TEST))
        running.set(name, { status: STATUSES[result], message: '' });
    }
  }

  private readOutputs(line: string, running: Batch): void {
    const heading = /^---- (.+?)(?: stdout)? ----$/.exec(line)?.[1];
    if (heading !== undefined && running.has(heading)) {
      this.quoted = running.get(heading);
    } else if (this.quoted) {
      const isKept = this.quoted.message.length < LONGEST_MESSAGE && !line.startsWith('note: run with');
      if (isKept) this.quoted.message += `${withoutThread(line)}\n`;
    } else {
      const listed = running.get(line.trim());
      if (listed) listed.status ??= this.listing;
    }
  }

  private close(summary: string, running: Batch, target: Target): void {
    // A test's own output can come between its name and its result. The failures have been listed by now.
    for (const test of running.values()) test.status ??= 'passed';
    // trybuild, for one, tells of its own cases in the same words, and names them by their files.
    const own = new Map([...running].filter(([name]) => RUST_PATH.test(name)));
    const whole = [running, own].find((batch) => addsUp(batch, summary));
    if (whole) target.batches.splice(-1, 1, whole);
    target.isCutShort = whole === undefined;
    this.running = undefined;
    this.listing = undefined;
  }
}

/** A thread's number differs from run to run. */
export function withoutThread(line: string): string {
  return line.replace(/^thread '.*' (\(\d+\) )?(?=panicked)/, '');
}

function addsUp(running: Batch, summary: string): boolean {
  const tests = [...running.values()];
  const counted = Object.values(STATUSES).map((status) => tests.filter((test) => test.status === status).length);
  return counted.join() === SUMMARY.exec(summary)?.slice(1).join();
}
