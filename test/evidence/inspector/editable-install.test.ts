import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { type Files, repositoryWith, writeFiles } from '../../support/project.ts';
import { lacks } from '../../support/tools.ts';
import { check, found, informing, startRun } from './project.ts';

const PROJECT = {
  'src/calc/__init__.py': 'LIMIT = 1\n',
  'tests/test_old.py': 'import calc\ndef test_old():\n    assert calc.LIMIT\n',
  '.gitignore': '__pycache__\n.pytest_cache\n.venv\n',
};
const CHANGE = {
  'src/calc/__init__.py': 'LIMIT = 2\n',
  'src/calc/extra.py': '',
  'tests/test_extra.py': 'import calc.extra\ndef test_extra():\n    pass\n',
  'tests/test_new.py': `import calc
def test_limit():
    assert calc.LIMIT == 2
def test_idle():
    assert calc.LIMIT
`,
};

/** Finds the package, and each module in it, by a table of folders, as the finder of setuptools does. */
function finder(name: string, root: string): Files {
  const module = `import os, sys
from importlib.machinery import PathFinder
MAPPING = {"calc": ${JSON.stringify(`${root}/src/calc`)}}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name.partition(".")[0] == "calc":
            return PathFinder.find_spec(name, [MAPPING["calc"] if "." in name else os.path.dirname(MAPPING["calc"])])
sys.meta_path.append(Finder)
`;
  return { [`${name}.py`]: module, 'calc.pth': `import ${name}\n` };
}

const byPath = (root: string): Files => ({ 'calc.pth': `${root}/src` });

async function measureWith(install: (root: string) => Files, command = '.venv/bin/python -m pytest') {
  const root = repositoryWith(PROJECT);
  execFileSync('python3', ['-m', 'venv', '--without-pip', '--system-site-packages', '.venv'], { cwd: root });
  const purelib = 'import sysconfig; print(sysconfig.get_path("purelib"))';
  writeFiles(execFileSync(`${root}/.venv/bin/python`, ['-c', purelib], { encoding: 'utf8' }).trim(), install(root));
  return (await startRun(root, { checks: [check('test', command)] })).attempt(CHANGE);
}

describe.skipIf(lacks('pytest', 'python3'))('new tests of a project that is installed in editable mode', () => {
  it.each([
    ['a path', byPath],
    ['a finder', (root: string) => finder('__editable___calc_finder', root)],
  ])('are run without the change, where the install is %s', async (_kind, install) => {
    const measured = await measureWith(install);
    expect(informing(measured)).toEqual(['test_passes_without_change tests/test_new.py::test_idle']);
    expect(measured.tests.filter((test) => test.passesWithoutChange === false)).toHaveLength(2);
  });

  it.each([
    ['a finder of another kind', () => measureWith((root) => finder('_calc_editable', root))],
    [
      'a command that replaces PYTHONPATH',
      () => measureWith(byPath, 'PATH=.venv/bin:$PATH; PYTHONPATH=$(echo $PYTHONPATH | cut -d: -f1) python -m pytest'),
    ],
  ])('are not judged with %s', async (_kind, measure) => {
    const measured = await measure();
    expect(informing(measured)).toEqual(['not_checked test: new tests']);
    expect(found(measured, 'not_checked')?.message).toMatch(/^3 new .* editable install/);
  });
});
