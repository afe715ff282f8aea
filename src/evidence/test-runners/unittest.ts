export const UNITTEST_OBSERVER = String.raw`"""Tells NeuralRelay what a unittest suite ran, whichever runner calls it: unittest's own, Django's or another."""
import os
import re
import sys
import traceback

import neuralrelay_tracing
from neuralrelay_observing import SETTINGS, claim, open_report, promise_sign_of_life

OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}
running = []


def observe(module):
    call = module.BaseTestSuite.__call__

    def call_observed(suite, *args, **options):
        if running or not args or not claim("unittest"):
            return call(suite, *args, **options)
        running.append(suite)
        show_life = promise_sign_of_life()
        observer = Observer(suite, args[0])
        show_life()
        try:
            result = call(suite, *args, **options)
            observer.end()
            return result
        finally:
            running.pop()
            observer.write.close()

    module.BaseTestSuite.__call__ = call_observed


def parts_of(suite):
    """Django's parallel suite keeps its tests apart. Anything else without a list is a test."""
    return getattr(suite, "subsuites", getattr(suite, "_tests", None))


def walk(suite):
    yield suite
    for part in parts_of(suite) or []:
        yield from walk(part)


def stands_for_module(test):
    """The loader makes such a test of a module that fails to import, or that skips itself."""
    return type(test).__module__ == "unittest.loader"


def file_of_module(name):
    loaded = getattr(sys.modules.get(name), "__file__", None)
    stems = [os.path.join(folder, *name.split(".")) for folder in sys.path]
    candidates = [loaded] if loaded else [stem + end for stem in stems for end in (".py", os.sep + "__init__.py")]
    return next((os.path.realpath(path) for path in candidates if os.path.exists(path)), name)


def place_of(test):
    """Its file and its titles."""
    if hasattr(test, "_dt_test"):
        return os.path.realpath(test._dt_test.filename or "(doctest)"), [test.id() + " (doc)"]
    if stands_for_module(test):
        # A module that the command names is known by its last part alone.
        named = [word for word in sys.argv[1:] if test._testMethodName in re.split(r"[./]", word)]
        names = [test._testMethodName] + [re.sub(r"\.py$", "", word).replace("/", ".") for word in named]
        path = next((path for path in map(file_of_module, names) if os.path.isabs(path)), names[0])
        return path, [os.path.basename(path)]
    kind = type(test)
    prefix = "%s.%s." % (kind.__module__, kind.__qualname__)
    title = test.id()[len(prefix) :] if test.id().startswith(prefix) else test.id()
    return file_of_module(kind.__module__), [kind.__name__, title]


def narrow(suite):
    parts = parts_of(suite)
    if parts is None:
        return place_of(suite)[0] in SETTINGS["files"]
    parts[:] = [part for part in parts if narrow(part)]
    return bool(parts)


def describe(error):
    if not isinstance(error, tuple):
        return ""
    return "".join(traceback.format_exception_only(error[0], error[1]))[:8000]


class Observer:
    def __init__(self, suite, result):
        self.write = open_report("unittest", os.getpid())
        if SETTINGS["files"] is not None:
            self.write(type="narrowed")
            narrow(suite)
        for holder in [result] + [part for part in walk(suite) if hasattr(part, "subsuites")]:
            holder.failfast = False
        # Found now, before any test can replace what finding them needs.
        self.places = {}
        self.waiting = {}
        for test in walk(suite):
            if parts_of(test) is None:
                self.places[test.id()] = place_of(test)
                self.waiting[test.id()] = self.waiting.get(test.id(), 0) + 1
        self.results = {}
        for name, status in OUTCOMES.items():
            self.before(result, name, lambda test, error=None, *_, status=status: self.note(test, status, error))
        self.before(result, "addSubTest", lambda test, _, error: error and self.note(test, "failed", error))
        self.before(result, "stopTest", self.finish)
        self.trace(sys.modules["unittest.case"].TestCase, neuralrelay_tracing.start())

    def trace(self, case, note):
        """Around the test and not its result, which Django's parallel workers hand over only afterwards."""
        run = case.run
        inside = []

        def run_traced(test, *args, **options):
            place = None if inside else self.places.get(test.id())
            if place is None:
                return run(test, *args, **options)
            inside.append(test)
            # What ran since the last test set up this one's class.
            note(place[0], place[1][:-1])
            try:
                return run(test, *args, **options)
            finally:
                inside.pop()
                note(*place)

        note()
        if note is not neuralrelay_tracing.ignore:
            case.run = run_traced

    def before(self, result, name, listen):
        own = getattr(result, name, None)

        def listened(*args, **options):
            listen(*args, *options.values())
            return own(*args, **options)

        if own:
            setattr(result, name, listened)

    def note(self, test, status, error):
        if hasattr(test, "test_case"):
            # A subtest that is skipped. Its test is, unless it says otherwise later.
            self.results.setdefault(test.test_case.id(), (status, ""))
        elif test.id() not in self.places:
            self.note_fixture(test.id(), status, describe(error))
        elif self.results.get(test.id(), ("",))[0] != "failed":
            self.results[test.id()] = (status, describe(error))

    def note_fixture(self, name, status, message):
        """As in "setUpClass (shop.tests.CartTest)". A set-up's result is that of each test behind it."""
        fixture, _, scope = name.rstrip(")").partition(" (")
        covered = [test for test in self.places if test.startswith(scope + ".")]
        behind = [test for test in covered if self.waiting[test]] if fixture.startswith("setUp") else []
        for test in behind:
            self.write_test(test, status, message)
        if not behind:
            path = self.places[covered[0]][0] if covered else "(unittest)"
            self.write(type="fault" if status == "failed" else "test", file=path, titles=[name], status=status, message=message)

    def finish(self, test):
        if test.id() not in self.results:
            return
        status, message = self.results.pop(test.id())
        if stands_for_module(test) and status == "failed":
            self.waiting[test.id()] -= 1
            # The cause ends a traceback.
            cause = re.split(r"\n(?=\w)", message.strip())[-1]
            self.write(type="unloaded", file=self.places[test.id()][0], message=cause)
        else:
            self.write_test(test.id(), status, message)

    def write_test(self, name, status, message):
        path, titles = self.places[name]
        self.waiting[name] -= 1
        self.write(type="test", file=path, titles=titles, status=status, message=message)

    def end(self):
        left = sum(max(amount, 0) for amount in self.waiting.values())
        if left:
            self.write(type="incomplete", reason="unittest stopped with %d of its tests not run." % left)
        self.write(type="end")
`;
