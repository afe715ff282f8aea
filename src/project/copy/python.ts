// Where a project's Python packages are, which is often outside it, and how they are kept from leading back to it.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, posix, resolve } from 'node:path';
import { promisify } from 'node:util';
import { platform } from '../../processes/platforms/current.ts';
import { isOnPath, textIn } from '../manifests.ts';
import { fromRoot, isFile, namesIn } from '../paths.ts';
import { environmentAt } from './environment.ts';
import { readRecord } from './record.ts';
import { type Move, namesFolder } from './relocation.ts';

const PRINT_FOLDERS = 'import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\\n")';
/** These name an environment by the project's path, so a copy would find none. Both prefer a `.venv`. */
const ASK_FOR_ENVIRONMENT = {
  'poetry.lock': ['poetry', 'env', 'info', '--path'],
  'Pipfile.lock': ['pipenv', '--venv'],
};
const MANIFEST = /^([^/]+\/){0,2}(pyproject\.toml|Pipfile)$/;

const answers = new Map<string, Promise<string[]>>();

/** Where the project's Python code came from. `unknown` where no process told, as when a command replaces PYTHONPATH. */
export type PythonOrigin = 'copy' | 'original' | 'unknown';

// A Python that is not copied, such as conda's, may have the project installed in editable mode. That names the
// original by its full path, so tests in a copy would import the original's source.
const SITE_CUSTOMIZE = `"""Leads imports from a project into its copy, and notes where code really comes from."""
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from os import mkdir  # Held from here on, because tests replace such things with mocks.

HERE = os.path.dirname(__file__)
with open(os.path.join(HERE, "folders"), encoding="utf-8") as folders:
    COPY, *ORIGINALS = folders.read().split("\\0")
ENVIRONMENTS = {sys.prefix, sys.base_prefix}
noted = set()


def is_in(path, folder):
    return (path + os.sep).startswith(folder + os.sep)


def holder(path, folders):
    """The folder of these that has the path among its own code. Packages installed there are not that."""
    for folder in folders:
        installed = [place for place in ENVIRONMENTS if place != folder and is_in(place, folder)]
        if is_in(path, folder) and not any(is_in(path, place) for place in installed):
            return None if os.sep + "site-packages" in path[len(folder) :] else folder
    return None


def moved(path):
    original = None if is_in(path, COPY) else holder(path, ORIGINALS)
    return path if original is None else COPY + path[len(original) :]


def note_origin(event, arguments):
    if event != "exec":
        return
    path = getattr(arguments[0], "co_filename", "")
    origin = "copy" if holder(path, [COPY]) else "original" if holder(path, ORIGINALS) else None
    if origin and origin not in noted:
        noted.add(origin)
        try:
            mkdir(HERE + os.sep + origin)
        except OSError:
            pass  # Another process has noted it.


sys.path[:] = [moved(path) for path in sys.path]
for name, module in list(sys.modules.items()):
    # The finders of setuptools.
    if name.startswith("__editable__"):
        packages = getattr(module, "MAPPING", {})
        packages.update({package: moved(path) for package, path in packages.items()})
        for paths in getattr(module, "NAMESPACES", {}).values():
            paths[:] = [moved(path) for path in paths]

if hasattr(sys, "addaudithook"):
    sys.addaudithook(note_origin)

displaced = PathFinder.find_spec("sitecustomize", [path for path in sys.path[sys.path.index(HERE) :] if path != HERE])
if displaced:
    displaced.loader.exec_module(module_from_spec(displaced))
`;

/** The lines that a program prints; none where it fails. */
function ask([program = '', ...args]: string[], cwd: string): Promise<string[]> {
  const env = environmentAt(cwd);
  const key = [program, cwd, env.PATH].join('\n');
  const answer =
    answers.get(key) ??
    promisify(execFile)(program, args, { cwd, env, timeout: 30_000 }).then(
      ({ stdout }) => stdout.trim().split(/\r?\n/),
      () => [],
    );
  answers.set(key, answer);
  return answer;
}

/** On Windows an environment has no `python3`, and the one on the path only opens the Store. */
export function systemPython(): string {
  return platform.isPosix && isOnPath('python3') ? 'python3' : 'python';
}

/** Those of the Python on the path. Asked, because under pyenv or asdf it is nowhere near its packages. */
export function sitePackagesAt(folder: string): Promise<string[]> {
  return ask([systemPython(), '-I', '-c', PRINT_FOLDERS], folder);
}

/** Those of the virtual environments that a folder may have. */
export function sitePackagesIn(folder: string): string[] {
  return ['.venv', 'venv', 'env']
    .map((name) => join(folder, name))
    .flatMap((venv) => [join(venv, 'Lib'), ...namesIn(join(venv, 'lib')).map((version) => join(venv, 'lib', version))])
    .map((library) => join(library, 'site-packages'));
}

/** Whether an editable install among these packages leads to one of the trees. */
export function hasEditableInstall(sitePackages: string, trees: readonly string[]): boolean {
  return namesIn(sitePackages)
    .filter((name) => /\.(pth|egg-link)$|^_.*editable.*\.py$/.test(name))
    .some((name) => trees.some((tree) => namesFolder(textIn(sitePackages, name), tree)));
}

/** The virtual environments that belong to the project and lie outside it, each with its place in the copy. */
export async function outsideEnvironments(roots: Move, files: readonly string[]): Promise<Move[]> {
  const folders = new Set(files.filter((file) => MANIFEST.test(file)).map((file) => posix.dirname(file)));
  const found: Move[] = [];
  for (const folder of folders) {
    const from = await environmentFor(resolve(roots.from, folder));
    const isOutside = from && isFile(join(from, 'pyvenv.cfg')) && fromRoot(roots.from, from) === undefined;
    if (isOutside && !found.some((other) => other.from === from))
      found.push({ from, to: resolve(roots.to, folder, '.venv') });
  }
  return found;
}

async function environmentFor(folder: string): Promise<string | undefined> {
  if (existsSync(join(folder, '.venv'))) return undefined;
  const ofUv = environmentAt(folder).UV_PROJECT_ENVIRONMENT;
  if (ofUv && isAbsolute(ofUv) && existsSync(join(folder, 'uv.lock'))) return ofUv;
  const question = Object.entries(ASK_FOR_ENVIRONMENT).find(([lock]) => existsSync(join(folder, lock)))?.[1];
  return question && (await ask(question, folder)).at(-1);
}

/**
 * Returns the folder to put on PYTHONPATH. Python runs `sitecustomize` in every process, once the installs have added
 * their folders. The copy's own folders there would not do: a module that it lacks would still be found in the original.
 */
export function makeDetour(top: string, originals: readonly string[]): string {
  const folder = join(dirname(top), 'neuralrelay-python');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  writeFileSync(join(folder, 'sitecustomize.py'), SITE_CUSTOMIZE);
  writeFileSync(join(folder, 'folders'), [top, ...originals].join('\0'));
  return folder;
}

/** For all that has run in the copy since it was filled. Undefined where it needs no detour. */
export function pythonOrigin(top: string): PythonOrigin | undefined {
  const folder = readRecord(top)?.pythonDetour;
  if (folder === undefined) return undefined;
  return (['original', 'copy'] as const).find((origin) => existsSync(join(folder, origin))) ?? 'unknown';
}
