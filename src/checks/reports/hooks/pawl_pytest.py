"""A pytest plugin that logs results for Pawl, one JSON object a line. It changes no option of the user's."""

import os
import re

import pytest
from pawl_log import MAX_MESSAGE, SETTINGS, Log, hide_hooks, is_ours

NO_RUN = (
    "version",
    "help",
    "markers",
    "collectonly",
    "cacheshow",
    "showfixtures",
    "show_fixtures_per_test",
    "setuponly",
    "setupplan",
)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config, args):
    # The JUnit report is only for when this plugin is absent, and would displace one in the user's ini file.
    args[:] = [arg for arg in args if arg != SETTINGS["junit"]]
    if not is_ours() or any(getattr(early_config.known_args_namespace, name, None) for name in NO_RUN):
        yield
        return
    root = getattr(early_config, "rootpath", None) or early_config.rootdir
    recorder = Recorder(str(root), args)
    early_config.pluginmanager.register(recorder)
    early_config.add_cleanup(hide_hooks())
    outcome = yield
    if outcome.excinfo:
        recorder.write(crash=str(outcome.excinfo[1]))


class Recorder(Log):
    def __init__(self, root, args):
        Log.__init__(self, "pytest", args)
        self.root = root
        self.running = {}

    def record(self, nodeid, status, message=None, extra=()):
        place, _, rest = nodeid.partition("::")
        address, bracket, parameters = rest.partition("[")
        names = address.split("::")
        names[-1] += bracket + parameters
        test = {"names": names + list(extra), "status": status, "message": message}
        path = os.path.normpath(os.path.join(self.root, place))
        if os.path.isfile(path):
            test["file"] = path
        else:
            test["names"].insert(0, place or "pytest")
        self.write(test=test)

    def pytest_collectreport(self, report):
        if report.failed:
            self.record(report.nodeid, "error", explain(report))

    def pytest_runtest_logreport(self, report):
        if report.when == "teardown":
            if report.nodeid in self.running:
                self.record(report.nodeid, *self.running.pop(report.nodeid))
            if report.failed:
                self.record(report.nodeid, "error", explain(report), ["teardown"])
            return
        status = status_of(report)
        # Subtests report under their test's id, and one failure decides.
        if status and self.running.get(report.nodeid, ("",))[0] != "fail":
            self.running[report.nodeid] = (status, explain(report) if report.failed else None)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session):
        outcome = yield
        for nodeid, result in self.running.items():
            self.record(nodeid, *result)
        # These two are how pytest itself stops early: for `--maxfail`, and after an error in collection.
        if not outcome.excinfo or outcome.excinfo[0].__name__ in ("Failed", "Interrupted"):
            self.write(end=True)
        else:
            self.write(crash=repr(outcome.excinfo[1]))

    def pytest_internalerror(self, excrepr):
        self.write(crash=str(excrepr)[-MAX_MESSAGE:])

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self):
        self.log.close()


def status_of(report):
    if report.failed:
        return "error" if report.when == "setup" else "fail"
    if report.skipped:
        return "todo" if hasattr(report, "wasxfail") else "skip"
    return "pass" if report.passed and report.when == "call" else None


def explain(report):
    """A traceback ends with its point, so that goes first."""
    text = report.longreprtext[-MAX_MESSAGE:]
    crash = getattr(report.longrepr, "reprcrash", None)
    # A file that does not load has no crash, only the line that pytest marks.
    points = [crash.message[:MAX_MESSAGE]] if crash else re.findall(r"^E   (\w.*)", text, re.M)[-1:]
    return "\n\n".join(points + [text])
