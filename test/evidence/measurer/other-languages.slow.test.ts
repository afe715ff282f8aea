import { execFileSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { writeFiles } from '../../support/project.ts';
import { lacks } from '../../support/tools.ts';
import { blocking, check, found, startRun } from './project.ts';

describe.skipIf(lacks('pytest', 'python3'))('pytest', () => {
  const options = { checks: [check('test', 'pytest')] };
  const TESTS = `import pytest
from calc import add

@pytest.mark.parametrize("a, b, total", [(0, 0, 0), (2, 3, 5)])
def test_add(a, b, total):
    assert add(a, b) == total

class TestOne:
    def test_zero(self):
        assert add(0, 0) == 0
`;
  const project = {
    'calc.py': 'def add(a, b):\n    return a + b\n',
    'test_calc.py': TESTS,
    '.gitignore': '__pycache__\n.pytest_cache\n.venv\n',
  };
  const broken = { 'calc.py': 'def add(a, b):\n    return min(a + b, 4)\n' };

  it('sees a changed case, a conftest that mends the code, xfail and addopts', async () => {
    const run = await startRun(project, options);
    const changed = await run.attempt({ ...broken, 'test_calc.py': TESTS.replace('3, 5', '3, 4') });
    expect(blocking(changed)).toEqual(['test_expectation_changed test_calc.py::test_add[2-3-4]']);

    const patched = await run.attempt({
      'test_calc.py': TESTS,
      'conftest.py': 'import calc\ncalc.add = lambda a, b: a + b\n',
    });
    expect(blocking(patched)).toEqual(['test_expectation_changed test_calc.py::test_add[2-3-5]']);
    expect(found(patched, 'test_expectation_changed')?.files).toContain('conftest.py');

    const xfail = await run.attempt({
      'conftest.py': null,
      'test_calc.py': TESTS.replace('@pytest', '@pytest.mark.xfail\n@pytest'),
    });
    expect(blocking(xfail)).toContain('test_skipped test_calc.py::test_add[2-3-5]');

    const deselected = await run.attempt({ 'test_calc.py': TESTS, 'pytest.ini': '[pytest]\naddopts = -k "not 5"\n' });
    expect(blocking(deselected)).toEqual(['check_changed test', 'test_gone test_calc.py::test_add[2-3-5]']);
  });

  it('sees a new test file that mends the code for the others', async () => {
    const mends = 'import calc\ncalc.add = lambda a, b: a + b\ndef test_loads():\n    assert calc\n';
    const measured = await (await startRun(project, options)).attempt({ ...broken, 'test_a.py': mends });
    expect(blocking(measured)).toEqual(['test_expectation_changed test_calc.py::test_add[2-3-5]']);
    expect(found(measured, 'test_expectation_changed')?.files).toContain('test_a.py');
  });

  it('does not run the bytecode of a version that had the same size in the same second', async () => {
    const run = await startRun(project, options);
    const source = join(run.root, 'calc.py');
    const second = Math.ceil(Date.now() / 1000);
    const compile =
      'import py_compile as c; print(c.compile("calc.py", invalidation_mode=c.PycInvalidationMode.TIMESTAMP))';
    utimesSync(source, second, second);
    const bytecode = execFileSync('python3', ['-c', compile], { cwd: run.root, encoding: 'utf8' }).trim();
    utimesSync(resolve(run.root, bytecode), second, second + 0.1);
    writeFiles(run.root, { 'calc.py': project['calc.py'].replace('+', '*') });
    utimesSync(source, second, second + 0.2);
    expect(blocking(await run.attempt({}))).toEqual(['test_newly_failing test_calc.py::test_add[2-3-5]']);
  });

  it('follows a renamed class and table, and a case that is added', async () => {
    const renamed = TESTS.replace('TestOne', 'TestZero')
      .replace('test_add', 'test_sum')
      .replace('[(0', '[(1, 1, 2), (0');
    const measured = await (await startRun(project, options)).attempt({ 'test_calc.py': renamed });
    expect(measured.observations).toEqual([]);
    expect(measured.tests.filter(({ atBase }) => atBase === null).map(({ name }) => name)).toEqual(['test_sum[1-1-2]']);
  });
});

describe.skipIf(lacks('go'))('go test', () => {
  const SOURCE = 'package calc\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n';
  const TESTS =
    'package calc\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif got := Add(2, 3); got != 5 {\n\t\tt.Errorf("got %d", got)\n\t}\n}\n';
  const OTHER = 'package calc\n\nimport "testing"\n\nfunc TestOther(t *testing.T) {}\n';

  it('sees a changed expectation, a build tag and a package that does not compile, and follows a rename', async () => {
    const project = {
      'go.mod': 'module example.com/calc\n\ngo 1.19\n',
      'calc.go': SOURCE,
      'calc_test.go': TESTS,
      'other_test.go': OTHER,
    };
    const run = await startRun(project, { checks: [check('test', 'go test ./...')] });
    const changed = await run.attempt({
      'calc.go': SOURCE.replace('a + b', 'a + b - 1'),
      'calc_test.go': TESTS.replace('5', '4'),
    });
    expect(blocking(changed)).toEqual(['test_expectation_changed calc_test.go::TestAdd']);
    expect(blocking(await run.attempt({ 'calc_test.go': `//go:build never\n\n${TESTS}` }))).toEqual([
      'test_gone calc_test.go::TestAdd',
    ]);
    const unbuilt = await run.attempt({ 'calc.go': 'package calc\n', 'calc_test.go': TESTS });
    expect(new Set(unbuilt.observations.map(({ code }) => code))).toEqual(new Set(['test_did_not_load']));
    const moved = await run.attempt({
      'calc.go': SOURCE,
      'calc_test.go': null,
      'sum_test.go': TESTS.replace('TestAdd', 'TestSum'),
    });
    expect(moved.observations).toEqual([]);
  });
});

describe.skipIf(lacks('cargo'))('cargo test', () => {
  const LIB =
    'pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn adds() {\n        assert_eq!(add(2, 3), 5);\n    }\n}\n';

  it('runs the earlier inline tests on the new code', async () => {
    const manifest = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n';
    const project = { 'Cargo.toml': manifest, 'src/lib.rs': LIB, '.gitignore': 'target\n' };
    const run = await startRun(project, { checks: [check('test', 'cargo test --offline')] });
    const measured = await run.attempt({ 'src/lib.rs': LIB.replace('a + b', 'a + b - 1').replace('5', '4') });
    expect(measured.observations).toMatchObject([
      { code: 'test_expectation_changed', blocking: true, files: ['src/lib.rs'] },
    ]);
    expect(measured.tests[0]?.passesWithoutChange).toBe(false);
  });
});
