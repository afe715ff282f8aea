import type { TestStatus } from '../../protocol/evidence.ts';

interface GoEvent {
  Action?: string;
  Package?: string;
  Test?: string;
  Output?: string;
}

interface GoTest {
  titles: string[];
  status?: TestStatus;
  saidPass?: boolean;
  /** It waits for its turn among the parallel tests. */
  isPaused?: boolean;
  output: string;
}

export class GoPackage {
  readonly tests = new Map<string, GoTest>();
  output = '';
  failed = false;
  didNotBuild = false;
  /** The test binary printed its own last line. */
  reachedEnd = false;
}

const STATUSES: Record<string, TestStatus> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const NOT_BUILT = /^FAIL\s+(\S+) \[(?:build|setup) failed\]/;
const FRAMING = /^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (PASS|FAIL|SKIP))/;
const KEPT_OUTPUT = 16_000;

/** Gathers the output of `go test -json`. Each method returns what `go test` would have printed without the flag. */
export class GoEvents {
  readonly packages = new Map<string, GoPackage>();
  buildOutput = '';

  constructor(private readonly verbose: boolean) {}

  read(line: string): string {
    const { Action: action = '', Package: name, Test: test, Output: output = '' } = parse(line);
    if (action === 'build-output') return this.readBuildOutput(output);
    const notBuilt = test === undefined ? NOT_BUILT.exec(output)?.[1] : undefined;
    if (notBuilt !== undefined) this.packageNamed(notBuilt).didNotBuild = true;
    if (name === undefined || test?.startsWith('Benchmark')) return output;

    const tested = this.packageNamed(name);
    if (test !== undefined) return this.readTest(tested, test, action, output);
    tested.failed ||= action === 'fail';
    tested.reachedEnd ||= /^(PASS|FAIL)\n$/.test(output);
    tested.output = keep(tested.output, output);
    return output;
  }

  readBuildOutput(text: string): string {
    this.buildOutput = keep(this.buildOutput, text);
    return text;
  }

  private readTest({ tests }: GoPackage, name: string, action: string, output: string): string {
    const test: GoTest = tests.get(name) ?? { titles: titlesOf(name, tests), output: '' };
    tests.set(name, test);
    if (action === 'pause' || action === 'cont') test.isPaused = action === 'pause';
    if (!FRAMING.test(output)) test.output = keep(test.output, output);
    // When a test makes the process exit with 0, Go calls that test passed. A real pass is printed first.
    test.saidPass ||= output.includes('--- PASS: ');
    const status = action === 'pass' && !test.saidPass ? undefined : STATUSES[action];
    // With -count a test runs several times, and one failure is enough.
    if (status && test.status !== 'failed') test.status = status;
    if (status && test.status !== 'failed') test.output = '';
    if (this.verbose) return output;
    return status === 'failed' ? `--- FAIL: ${name}\n${test.output}` : '';
  }

  private packageNamed(name: string): GoPackage {
    const tested = this.packages.get(name) ?? new GoPackage();
    this.packages.set(name, tested);
    return tested;
  }
}

/** Before Go 1.24, a failed build is told in plain text among the events. */
function parse(line: string): GoEvent {
  try {
    if (line.startsWith('{')) return JSON.parse(line) as GoEvent;
  } catch {}
  return { Output: `${line}\n` };
}

/** A subtest's own title may hold a slash, so its parent is the longest known test that its name starts with. */
function titlesOf(name: string, known: Map<string, GoTest>): string[] {
  for (let end = name.lastIndexOf('/'); end > 0; end = name.lastIndexOf('/', end - 1)) {
    const parent = known.get(name.slice(0, end));
    if (parent && parent.status === undefined) return [...parent.titles, name.slice(end + 1)];
  }
  return [name];
}

function keep(kept: string, more: string): string {
  return kept.length < KEPT_OUTPUT ? kept + more : kept;
}
