"""Watches the result object of unittest's own runner, which Django's uses too. It changes no output."""

import fnmatch
import os
import re
import sys
import traceback

from pawl_log import MAX_MESSAGE, Log, hide_hooks, is_ours
from pawl_part import FILES, IS_PART, has_left_out, leave_out, names_in, unwanted

STATUSES = {
    "addSuccess": "pass",
    "addFailure": "fail",
    "addError": "fail",
    "addUnexpectedSuccess": "fail",
    "addSkip": "skip",
    "addExpectedFailure": "todo",
}
START = os.getcwd()
running = []


def install(unittest):
    wrap(unittest.TextTestRunner, "run", run_tests)
    wrap(unittest.TextTestRunner, "_makeResult", make_result)
    wrap(unittest.TestProgram, "createTests", load_tests)
    if IS_PART:
        wrap(unittest.TestLoader, "_match_path", match_path)
        wrap(unittest.TestProgram, "runTests", let_chain_go_on)


def wrap(owner, name, replacement):
    """The replacement gets a function that makes the original call, and the arguments."""
    original = getattr(owner, name)
    setattr(owner, name, lambda *args, **named: replacement(lambda: original(*args, **named), *args))


def load_tests(load, *_):
    try:
        return load()
    except BaseException as error:
        if is_ours() and not running:
            log = Log("unittest", sys.argv)
            log.write(crash=explain((type(error), error, error.__traceback__)))
            log.log.close()
        raise


def match_path(match, _loader, _name, file, pattern):
    """Discovery asks this before it imports a file."""
    if not match():
        return False
    if not is_ours() or names_in(file) is not None:
        return True
    # A test has the file that defines it, and another file may be the one that brings it in.
    with open(file, "rb") as source:
        text = source.read().decode("utf-8", "replace")
    for name in map(os.path.basename, FILES):
        stem, ending = os.path.splitext(name)
        if ending == ".py" and (not fnmatch.fnmatch(name, pattern) or re.search(r"\b%s\b" % re.escape(stem), text)):
            return True
    leave_out()
    return False


def let_chain_go_on(run, *_):
    """The results tell of failures. An exit code for those or for "no tests" would hide a later stage's tests."""
    try:
        return run()
    except SystemExit:
        if is_ours() and has_left_out():
            sys.exit(0)
        raise


def narrow(runner, root):
    suites = suites_in(root)
    gone = unwanted([test for suite in suites for test in suite._tests if hasattr(test, "id")], case_of)
    for suite in suites:
        suite._tests = [test for test in suite._tests if id(test) not in gone]
    runner.failfast = runner.failfast and not has_left_out()


def suites_in(test):
    if not hasattr(test, "_tests"):
        return []
    return [test] + [suite for one in test._tests for suite in suites_in(one)]


def run_tests(run, runner, suite=None):
    if running or not is_ours():
        return run()
    if IS_PART:
        narrow(runner, suite)
    recorder = Recorder(runner)
    running.append(recorder)
    show_hooks = hide_hooks()
    try:
        result = run()
        recorder.write(end=True)
        return result
    except BaseException as error:
        recorder.write(crash=repr(error))
        raise
    finally:
        show_hooks()
        running.pop().log.close()


def make_result(make, runner):
    result = make()
    if running and running[0].runner is runner:
        running[0].watch(result)
    return result


class Recorder(Log):
    def __init__(self, runner):
        Log.__init__(self, "unittest", sys.argv)
        self.runner = runner
        self.current = None

    def watch(self, result):
        for name, status in STATUSES.items():
            wrap(result, name, lambda add, test, detail=None, status=status: self.add(add, test, status, detail))
        wrap(result, "addSubTest", lambda add, _, part, error: self.add(add, part, "fail" if error else "pass", error))
        wrap(result, "startTest", self.start)
        wrap(result, "stopTest", self.stop)

    def start(self, start, test):
        self.current = case_of(test)
        return start()

    def stop(self, stop, _):
        if self.current and "status" in self.current:
            self.write(test=self.current)
        self.current = None
        return stop()

    def add(self, add, test, status, detail):
        # What fails between tests, such as `setUpClass`, has no start.
        case = self.current or case_of(test)
        is_part = hasattr(test, "test_case")
        # One failing subtest decides, and a skipped one does not undo those that passed.
        decided = ("fail", "error", "pass") if is_part and status == "skip" else ("fail", "error")
        if case.get("status") not in decided:
            case["status"] = "error" if status == "fail" and (not self.current or not case["names"]) else status
            if status == "fail":
                case["message"] = explain(detail) + (test.id() if is_part else "")
        if not self.current:
            self.write(test=case)
        return add()


def case_of(test):
    name, kind = test.id(), type(test)
    if kind.__module__ == "unittest.loader":
        # It stands for a module that did not load.
        return located(test._testMethodName)
    hook = re.match(r"(\w+) \((.*)\)$", name) if kind.__name__ == "_ErrorHolder" else None
    return located(hook.group(2), hook.group(1)) if hook else located(name)


def located(dotted, *more):
    """Splits a dotted name into the file of its module and the names inside that."""
    parts = dotted.split(".")
    for cut in range(len(parts), 0, -1):
        file = getattr(sys.modules.get(".".join(parts[:cut])), "__file__", None)
        # A module that did not load is only on the disk.
        if not file and cut == len(parts):
            places = [os.path.join(folder, *parts) + ".py" for folder in sys.path]
            file = next(filter(os.path.isfile, places), None)
        if file:
            inside = ".".join(parts[cut:]).split(".", 1) if parts[cut:] else []
            return {"file": os.path.normpath(os.path.join(START, file)), "names": inside + list(more)}
    return {"names": [dotted] + list(more)}


def explain(error):
    """A traceback ends with its point, so that goes first."""
    if not error:
        return "It passed, and was expected to fail."
    kind, value, trace = error
    frames = [frame for frame in traceback.extract_tb(trace) if os.sep + "unittest" + os.sep not in frame[0]]
    point = "".join(traceback.format_exception_only(kind, value))
    return point[:MAX_MESSAGE] + "".join(traceback.format_list(frames))[-MAX_MESSAGE:]
