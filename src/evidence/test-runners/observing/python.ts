import { FOLDER_PREFIX, HOLDS_PATHS, PRELOAD } from './environment.ts';

export const PYTHON_SHARED = String.raw`"""What the observers in Python share. The entries are those of NeuralRelay's observing/report.ts."""
import json
import os
import re
import time

with open(os.path.join(os.path.dirname(__file__), os.pardir, "settings.json"), encoding="utf-8") as source:
    SETTINGS = json.load(source)

# Set once a runner has this process. Any other runner in it is one that a test started.
claimed_by = None


def claim(runner):
    global claimed_by
    if claimed_by is None:
        claimed_by = runner
        remove_observers()
    return claimed_by == runner


def remove_observers():
    for name, value in list(os.environ.items()):
        theirs = value
        if name == "PYTEST_PLUGINS":
            theirs = ",".join(plugin for plugin in value.split(",") if plugin != "neuralrelay_pytest")
        elif name == "NODE_OPTIONS":
            theirs = re.sub(r'${PRELOAD.source}', "", value).strip()
        elif re.match(r"${HOLDS_PATHS.source}", name):
            theirs = os.pathsep.join(entry for entry in value.split(os.pathsep) if "${FOLDER_PREFIX}" not in entry)
        if theirs and theirs != value:
            os.environ[name] = theirs
        elif value and not theirs:
            del os.environ[name]


def open_report(runner, run):
    name = "%d-%d.jsonl" % (time.time() * 1000, os.getpid())
    report = open(os.path.join(SETTINGS["folder"], "reports", name), "ab", buffering=0)
    variant = os.environ.get("TOX_ENV_NAME", "")

    def write(dumps=json.dumps, **entry):
        report.write(dumps(dict(entry, variant=variant)).encode("ascii") + b"\n")

    write.close = report.close
    write(type="start", runner=runner, run=str(run))
    return write


def promise_sign_of_life():
    path = os.path.join(SETTINGS["folder"], "starting", str(os.getpid()))
    open(path, "w").close()
    return lambda: os.remove(path)
`;

export const SITE_CUSTOMIZE = `"""Runs first in every Python process of a check. Most import nothing that is watched, and are left as they are."""
import os
import sys

HERE = os.path.dirname(__file__)


def observe_unittest(module):
    import neuralrelay_unittest

    neuralrelay_unittest.observe(module)


def observe_tox(_module):
    """tox builds the environment of each command anew. This puts the observers into it."""
    import subprocess

    start = subprocess.Popen.__init__

    def start_observed(self, *args, **options):
        if options.get("env") is not None:
            own = options["env"].get("PYTHONPATH")
            if HERE not in (own or ""):
                options["env"] = dict(options["env"], PYTHONPATH=os.pathsep.join([HERE, own] if own else [HERE]))
        start(self, *args, **options)

    # Not in a test of the project's that imports tox.
    if HERE in os.environ.get("PYTHONPATH", ""):
        subprocess.Popen.__init__ = start_observed


class AfterImport:
    watched = {"unittest.suite": observe_unittest, "tox": observe_tox}

    def find_spec(self, name, path=None, target=None):
        observe = self.watched.pop(name, None)
        spec = observe and PathFinder.find_spec(name, path)
        if not spec or not hasattr(spec.loader, "path"):
            return None
        execute = spec.loader.exec_module

        def execute_and_observe(module):
            del spec.loader.exec_module
            execute(module)
            try:
                observe(module)
            except Exception:
                pass  # The tests must still run. They then go by their exit code.

        spec.loader.exec_module = execute_and_observe
        return spec


if sys.version_info >= (3, 6):
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    if "unittest.suite" in sys.modules:
        observe_unittest(sys.modules["unittest.suite"])
    sys.meta_path.insert(0, AfterImport())

    # Python runs only the first file of this name.
    later = sys.path[sys.path.index(HERE) + 1 :] if HERE in sys.path else []
    displaced = PathFinder.find_spec("sitecustomize", later)
    if displaced:
        displaced.loader.exec_module(module_from_spec(displaced))
`;
