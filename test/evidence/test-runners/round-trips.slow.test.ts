import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CargoOutput } from '../../../src/evidence/test-runners/cargo-output.ts';
import { GoEvents } from '../../../src/evidence/test-runners/go-events.ts';
import { readJunit } from '../../../src/evidence/test-runners/junit.ts';
import type { TestStatus } from '../../../src/protocol/evidence.ts';
import { scratchFolder } from '../../support/project.ts';

interface Played {
  name: string;
  status: TestStatus;
  printed: string[];
}

const SEEDED = { seed: 1, numRuns: 100 };

/** Tests that print anything, and often what `misleading` has. */
function suites(...misleading: string[]): fc.Arbitrary<Played[]> {
  const test = fc.record({
    name: fc.stringMatching(/^Test\w{1,8}$/),
    status: fc.constantFrom<TestStatus>('passed', 'failed', 'skipped'),
    printed: fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(...misleading)), { maxLength: 3 }),
  });
  return fc.uniqueArray(test, { selector: ({ name }) => name, minLength: 1, maxLength: 6 });
}

const results = (tests: Played[]) => tests.map(({ name, status }) => [name, status]);

it("reads each result from Go's events, whatever the tests print", () => {
  const ACTIONS = { passed: 'pass', failed: 'fail', skipped: 'skip' };
  const property = fc.property(suites('PASS', '--- FAIL: TestX', 'FAIL\tcart [build failed]', '{'), (tests) => {
    const events = new GoEvents(false);
    const tell = (event: object) => events.read(JSON.stringify({ Package: 'cart', ...event }));
    for (const { name, printed } of tests) {
      for (const line of printed) tell({ Action: 'output', Test: name, Output: `${line}\n` });
    }
    for (const { name, status } of tests) {
      tell({ Action: 'output', Test: name, Output: `--- ${ACTIONS[status].toUpperCase()}: ${name} (0.00s)\n` });
      tell({ Action: ACTIONS[status], Test: name });
    }
    const read = events.packages.get('cart');
    expect(read).toMatchObject({ didNotBuild: false, reachedEnd: false });
    expect(tests.map(({ name }) => [name, read?.tests.get(name)?.status])).toEqual(results(tests));
  });
  fc.assert(property, SEEDED);
});

describe("cargo's output", () => {
  const WORDS = { passed: 'ok', failed: 'FAILED', skipped: 'ignored' };
  const played = suites('test Other ... ok', 'failures:', 'running 2 tests', '     Running tests/a.rs (target/a)');

  function linesOf(tests: Played[]): string[] {
    const having = (wanted: TestStatus) => tests.filter(({ status }) => status === wanted);
    const failed = having('failed');
    const outputs = failed.flatMap(({ name, printed }) => [`---- ${name} stdout ----`, ...printed, '']);
    return [
      '     Running unittests src/lib.rs (target/debug/deps/cart-1a)',
      `running ${tests.length} tests`,
      ...tests.map(({ name, status }) => `test ${name} ... ${WORDS[status]}`),
      ...(failed.length === 0
        ? []
        : ['failures:', ...outputs, 'failures:', ...failed.map(({ name }) => `    ${name}`)]),
      `test result: ok. ${having('passed').length} passed; ${failed.length} failed; ${having('skipped').length} ignored`,
    ];
  }

  function read(lines: string[]) {
    const output = new CargoOutput();
    for (const line of lines) output.read(line);
    return output.targets.map(({ batches, isCutShort }) => ({
      isWhole: !isCutShort,
      results: batches.flatMap((batch) => [...batch]).map(([name, { status }]) => [name, status]),
    }));
  }

  it('gives each result of each target, whatever the tests print', () => {
    const property = fc.property(fc.array(played, { maxLength: 3 }), (targets) => {
      expect(read(targets.flatMap(linesOf))).toEqual(
        targets.map((tests) => ({ isWhole: true, results: results(tests) })),
      );
    });
    fc.assert(property, SEEDED);
  });

  it('is never whole when cut short', () => {
    const property = fc.property(played, fc.nat(), (tests, cut) => {
      const lines = linesOf(tests);
      expect(read(lines.slice(0, 2 + (cut % (lines.length - 2))))).toMatchObject([{ isWhole: false }]);
    });
    fc.assert(property, SEEDED);
  });
});

describe('JUnit XML', () => {
  const MARKS = { passed: '', failed: '<failure/>', skipped: '<skipped/>' };
  const played = suites('\u001b[31mred', '\u001b[', '\u001b', '\u001b]0;title', '\u0007', '\uffff');

  /** As runners write it: what XML forbids is left as it is, or written as a reference, which it forbids too. */
  function xmlOf(tests: Played[], escaped = /[<>&]/g): string {
    const cases = tests.map(({ name, status, printed }) => {
      const output = printed.join('\n').replace(escaped, (found) => `&#${found.codePointAt(0)};`);
      return `<testcase name="${name}" file="a.rb">${MARKS[status]}<system-out>${output}</system-out></testcase>`;
    });
    return `<testsuite tests="${tests.length}">${cases.join('')}</testsuite>`;
  }

  function read(folder: string, xml: string) {
    writeFileSync(join(folder, 'report.xml'), xml);
    return readJunit([join(folder, 'report.xml')], folder);
  }

  it('gives each result, whatever the tests print', () => {
    const folder = scratchFolder();
    const property = fc.property(played, fc.constantFrom(/[<>&]/g, /\W/gu), (tests, escaped) => {
      const report = read(folder, xmlOf(tests, escaped));
      expect(report.gaps).toEqual([]);
      expect(report.tests.map(({ titles, status }) => [...titles, status])).toEqual(results(tests));
    });
    fc.assert(property, SEEDED);
  });

  it('is never whole when cut short', () => {
    const folder = scratchFolder();
    const property = fc.property(played, fc.nat(), (tests, cut) => {
      const xml = xmlOf(tests);
      expect(read(folder, xml.slice(0, cut % xml.length)).gaps).toHaveLength(1);
    });
    fc.assert(property, SEEDED);
  });
});
