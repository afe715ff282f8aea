export const PYTHON_TRACER = String.raw`"""Tells NeuralRelay which of the watched statements each test ran. The entries are those of tracing/traces.ts."""
import contextlib
import functools
import json
import os
import sys
import threading
from os.path import basename, join, realpath

from neuralrelay_observing import SETTINGS

WATCH = SETTINGS.get("watch") or {"points": []}
IN_FUNCTION = 1  # The flag CO_OPTIMIZED, which modules and class bodies lack.
STARTS_A_PROCESS = {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"}
RUNS_NO_SOURCE = {"git", "uname", "file", "ldconfig"}
# These start processes without telling audit hooks.
SILENT_STARTERS = ("multiprocessing.popen_spawn_posix", "multiprocessing.popen_forkserver", "multiprocessing.popen_spawn_win32")


@functools.lru_cache(None)
def start():
    """Returns a function that gives all that ran since its last call to a test file and titles, or to loading."""
    try:
        return Tracer().note if WATCH["points"] else tell_of_rival
    except Exception:
        return ignore  # The tests must still run.


def tell_of_rival(*_):
    """With nothing to watch. The project's coverage may start after this module does."""
    if not hasattr(sys, "monitoring") and sys.gettrace() is not None:
        with contextlib.suppress(Exception):
            open_trace().write(b'{"takesCoverage": true}\n')


@functools.lru_cache(None)
def open_trace():
    return open(join(SETTINGS["folder"], "traces", "%d.jsonl" % os.getpid()), "ab", buffering=0)


def ignore(*_):
    pass


class Tracer:
    def __init__(self):
        self.output = open_trace()
        self.watched = {}
        for index, point in enumerate(WATCH["points"]):
            lines = self.watched.setdefault(realpath(join(SETTINGS["root"], point["path"])), {})
            for line in range(point["line"], point["lastLine"] + 1):
                lines.setdefault((line, point["inFunction"]), []).append(index)
        self.names = {basename(path) for path in self.watched}
        self.known = {}
        self.forget()
        # What was imported before now has run its first lines unseen.
        for module in list(sys.modules.values()):
            path = type(module) is type(sys) and vars(module).get("__file__")
            for (_, in_function), indexes in self.lines_of(path).items() if isinstance(path, str) else ():
                self.ran.update(() if in_function else indexes)
        self.is_watching = self.monitor() if hasattr(sys, "monitoring") else self.trace()
        sys.addaudithook(self.audit)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.forget)

    def forget(self):
        self.ran = set()
        self.has_child = False

    def lines_of(self, path):
        if path not in self.known:
            self.known[path] = self.find(path) if basename(path) in self.names else {}
        return self.known[path]

    def find(self, path):
        if "site-packages" not in path:
            return self.watched.get(realpath(path), {})
        # tox, for one, tests an installed copy of the source.
        for original, lines in self.watched.items():
            try:
                with open(path, "rb") as copy, open(original, "rb") as source:
                    if basename(original) == basename(path) and copy.read() == source.read():
                        return lines
            except Exception:
                pass  # A test may have replaced open.
        return {}

    def mark(self, code, line):
        self.ran.update(self.lines_of(code.co_filename).get((line, bool(code.co_flags & IN_FUNCTION)), ()))

    def monitor(self):
        """Each line of a watched file is heard of once in a test, and each other function once in all."""
        monitoring = sys.monitoring
        events = monitoring.events
        tool = next(number for number in (4, 3) if monitoring.get_tool(number) is None)
        silenced = {}

        def on_start(code, _offset):
            if self.lines_of(code.co_filename):
                monitoring.set_local_events(tool, code, events.LINE)
            return monitoring.DISABLE

        def on_line(code, line):
            self.mark(code, line)
            silenced[id(code)] = code
            return monitoring.DISABLE

        def listen_again():
            while silenced:
                code = silenced.popitem()[1]
                monitoring.set_local_events(tool, code, 0)
                monitoring.set_local_events(tool, code, events.LINE)
            return True

        monitoring.use_tool_id(tool, "neuralrelay")
        monitoring.register_callback(tool, events.PY_START, on_start)
        monitoring.register_callback(tool, events.LINE, on_line)
        monitoring.set_events(tool, events.PY_START)
        return listen_again

    def trace(self):
        """Before Python 3.12 there is one tracer at a time, and the project's coverage may be it."""

        def on_call(frame, _event, _argument):
            return on_line if self.lines_of(frame.f_code.co_filename) else None

        def on_line(frame, event, _argument):
            if event == "line":
                self.mark(frame.f_code, frame.f_lineno)
            return on_line

        def is_watching():
            other = sys.gettrace()
            if other is None or WATCH.get("comesFirst"):
                threading.settrace(on_call)
                sys.settrace(on_call)
            elif other is not on_call:
                self.write(takesCoverage=True)
            return other is on_call

        is_watching()
        return is_watching

    def audit(self, event, arguments):
        if event in STARTS_A_PROCESS and basename(str(arguments[0] if arguments else "")) not in RUNS_NO_SOURCE:
            self.has_child = True

    def write(self, dumps=json.dumps, **entry):
        self.output.write(dumps(entry).encode("ascii") + b"\n")

    def note(self, path=None, titles=()):
        ran, has_child = self.ran, self.has_child or any(name in sys.modules for name in SILENT_STARTERS)
        self.forget()
        is_partial = not self.is_watching() or has_child
        # While modules load, it is the runner that starts processes.
        self.write(file=path, titles=list(titles), ran=list(ran), isPartial=is_partial and path is not None)
`;
