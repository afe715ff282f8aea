import { join, posix, relative, sep } from 'node:path';
import { systemPython } from '../../../project/copy/python.ts';
import { hasAny, isOnPath, textIn } from '../../../project/manifests.ts';
import { namesIn } from '../../../project/paths.ts';
import type { Found } from './ecosystems.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'tox.ini', 'pytest.ini', 'Pipfile', 'requirements.txt'];
const VENV_PROGRAMS = ['.venv/bin', '.venv/Scripts', 'venv/bin', 'venv/Scripts'];
const TEST_FILE = /^(test_.*|.*_test)\.py$/;

export function pythonChecks(folder: string, root: string): Found[] {
  const isProject = hasAny(folder, ...MANIFESTS);
  const testFolder = ['.', 'tests', 'test'].find((name) => holdsTests(join(folder, name), name === '.' ? 0 : 2));
  // A subfolder with tests and no manifest is a package of the root's, not a project.
  if (!isProject && (folder !== root || testFolder === undefined)) return [];

  const settings = [...MANIFESTS, 'requirements-dev.txt'].map((name) => textIn(folder, name)).join('\n');
  const { command, has } = environmentOf(folder, root, settings);
  const found: Found[] = [];

  const namesPytest = /\bpytest\b/.test(settings) || hasAny(folder, 'pytest.ini', 'conftest.py', 'tests/conftest.py');
  if (!namesPytest && hasAny(folder, 'manage.py')) {
    found.push({ kind: 'test', run: `${command('python')} manage.py test` });
  } else if (!has('pytest') && /^\[(testenv|tool\.tox)/m.test(settings) && isOnPath('tox')) {
    // Only tox knows what these tests need. `py` is its one environment for the Python at hand.
    found.push({ kind: 'test', run: 'tox -e py' });
  } else if (namesPytest || (testFolder !== undefined && has('pytest'))) {
    found.push({ kind: 'test', run: command('pytest') });
  } else if (testFolder !== undefined) {
    const start = testFolder === '.' || hasAny(folder, `${testFolder}/__init__.py`) ? '' : ` -s ${testFolder}`;
    found.push({ kind: 'test', run: `${command('python')} -m unittest discover${start}` });
  }

  if (has('ruff') && (/^\[tool\.ruff/m.test(settings) || hasAny(folder, 'ruff.toml', '.ruff.toml'))) {
    found.push({ kind: 'lint', run: `${command('ruff')} check --no-fix .` });
  }
  if (has('mypy') && (/^\[(tool\.)?mypy\]/m.test(settings) || hasAny(folder, 'mypy.ini', '.mypy.ini'))) {
    found.push({ kind: 'types', run: `${command('mypy')} .` });
  }
  return found;
}

/** The command that starts the project's own Python in `folder`. Not `uv run`, which may fetch one and install. */
export function pythonCommand(folder: string, root: string): string {
  const command = environmentOf(folder, root, '').command('python');
  return command.startsWith('uv ') ? plainPython(venvOf(folder, root)) : command;
}

function holdsTests(folder: string, depth: number): boolean {
  return namesIn(folder).some(
    (name) => TEST_FILE.test(name) || (depth > 0 && !name.includes('.') && holdsTests(join(folder, name), depth - 1)),
  );
}

interface Environment {
  command: (tool: string) => string;
  has: (tool: string) => boolean;
}

function environmentOf(folder: string, root: string, settings: string): Environment {
  const locks = { uv: 'uv.lock', poetry: 'poetry.lock', pdm: 'pdm.lock', pipenv: 'Pipfile.lock' };
  // The members of a uv workspace share the lock at its root.
  const isLocked = (lock: string): boolean => hasAny(folder, lock) || (lock === locks.uv && isUvWorkspace(root));
  const [manager] = Object.entries(locks).find(([name, lock]) => isLocked(lock) && isOnPath(name)) ?? [];
  if (manager !== undefined) {
    return {
      command: (tool) => [manager, 'run', ...(manager === 'uv' ? uvOptions(folder, tool) : []), tool].join(' '),
      has: (tool) => new RegExp(`^${tool} *=|["']${tool}\\b`, 'm').test(settings),
    };
  }

  const venv = venvOf(folder, root);
  const python = plainPython(venv);
  return {
    // With -m, pytest can import a project that is not installed.
    command: (tool) => ({ python, pytest: `${python} -m pytest` })[tool] ?? posix.join(venv ?? '', tool),
    has: (tool) => (venv ? hasProgram(folder, `${venv}/${tool}`) : isOnPath(tool)),
  };
}

function venvOf(folder: string, root: string): string | undefined {
  return ['.', relative(folder, root).replaceAll(sep, '/')]
    .flatMap((parent) => VENV_PROGRAMS.map((path) => posix.join(parent, path)))
    .find((path) => hasProgram(folder, `${path}/python`));
}

function hasProgram(folder: string, path: string): boolean {
  return hasAny(folder, path, `${path}.exe`);
}

function plainPython(venv: string | undefined): string {
  return venv ? `${venv}/python` : systemPython();
}

function isUvWorkspace(folder: string): boolean {
  return hasAny(folder, 'uv.lock') && /^\[tool\.uv\.workspace\]/m.test(textIn(folder, 'pyproject.toml'));
}

/** Unless it is told more, `uv run` installs one package, and of its optional lists only the group `dev`. */
function uvOptions(folder: string, tool: string): string[] {
  const tables = textIn(folder, 'pyproject.toml').split(/^(?=\[)/m);
  const listsWithTool = (table: string): string[] =>
    (tables.find((text) => text.startsWith(`[${table}]`)) ?? '')
      .split(/^(?=[\w-]+ *=)/m)
      .filter((list) => new RegExp(`^[^#\\n]*["']${tool}\\b`, 'm').test(list))
      .flatMap((list) => /^[\w-]+/.exec(list)?.[0] ?? []);
  const pick = (option: string, lists: string[]): string[] =>
    lists.length === 0 ? [] : [`${option}=${lists.find((name) => name.startsWith('test')) ?? lists[0]}`];

  const groups = listsWithTool('dependency-groups');
  const isThere = groups.includes('dev') || listsWithTool('tool.uv').length > 0;
  const list = [...pick('--group', groups), ...pick('--extra', listsWithTool('project.optional-dependencies'))];
  return [...(isUvWorkspace(folder) ? ['--all-packages'] : []), ...(isThere ? [] : list.slice(0, 1))];
}
