import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../../support/project.ts';
import { lacks } from '../../support/tools.ts';
import { linesByTest, linesNotRun, messageOf, namesAtTop, run, statuses, watching } from '../checks/running.ts';

const GREEN = 'def test_green():\n    pass\n';
const RED = 'def test_red():\n    assert 1 == 2\n';
const SIGN = {
  'sign.py': 'def sign(n):\n    if n < 0:\n        return "minus"\n    return "plus"\n',
  'test_a.py': 'from sign import sign\ndef test_plus():\n    assert sign(1)\n',
  '.coveragerc': '[report]\nfail_under = 100\n',
};
const EVERY_KIND = `import subprocess, sys, unittest, pytest
@pytest.fixture
def broken():
    raise RuntimeError("no database")
@pytest.fixture
def leaky():
    yield
    raise RuntimeError("leak")
class TestCart:
    @pytest.mark.parametrize("n", ["a::b", "c"])
    def test_adds(self, n):
        assert n == "c"
class Old(unittest.TestCase):
    def test_sub(self):
        with self.subTest(1):
            self.fail("inner")
def test_setup(broken): pass
def test_teardown(leaky): pass
@pytest.mark.skip
def test_skip(): pass
@pytest.mark.xfail
def test_xfail(): assert False
@pytest.mark.xfail
def test_xpass(): pass
def test_starts_pytest():
    assert subprocess.run([sys.executable, "-m", "pytest", "inner.py"]).returncode == 1
`;

describe.skipIf(lacks('pytest'))('pytest', () => {
  it('lists each test once, whatever its kind', async () => {
    const root = folderWith({ 'tests/test_a.py': EVERY_KIND, 'inner.py': RED });
    const result = await run(root, 'python3 -m pytest -q');
    expect(statuses(result)).toEqual({
      'tests/test_a.py::TestCart > test_adds[a::b]': 'failed',
      'tests/test_a.py::TestCart > test_adds[c]': 'passed',
      'tests/test_a.py::Old > test_sub': 'failed',
      'tests/test_a.py::test_setup': 'failed',
      'tests/test_a.py::test_teardown': 'failed',
      'tests/test_a.py::test_skip': 'skipped',
      'tests/test_a.py::test_xfail': 'skipped',
      'tests/test_a.py::test_xpass': 'passed',
      'tests/test_a.py::test_starts_pytest': 'passed',
    });
    expect(messageOf(result, 'test_setup')).toBe('RuntimeError: no database');
    expect(result.incomplete).toBeUndefined();
  });

  it('names a conftest.py that does not load', async () => {
    const result = await run(folderWith({ 'test_a.py': GREEN, 'conftest.py': 'import gone\n' }), 'pytest');
    expect(result.unloaded).toEqual([{ file: 'conftest.py', message: expect.stringContaining("named 'gone'") }]);
    expect(result).toMatchObject({ outcome: 'failed', tests: [], incomplete: expect.any(String) });
  });

  it.each([
    ['pytest', 'import os\ndef test_leaves():\n    os._exit(0)\n'],
    ['pytest', 'import pytest\ndef test_leaves():\n    pytest.exit("bye", returncode=0)\n'],
    ['pytest missing.py', ''],
  ])('does not pass a run that stops early: %s %j', async (command, text) => {
    const result = await run(folderWith({ 'test_a.py': text + GREEN }), command);
    expect(result).toMatchObject({ outcome: 'failed', incomplete: expect.any(String) });
  });

  it('knows a project with no tests, and a Python with no pytest', async () => {
    expect(await run(folderWith({}), 'pytest -qq')).toMatchObject({ outcome: 'no_tests', exitCode: 5 });
    expect(await run(folderWith({}), 'python3 -S -m pytest')).toMatchObject({ outcome: 'cannot_start', tests: null });
  });

  it('runs every test, whatever an earlier run left in its cache', async () => {
    const root = folderWith({ 'test_a.py': RED + GREEN });
    for (const command of ['pytest --stepwise', 'pytest --last-failed']) {
      expect(Object.values(statuses(await run(root, command)))).toEqual(['failed', 'passed']);
    }
  });

  it('knows the files of tests outside its rootdir, whose ids are alike', async () => {
    const root = folderWith({
      'config/pytest.ini': '[pytest]\n',
      'test_a.py': GREEN,
      'test_b.py': 'def test_green():\n    assert 0\n',
      'test_c.py': 'import gone\n',
    });
    const command = 'pytest -c config/pytest.ini test_a.py test_b.py test_c.py';
    const result = await run(root, command);
    expect(statuses(result)).toEqual({ 'test_a.py::test_green': 'passed', 'test_b.py::test_green': 'failed' });
    expect(result.unloaded.map(({ file }) => file)).toEqual(['test_c.py']);
    expect(statuses(await run(root, command, { files: ['test_a.py'] }))).toEqual({ 'test_a.py::test_green': 'passed' });
  });

  it('is seen with autoloading off, beside the plugins that the command names', async () => {
    const clean = `import os
def test_clean(mine):
    assert os.environ["PYTEST_PLUGINS"] == "own"
    assert not [name for name, value in os.environ.items() if "neuralrelay-observers" in value]\n`;
    const root = folderWith({ 'lib/own.py': 'import pytest\n@pytest.fixture\ndef mine(): pass\n', 'test_a.py': clean });
    const result = await run(root, 'PYTHONPATH=lib PYTEST_PLUGINS=own PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest');
    expect([result.outcome, statuses(result)]).toEqual(['passed', { 'test_a.py::test_clean': 'passed' }]);
  });

  it('runs only the files asked for, behind make and a PYTHONPATH of its own', async () => {
    const makefile = 'test:\n\tPYTHONPATH=src pytest test_a.py test_b.py\n';
    const root = folderWith({
      Makefile: makefile,
      'src/m.py': '',
      'test_a.py': `import m\n${GREEN}`,
      'test_b.py': RED,
    });
    const result = await run(root, 'make test', { files: ['test_a.py'] });
    expect(statuses(result)).toEqual({ 'test_a.py::test_green': 'passed' });
    expect(result).toMatchObject({ outcome: 'passed', whole: false });
  });
});

// The same script installs uv and pytest's plugins.
describe.skipIf(lacks('uv', 'coverage'))('pytest with plugins', () => {
  it.each(['uv run --offline --no-project pytest', 'pytest -n 2'])('traces %s harmlessly', async (command) => {
    const root = folderWith(SIGN);
    const result = await run(root, `${command} -W error -p no:cacheprovider`, {
      watch: await watching(root, 'sign.py'),
    });
    expect([result.outcome, statuses(result)]).toEqual(['passed', { 'test_a.py::test_plus': 'passed' }]);
    expect(linesByTest(result)).toEqual({ plus: [2, 4] });
    expect(namesAtTop(root).filter((name) => name !== '__pycache__')).toEqual(Object.keys(SIGN).sort());
  });

  it('reads the coverage that the project asks for, and keeps its threshold for a whole run', async () => {
    const root = folderWith(SIGN);
    const result = await run(root, 'pytest --cov=.', { coverage: true, watch: await watching(root, 'sign.py') });
    expect([result.outcome, linesNotRun(result, 'sign.py')]).toEqual(['failed', [3]]);
    const report = readFileSync(join(root, '.coverage'));
    expect((await run(root, 'pytest --cov=.', { files: ['test_a.py'] })).outcome).toBe('passed');
    expect(readFileSync(join(root, '.coverage')).equals(report)).toBe(true);
  });

  it('counts a test that was run again once', async () => {
    const flaky = 'runs = []\ndef test_flaky():\n    runs.append(1)\n    assert len(runs) > 1\n';
    const result = await run(folderWith({ 'test_a.py': flaky + RED }), 'pytest --reruns 1');
    expect(statuses(result)).toEqual({ 'test_a.py::test_flaky': 'passed', 'test_a.py::test_red': 'failed' });
  });
});
