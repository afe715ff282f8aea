import { operandsOf } from '../../project/shell/arguments.ts';
import { count, literally } from '../../support/text.ts';
import { addArguments, claimProcess, moduleFor, promiseSignOfLife } from './observing/in-process.ts';
import { type ObserverSettings, openReport, type Reporter } from './observing/report.ts';

const PROGRAM = /[\\/](\.bin[\\/]playwright|(playwright|@playwright[\\/][\w-]+)[\\/].+\.js)$/;
const RUNS_NO_TESTS = /^(--list|--ui.*|--help|-h)$/;
const TAKES_A_VALUE =
  /^(-[cgj]|--(config|grep(-invert)?|workers|project|reporter|retries|(global-)?timeout|trace|output|shard|browser|max-failures|repeat-each|tsconfig))$/;
const TEST_FILE = /[._-](spec|test|e2e)\.[cm]?[jt]sx?$/;

interface Suite {
  parent?: Suite;
  location?: { file: string };
  allTests(): Test[];
}

interface Test {
  parent: Suite;
  location: { file: string };
  expectedStatus: string;
  results: { error?: Fault }[];
  /** The root, the project, the file, the enclosing suites and the title. */
  titlePath(): string[];
  outcome(): 'expected' | 'unexpected' | 'flaky' | 'skipped';
}

interface Fault {
  message?: string;
  value?: string;
  location?: { file: string };
}

export function observePlaywright(settings: ObserverSettings): void {
  const [, program = '', command, ...args] = process.argv;
  const runsTests = command === 'test' && !args.some((arg) => RUNS_NO_TESTS.test(arg));
  const hasOwnReporter = !(process.env.PW_TEST_REPORTER ?? settings.folder).startsWith(settings.folder);
  if (!PROGRAM.test(program) || !runsTests || hasOwnReporter) return;

  // For ES modules, older versions start themselves again with the arguments that we gave them.
  const filters = (settings.files ?? []).map((file) => `${literally(file)}$`);
  const own = args.filter((arg) => arg !== '-x' && !filters.includes(arg));
  // Filters widen each other, so ours can be added only where there are none.
  const narrows = settings.files !== null && operandsOf(own, TAKES_A_VALUE).length === 0;
  process.argv.splice(3, args.length, ...own);
  addArguments(['--max-failures=0', ...(narrows ? ['--pass-with-no-tests', ...filters] : [])]);

  // The one way to add a reporter to those of the config.
  process.env.PW_TEST_REPORTER = moduleFor(settings, 'playwright', () => {
    claimProcess();
    delete process.env.PW_TEST_REPORTER;
    const report = openReport(settings, 'playwright');
    if (narrows) report({ type: 'narrowed' });
    setImmediate(promiseSignOfLife(settings));
    return reporterFor(report);
  });
}

function reporterFor(report: Reporter): unknown {
  return class {
    private suite?: Suite;

    printsToStdio(): boolean {
      return false;
    }

    onBegin(_config: unknown, suite: Suite): void {
      this.suite = suite;
    }

    onError(fault: Fault): void {
      reportFault(fault, Boolean(this.suite?.allTests().length), report);
    }

    onEnd(): void {
      reportTests(this.suite?.allTests() ?? [], report);
      report({ type: 'end' });
    }
  };
}

function reportFault({ value = '', message = value, location }: Fault, hasTests: boolean, report: Reporter): void {
  if (/^(Error: )?No tests found/.test(message)) return;
  const file = location?.file ?? '(playwright)';
  if (hasTests) {
    report({ type: 'fault', file, titles: ['(unhandled error)'], message });
    return;
  }
  const importer = /(?:imported from|Require stack:\n-) (.+)/.exec(message)?.[1] ?? file;
  if (TEST_FILE.test(importer)) report({ type: 'unloaded', file: importer, message });
  report({ type: 'incomplete', reason: `Playwright ran no test. ${message.split('\n')[0]}` });
}

function reportTests(tests: readonly Test[], report: Reporter): void {
  const notRun = new Set(tests.filter((test) => test.outcome() === 'skipped' && test.expectedStatus !== 'skipped'));
  for (const test of tests.filter((one) => !notRun.has(one))) {
    const [, variant, , ...titles] = test.titlePath();
    const { value, message = value } = test.results.at(-1)?.error ?? {};
    const status = test.outcome() === 'unexpected' ? 'failed' : test.expectedStatus === 'passed' ? 'passed' : 'skipped';
    report({ type: 'test', file: fileOf(test.parent) ?? test.location.file, titles, status, message, variant });
  }
  if (notRun.size > 0) report({ type: 'incomplete', reason: `Playwright left ${count(notRun.size, 'test')} not run.` });
}

/** A test's own location may be in a helper that declares it. */
function fileOf(suite: Suite | undefined): string | undefined {
  return suite && (fileOf(suite.parent) ?? suite.location?.file);
}
