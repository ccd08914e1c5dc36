"""A pytest plugin that logs results for Pawl, one JSON object a line. Only a part changes an option."""

import os
import re

import pytest
from pawl_log import MAX_MESSAGE, SETTINGS, Log, hide_hooks, is_ours
from pawl_part import IS_PART, has_left_out, leave_out, names_in, unwanted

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
    if IS_PART:
        narrow(early_config, args, recorder)
    early_config.add_cleanup(hide_hooks())
    outcome = yield
    if outcome.excinfo:
        recorder.write(crash=str(outcome.excinfo[1]))


def narrow(config, args, recorder):
    options = config.known_args_namespace
    # Under this mode of pytest-xdist, ids have a suffix that only its workers give them.
    if getattr(options, "dist", None) == "loadgroup":
        return
    config.pluginmanager.register(Narrower(recorder))
    if hasattr(options, "numprocesses"):
        args.insert(args.index("--") if "--" in args else len(args), "--numprocesses=0")
    if getattr(options, "cov_source", None):
        options.cov_source = []
        leave_out()


class Narrower:
    def __init__(self, recorder):
        self.case_of = recorder.case_of

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector):
        """Answers for a file that is not wanted, before it is imported."""
        if not isinstance(collector, pytest.File) or isinstance(collector, pytest.Package):
            return None
        file = self.case_of(collector.nodeid).get("file")
        # pytest stops where it does not find a test that its command names.
        if not file or names_in(file) is not None or any("::" in arg for arg in collector.config.args):
            return None
        from _pytest.reports import CollectReport

        leave_out()
        return CollectReport(collector.nodeid, "passed", None, [])

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        gone = unwanted(items, lambda item: self.case_of(item.nodeid))
        items[:] = [item for item in items if id(item) not in gone]
        if has_left_out():
            config.option.maxfail = 0
            config.option.continue_on_collection_errors = True

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session):
        """The results tell of failures. An exit code for those or for "no tests" would hide a later stage's tests."""
        if has_left_out():
            session.exitstatus = 0


class Recorder(Log):
    def __init__(self, root, args):
        Log.__init__(self, "pytest", args)
        self.root = root
        self.running = {}

    def case_of(self, nodeid):
        place, _, rest = nodeid.partition("::")
        address, bracket, parameters = rest.partition("[")
        names = address.split("::")
        names[-1] += bracket + parameters
        path = os.path.normpath(os.path.join(self.root, place))
        return {"file": path, "names": names} if os.path.isfile(path) else {"names": [place or "pytest"] + names}

    def record(self, nodeid, status, message=None, extra=()):
        case = self.case_of(nodeid)
        self.write(test=dict(case, names=case["names"] + list(extra), status=status, message=message))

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
