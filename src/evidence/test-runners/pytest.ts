export const PYTEST_PLUGIN = String.raw`"""Tells NeuralRelay what pytest ran."""
import os
import warnings

import pytest

import neuralrelay_tracing
from neuralrelay_observing import SETTINGS, claim, open_report, promise_sign_of_life

observers = []


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    if observers or "PYTEST_CURRENT_TEST" in os.environ or not claim("pytest"):
        yield
        return
    show_life = promise_sign_of_life()
    observer = Observer(early_config)
    show_life()
    observers.append(observer)
    early_config.pluginmanager.register(observer)
    outcome = yield
    error = outcome.excinfo and outcome.excinfo[1]
    if error and hasattr(error, "path"):
        observer.write(type="unloaded", file=str(error.path), message=str(error))


def failure_of(report):
    lines = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E  ")]
    crash = getattr(report.longrepr, "reprcrash", None)
    return (getattr(crash, "message", None) or "\n".join(lines) or report.longreprtext)[:8000]


def file_of(node):
    return str(getattr(node, "path", None) or node.fspath)


def place_of(path, nodeid):
    name, bracket, parameters = nodeid.partition("::")[2].partition("[")
    titles = name.split("::") if name else [os.path.basename(path)]
    titles[-1] += bracket + parameters
    return path, titles


class Observer:
    def __init__(self, config):
        self.config = config
        self.results = {}
        self.finished = set()
        self.was_interrupted = False
        # A worker of pytest-xdist traces its tests, and leaves its results to the controller.
        self.is_worker = "PYTEST_XDIST_WORKER" in os.environ
        self.write = open_report("pytest", os.getppid() if self.is_worker else os.getpid())
        # See skipsOwnCoverage in NeuralRelay's observing/report.ts.
        if SETTINGS["files"] is not None:
            config.known_args_namespace.cov_source = []
        self.has_own_coverage = bool(getattr(config.known_args_namespace, "cov_source", None))
        self.note_trace = neuralrelay_tracing.start()
        self.place = ()
        if self.is_worker:
            self.write(type="end")

    def key_of(self, report):
        """An id does not tell the file of a test outside the rootdir. Only a crashed worker's report has nothing else."""
        by_id = os.path.join(str(self.config.rootdir), report.nodeid.split("::")[0])
        return getattr(report, "neuralrelay_file", by_id), report.nodeid

    def write_test(self, key, status, message=""):
        path, titles = place_of(*key)
        self.write(type="test", file=path, titles=titles, status=status, message=message)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        outcome = yield
        if not outcome.excinfo:
            outcome.get_result().neuralrelay_file = file_of(collector)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item):
        outcome = yield
        if not outcome.excinfo:
            outcome.get_result().neuralrelay_file = file_of(item)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item):
        self.note_trace()
        self.place = place_of(file_of(item), item.nodeid)
        yield
        self.note_trace(*self.place)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        yield
        # It is made for one test, and the others of the file share it.
        if fixturedef.scope != "function":
            self.note_trace(*self.place[:1])

    def pytest_configure(self, config):
        # One red test, or one file that does not import, must not hide the others.
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        if SETTINGS["files"] is not None:
            self.write(type="narrowed")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(self):
        outcome = yield
        if SETTINGS["files"] is None or outcome.excinfo:
            return
        # A file that the command names must stay collectable, or pytest calls it not found.
        for collector in outcome.get_result():
            if os.path.realpath(file_of(collector)) not in SETTINGS["files"]:
                collector.collect = list

    def pytest_collectreport(self, report):
        key = self.key_of(report)
        if self.is_worker or report.passed or key in self.results:
            return
        self.results[key] = None
        if report.failed:
            self.write(type="unloaded", file=key[0], message=failure_of(report))
        else:
            self.write_test(key, "skipped")

    def pytest_runtest_logreport(self, report):
        if self.is_worker:
            return
        key = self.key_of(report)
        status, message = self.results.get(key) or (None, "")
        is_subtest = hasattr(report, "context")
        # Each plugin that tries a test again has its own word for the attempt that failed.
        if report.outcome not in ("passed", "failed", "skipped"):
            status = None
        elif report.failed and status != "failed":
            status, message = "failed", failure_of(report)
        elif status is None and not is_subtest and (report.skipped or report.when == "call"):
            status = report.outcome
        self.results[key] = (status, message)
        # A test whose worker crashed has no teardown.
        if status and report.when not in ("setup", "call") and key not in self.finished:
            self.finished.add(key)
            self.write_test(key, status, message)

    def pytest_sessionfinish(self, session, exitstatus):
        self.save_coverage()
        if self.is_worker or self.config.option.collectonly:
            return
        left = session.testscollected - len(self.finished)
        is_cut_short = left > 0 and (session.shouldfail or session.shouldstop or self.was_interrupted)
        if is_cut_short or exitstatus in (2, 3, 4):
            reason = "pytest stopped after %d of %d tests." % (len(self.finished), session.testscollected)
            self.write(type="incomplete", reason=reason)

    def pytest_keyboard_interrupt(self):
        self.was_interrupted = True

    def save_coverage(self):
        if not SETTINGS["coverage"] or not self.has_own_coverage or self.is_worker:
            return
        path = os.path.join(SETTINGS["folder"], "coverage", str(os.getpid()))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                own = self.config.pluginmanager.get_plugin("_cov").cov_controller.cov
                own.lcov_report(outfile=path, ignore_errors=True)
            self.write(type="coverage", file=path, base=os.getcwd())
        except Exception:
            pass  # Coverage only informs. Its absence is no reason to fail the tests.

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config):
        # What an earlier run left in the cache must not choose the tests.
        vars(config.option).update(lf=False, stepwise=False, stepwise_skip=False, stepwise_reset=False)
        outcome = yield
        if not outcome.excinfo:
            self.write(type="end")
`;

/** For a shell that has just put the plugin's folder on PYTHONPATH. With autoloading off, only a named plugin is loaded. */
export const NAME_PYTEST_PLUGIN = `if [ -n "$PYTEST_DISABLE_PLUGIN_AUTOLOAD" ]; then
  export PYTEST_PLUGINS="neuralrelay_pytest\${PYTEST_PLUGINS:+,$PYTEST_PLUGINS}"
fi`;
