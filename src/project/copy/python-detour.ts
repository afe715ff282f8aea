// A Python that is not copied, such as conda's, may have the project installed in editable mode. That names the
// original by its full path, so tests in a copy would import the original's source.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readRecord } from './record.ts';

/** Where the project's Python code came from. `unknown` where no process told, as when a command replaces PYTHONPATH. */
export type PythonOrigin = 'copy' | 'original' | 'unknown';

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
