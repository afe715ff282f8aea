import { readFileSync } from 'node:fs';
import { parse, resolve, sep } from 'node:path';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { findFiles } from '../../project/find-files.ts';
import { groupBy } from '../../support/collections.ts';
import { errorMessage } from '../../support/errors.ts';
import { upwards } from '../../support/folders.ts';
import { textFrom } from '../../support/read-text.ts';
import { type Itemised, nothingItemised } from './observing/read-reports.ts';
import type { ReportedTest } from './observing/report.ts';

const SOURCES = '**/*.{java,kt,groovy,scala,cs,fs,vb,php,py,rb}';
const FORBIDDEN = /[^\P{Cc}\t\n\r]|[\p{Cs}\uFEFF\uFFFE\uFFFF]/gu;
/** Only whole ones. An escape sequence that was cut off would take the tag after it along. */
const COLOUR = /(?:[^\P{Cc}\t\n\r]|&#27;|&#x1b;)\[[\d;]*m/giu;

/** Reads the JUnit XML files that a command in `folder` wrote. */
export function readJunit(files: readonly string[], folder: string): Itemised {
  const itemised = { ...nothingItemised(), runs: ['junit'] };
  const locate = classLocator(folder);
  for (const file of files) {
    try {
      const root = parseReport(file);
      const tests = casesIn(root).map(({ test, suiteFile }) => describe(test, suiteFile, folder, locate(file)));
      for (const test of tests) itemised.tests.push(test);
      const lacking = discrepancyIn(root, tests);
      if (lacking) itemised.gaps.push(`${file} ${lacking}.`);
    } catch (error) {
      itemised.gaps.push(`${file} is cut short or is not JUnit XML: ${errorMessage(error).split('\n')[0]}`);
    }
  }
  return itemised;
}

export function parseReport(file: string): XmlElement {
  const { root } = parseXml(withoutForbidden(textFrom(readFileSync(file))), { ignoreUndefinedEntities: true });
  if (root?.name !== 'testsuite' && root?.name !== 'testsuites') throw new Error('It has no <testsuite>.');
  return root;
}

/** Runners copy a test's output into the report as it is, with characters that XML forbids. */
function withoutForbidden(xml: string): string {
  const isAllowed = (code: number): boolean => code <= 0x10ffff && String.fromCodePoint(code).search(FORBIDDEN) < 0;
  return xml
    .replace(COLOUR, '')
    .replace(FORBIDDEN, '')
    .replace(/&#(x[\da-f]+|\d+);/gi, (reference, code: string) => (isAllowed(Number(`0${code}`)) ? reference : ''));
}

function childrenOf(element: XmlElement, ...names: string[]): XmlElement[] {
  return element.children.filter((child) => child instanceof XmlElement && names.includes(child.name)) as XmlElement[];
}

export function casesIn(suite: XmlElement, inherited?: string): { test: XmlElement; suiteFile?: string }[] {
  const suiteFile = suite.attributes.file ?? suite.attributes.filepath ?? inherited;
  const tests = childrenOf(suite, 'testsuite', 'testcase').flatMap((child) =>
    child.name === 'testcase' ? [{ test: child, suiteFile }] : casesIn(child, suiteFile),
  );
  // A suite that failed to set up stands for its tests.
  return childrenOf(suite, 'error', 'failure').length > 0 ? [...tests, { test: suite, suiteFile }] : tests;
}

function discrepancyIn(root: XmlElement, tests: readonly ReportedTest[]): string | undefined {
  const { tests: declared = 0, failures = 0, errors = 0 } = root.attributes;
  // Surefire counts each attempt at a test that it ran again.
  const wasRerun = childrenOf(root, 'testcase').some(
    (test) => childrenOf(test, 'flakyFailure', 'flakyError', 'rerunFailure', 'rerunError').length > 0,
  );
  if (wasRerun) return undefined;
  if (Number(declared) > tests.length) return `counts ${declared} tests and lists ${tests.length}`;
  const hidesFailure = Number(failures) + Number(errors) > 0 && !tests.some(({ status }) => status === 'failed');
  return hidesFailure ? 'counts a failure that it does not list' : undefined;
}

function describe(test: XmlElement, suiteFile: string | undefined, folder: string, locate: Locator): ReportedTest {
  const { name = '', classname = '', file: ownFile } = test.attributes;
  const className = classname.replaceAll('\\', '.');
  const named = (ownFile ?? suiteFile)?.replace(/::.*/, '');
  const located = named === undefined ? locate(className) : undefined;
  const file = named === undefined ? (located?.file ?? (className || '(no file)')) : resolve(folder, named);

  // .NET repeats the class in the name, and Gradle adds the method's parentheses.
  const title = (name.startsWith(`${className}.`) ? name.slice(className.length + 1) : name).replace(/\(\)$/, '');
  // RSpec's "class" is only the file's path again.
  const classes = located?.classes ?? (named && !file.endsWith('.rb') ? className.split('.').slice(-1) : []);
  const titles = [...classes.filter((part) => part !== '' && part !== title), title || '(set-up)'];

  return { file, titles, ...resultOf(test), ...((test.name === 'testsuite' || !name) && { isFault: true }) };
}

export function resultOf(test: XmlElement): Pick<ReportedTest, 'status' | 'message'> {
  const [failure] = childrenOf(test, 'failure', 'error');
  if (failure) return { status: 'failed', message: failure.attributes.message || failure.text };
  const isSkipped =
    childrenOf(test, 'skipped').length > 0 || /^(notrun|disabled|skipped)$/.test(test.attributes.status ?? '');
  return { status: isSkipped ? 'skipped' : 'passed' };
}

type Locator = (className: string) => { file: string; classes: string[] } | undefined;

/** Finds the file of a class such as `com.shop.CartTest$Empty` or `tests.test_cart.TestEmpty`, if just one fits. */
function classLocator(folder: string): (report: string) => Locator {
  let byStem: Map<string, string[]> | undefined;
  return (report) => (className) => {
    byStem ??= groupBy(findFiles(folder, SOURCES), (file) => parse(file).name);
    const parts = className.split(/[.$+]/);
    for (let end = parts.length; end > 0; end -= 1) {
      const candidates = byStem.get(parts[end - 1] ?? '') ?? [];
      const inPackage = candidates.filter((path) => path.includes(`${sep}${parts.slice(0, end).join(sep)}.`));
      const [file, ...others] = nearest(inPackage.length > 0 ? inPackage : candidates, report);
      if (file === undefined || others.length > 0) continue;
      return { file, classes: parts.slice(file.endsWith('.py') ? end : end - 1) };
    }
    return undefined;
  };
}

/** Two modules may each have a class of one name. A report lies in the module that it is of. */
function nearest(files: string[], report: string): string[] {
  const within = upwards(report).map((folder) => files.filter((file) => file.startsWith(folder + sep)));
  return within.find((found) => found.length > 0) ?? files;
}
