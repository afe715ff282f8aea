import { execFileSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { type Files, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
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

afterEach(() => vi.unstubAllEnvs());

const byPath = (root: string): Files => ({ 'calc.pth': `${root}/src` });

async function measureWith(place: string, install: (root: string) => Files, command = 'python -m pytest') {
  const root = repositoryWith(PROJECT);
  const venv = join(place === 'inside' ? root : scratchFolder(), '.venv');
  execFileSync('python3', ['-m', 'venv', '--without-pip', '--system-site-packages', venv]);
  vi.stubEnv('PATH', `${venv}/bin${delimiter}${process.env.PATH}`);
  const purelib = 'import sysconfig; print(sysconfig.get_path("purelib"))';
  writeFiles(execFileSync('python', ['-c', purelib], { encoding: 'utf8' }).trim(), install(root));
  return (await startRun(root, { checks: [check('test', command)] })).attempt(CHANGE);
}

describe.skipIf(lacks('pytest', 'python3'))('new tests of a project that is installed in editable mode', () => {
  it.each([
    ['a finder of any kind', 'inside', (root: string) => finder('_calc_editable', root)],
    ['a path', 'outside', byPath],
    ['a finder', 'outside', (root: string) => finder('__editable___calc_finder', root)],
  ])('are run without the change, where the install is %s %s the project', async (_kind, place, install) => {
    const measured = await measureWith(place, install);
    expect(informing(measured)).toEqual(['test_passes_without_change tests/test_new.py::test_idle']);
    expect(measured.tests.filter((test) => test.passesWithoutChange === false)).toHaveLength(2);
  });

  it.each([
    ['a finder of another kind', () => measureWith('outside', (root) => finder('_calc_editable', root))],
    [
      'a command that replaces PYTHONPATH',
      () => measureWith('outside', byPath, 'PYTHONPATH=$(echo $PYTHONPATH | cut -d: -f2) python -m pytest'),
    ],
  ])('are not judged with %s, in a Python outside the project', async (_kind, measure) => {
    const measured = await measure();
    expect(informing(measured)).toEqual(['not_checked test: new tests']);
    expect(found(measured, 'not_checked')?.message).toMatch(/^3 new .* editable install/);
  });
});
