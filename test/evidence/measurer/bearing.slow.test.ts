// Which passing tests can verify a claim, with the real runners.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Measurement } from '../../../src/protocol/evidence.ts';
import { lacks } from '../../support/tools.ts';
import {
  ADDS,
  CALC,
  changeProject,
  check,
  measureChange,
  PROJECT,
  packageWith,
  startRun,
  testFile,
} from './project.ts';

const bearings = ({ tests }: Measurement) =>
  Object.fromEntries(tests.map(({ title, bearing }) => [title.replace(/^test_?/i, '').toLowerCase(), bearing]));
const tests = (bodies: Record<string, string>) =>
  testFile(...Object.entries(bodies).map(([title, body]) => `test('${title}', (t) => { ${body}; });`));
const SUB = 'exports.sub = (a, b) => a - b;\n';
const OLD = { adds: 'misses_it', multiplies: 'misses_it' };
const HOLLOW = {
  copy: 'misses_it',
  mock: 'misses_it',
  text: 'misses_it',
  other: 'misses_it',
  silent: 'asserts_nothing',
};

describe('in JavaScript', () => {
  it('tells a test that runs a new function from those that only seem to', async () => {
    const measured = await changeProject({
      'calc.js': CALC + SUB,
      'sub.test.js': tests({
        real: 'assert.equal(calc.sub(3, 2), 1)',
        copy: 'const sub = (a, b) => a - b; assert.equal(sub(3, 2), 1)',
        mock: "t.mock.method(calc, 'sub', () => 1); assert.equal(calc.sub(3, 2), 1)",
        text: "assert.match(require('node:fs').readFileSync('calc.js', 'utf8'), /a - b/)",
        exists: "assert.equal(typeof calc.sub, 'function')",
        other: 'assert.equal(calc.add(3, 2), 5)',
        silent: 'console.log(calc.sub(3, 2))',
        child: `assert.equal(require('node:child_process').execFileSync('node', ['-p', 'require("./calc.js").sub(3, 2)']), '1\\n')`,
      }),
    });
    expect(bearings(measured)).toEqual({ ...OLD, ...HOLLOW, exists: 'misses_it', real: 'runs_it', child: 'runs_it' });
  });

  it('counts the old tests of a refactor, also of one that only takes a line out', async () => {
    const add = (more: string) => `exports.add = (a, b) => {\n${more}  return a + b;\n};\n`;
    const mul = 'exports.mul = (a, b) => a * b;\n';
    const measured = await measureChange(
      { ...PROJECT, 'calc.js': add('  a = Number(a);\n') + mul },
      { 'calc.js': add('') + mul },
    );
    // The tests of a file that was not edited are not told apart.
    expect(bearings(measured)).toEqual({ adds: 'runs_it', multiplies: 'runs_it' });
  });

  it('counts the tests of a constant and of data, which run no changed line', async () => {
    const source = (more: string) => `${CALC}exports.fee = () => require('./fees.json').flat;\n${more}`;
    const measured = await measureChange(
      { ...PROJECT, 'calc.js': source(''), 'fees.json': '{ "flat": 1 }' },
      {
        'calc.js': source('exports.LIMIT = 9;\n'),
        'fees.json': '{ "flat": 2 }',
        'new.test.js': tests({
          data: 'assert.equal(calc.fee(), 2)',
          constant: 'assert.equal(calc.LIMIT, 9)',
          copy: 'const LIMIT = 9; assert.equal(LIMIT, 9)',
        }),
      },
    );
    expect(bearings(measured)).toEqual({ ...OLD, data: 'runs_it', constant: 'runs_it', copy: 'misses_it' });
  });

  it("asks of a task that adds only tests that they run the project's code", async () => {
    const measured = await changeProject({
      'new.test.js': tests({
        real: 'assert.equal(calc.add(1, 1), 2)',
        copy: 'const add = (a, b) => a + b; assert.equal(add(1, 1), 2)',
      }),
    });
    expect(bearings(measured)).toMatchObject({ real: 'runs_it', copy: 'misses_it' });
    expect(measured.coverage).toEqual({ delta: 'no changed line can run', uncovered: [] });
  });

  it('counts a file that no test loads as uncovered', async () => {
    const { coverage } = await changeProject({ 'sub.js': `// Why.\n${SUB}` });
    expect(coverage).toEqual({
      delta: '0 of 1 changed line ran',
      uncovered: [{ path: 'sub.js', lines: [{ start: 2, end: 2 }] }],
    });
  });

  it('does not know what ran in a build with no source map', async () => {
    const built = (text: string) => text.replace('./calc.js', './out/calc.js');
    const measured = await measureChange(
      { '.gitignore': 'out\n', 'calc.js': CALC, 'calc.test.js': built(testFile(ADDS)) },
      { 'calc.js': CALC.replace('a + b', 'b + a') },
      { checks: [check('test', 'mkdir -p out && cp calc.js out && node --test')] },
    );
    expect([bearings(measured), measured.coverage?.uncovered]).toEqual([{ adds: undefined }, []]);
    expect(measured.coverage?.unseen).toEqual([{ path: 'calc.js', lines: [{ start: 1, end: 1 }] }]);
  });

  // As c8 does, the command takes V8's counts and then writes a report of them.
  const COVERED = packageWith({
    test: `rm -rf counts && NODE_V8_COVERAGE=counts node --test && grep -l '"exports.add"' counts/* > report`,
  });
  it.each([
    ['from the start', COVERED, 2],
    ['since this change', packageWith({ test: 'node --test' }), 3],
  ])("traces a project that takes V8's counts %s, and leaves it a true report", async (_, manifest, runs) => {
    const project = { ...PROJECT, '.gitignore': 'counts\nreport\n', 'package.json': manifest };
    const run = await startRun(project, { checks: [check('test', 'npm test')] });
    const measured = await run.attempt({ 'calc.js': CALC.replace('a + b', 'b + a'), 'package.json': COVERED });
    expect(bearings(measured).adds).toBe('runs_it');
    expect(readFileSync(join(run.root, 'report'), 'utf8')).toContain('counts/');
    expect(run.doings.filter((doing) => /npm test|seeing/.test(doing))).toHaveLength(runs);
  });
});

it.skipIf(lacks('pytest'))('tells the same in Python, with no coverage package', async () => {
  const add = 'def add(a, b):\n    return a + b\n';
  const measured = await measureChange(
    { 'calc.py': add, 'test_old.py': 'import calc\ndef test_adds():\n    assert calc.add(1, 2) == 3\n' },
    {
      'calc.py': `${add}def sub(a, b):\n    if b == 0:\n        return a\n    return a - b\n`,
      'test_sub.py': `import calc, inspect, subprocess, sys
from unittest import mock
def test_real():
    assert calc.sub(3, 2) == 1
def test_copy():
    def sub(a, b): return a - b
    assert sub(3, 2) == 1
def test_mock():
    with mock.patch("calc.sub", return_value=1):
        assert calc.sub(3, 2) == 1
def test_text():
    assert "a - b" in inspect.getsource(calc)
def test_other():
    assert calc.add(3, 2) == 5
def test_silent():
    calc.sub(3, 2)
def test_child():
    assert subprocess.check_output([sys.executable, "-c", "import calc; print(calc.sub(3, 0))"]) == b"3\\n"
`,
    },
    { checks: [check('test', 'pytest')] },
  );
  expect(bearings(measured)).toEqual({ ...HOLLOW, adds: 'misses_it', real: 'runs_it', child: 'runs_it' });
  expect(measured.coverage).toMatchObject({
    uncovered: [],
    unseen: [{ path: 'calc.py', lines: [{ start: 5, end: 5 }] }],
  });
});

it.skipIf(lacks('go'))('tells the tests of one Go package apart', async () => {
  const test = (name: string, body: string) => `func Test${name}(t *testing.T) { ${body} }\n`;
  const holds = (name: string, claim: string) => test(name, `if !(${claim}) { t.Fail() }`);
  const measured = await measureChange(
    {
      'go.mod': 'module calc\ngo 1.20\n',
      'calc.go': 'package calc\nfunc Add(a, b int) int { return a + b }\n',
      'old_test.go': `package calc\nimport "testing"\n${holds('Adds', 'Add(1, 2) == 3')}`,
    },
    {
      'sub.go': 'package calc\nfunc Sub(a, b int) int { return a - b }\n',
      'sub_test.go': [
        'package calc\nimport "testing"\nfunc sub(a, b int) int { return a - b }\n',
        holds('Real', 'Sub(3, 2) == 1'),
        holds('Copy', 'sub(3, 2) == 1'),
        holds('Other', 'Add(3, 2) == 5'),
        test('Silent', 'Sub(3, 2)'),
      ].join(''),
    },
    { checks: [check('test', 'go test ./...')] },
  );
  expect(bearings(measured)).toEqual({
    adds: 'misses_it',
    real: 'runs_it',
    copy: 'misses_it',
    other: 'misses_it',
    silent: 'asserts_nothing',
  });
});

it.skipIf(lacks('cargo'))('makes the changed lines throw to see which Rust tests run them', async () => {
  const test = (name: string, body: string) => `#[test]\nfn ${name}() { ${body}; }\n`;
  const add = '#![deny(warnings)]\npub fn add(a: i32, b: i32) -> i32 { a + b }\n';
  const sub = 'fn sub(a: i32, b: i32) -> i32 { /* é */ let c = a - b; c }';
  const measured = await measureChange(
    {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': add,
    },
    {
      'src/lib.rs': `${add}pub ${sub}\n#[cfg(test)]\nmod tests {\n${sub}\n${test('inline', 'assert_eq!(sub(3, 2), 1)')}}\n`,
      'tests/common/mod.rs': `pub ${sub}`,
      'tests/sub.rs': [
        'mod common;\n',
        test('real', 'assert_eq!(calc::sub(3, 2), 1)'),
        test('thread', 'assert!(std::thread::spawn(|| calc::sub(3, 2) == 1).join().is_ok())'),
        test('copy', `${sub} assert_eq!(sub(3, 2), 1)`),
        test('helper', 'assert_eq!(common::sub(3, 2), 1)'),
        test('unreached', 'assert!(calc::add(1, 1) == 2 || calc::sub(3, 2) == 1)'),
      ].join(''),
    },
    { checks: [check('test', 'cargo test --offline')] },
  );
  expect(bearings(measured)).toEqual({ real: 'runs_it', thread: 'runs_it' });
  expect([measured.tests.length, measured.coverage]).toEqual([6, null]);
});
