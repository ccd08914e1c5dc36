"""Which tests to run, where Pawl asks for a part. In doubt a test runs. part.cjs does the same for JavaScript."""

import os
import re

from pawl_log import SETTINGS

SELECTION = SETTINGS.get("selection")
IS_PART = SELECTION is not None
ROOTS = SELECTION["roots"] if IS_PART else []
# The names that are asked for in each file. None stands for the whole file.
FILES = SELECTION["files"] if IS_PART else {}
MARK = os.path.join(SETTINGS["logs"], "left-out-tests")


def key_of(names):
    """Only words count, so that a name matches its id whatever was tidied, and namesakes run together."""
    text = " > ".join(name for name in names if name.strip())
    return " ".join(re.findall(r"[A-Za-z0-9_]+|>", re.sub(r"#\d+", " ", text)) + [">"])


def names_in(file):
    """None where the file is not asked for."""
    for path in (os.path.abspath(file), os.path.realpath(file)):
        inside = [path[len(root) + 1 :] for root in ROOTS if path.startswith(root + "/")]
        for name in inside + [path]:
            if name in FILES:
                return FILES[name]
    return None


def unwanted(tests, case_of):
    """The `id`s of the tests to leave out. A file runs whole where an id fits none of its tests."""
    by_file = {}
    for test in tests:
        case = case_of(test)
        if "file" in case:
            by_file.setdefault(case["file"], []).append((key_of(case["names"]), id(test)))
    gone = set()
    for file, own in by_file.items():
        names = names_in(file)
        fits = [fitting(key_of([name]), own) for name in names or []]
        if names is None or (fits and all(fits)):
            gone |= {test for _, test in own}.difference(*fits)
    if gone:
        leave_out()
    return gone


def fitting(asked, tests):
    return {test for key, test in tests if key.startswith(asked) or asked.startswith(key)}


def leave_out():
    open(MARK, "w").close()


def has_left_out():
    return os.path.exists(MARK)
