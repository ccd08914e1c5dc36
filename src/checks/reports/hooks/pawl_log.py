"""A runner's results, one JSON object a line, written at once so that they outlive a sudden exit."""

import json
import os
import time

MAX_MESSAGE = 20000

with open(os.path.join(os.path.dirname(__file__), "settings.json"), "rb") as settings_file:
    SETTINGS = json.loads(settings_file.read().decode("utf-8"))


def is_ours():
    """False in a process that a test started, or that an inner Pawl owns."""
    return os.environ.get("PAWL_HOOKS", SETTINGS["dir"]) == SETTINGS["dir"]


def hide_hooks():
    """Gives the user's environment back, so that whatever the tests start is not counted. Returns what undoes that."""
    names = ["PAWL_HOOKS"] + [addition["name"] for addition in SETTINGS["additions"]]
    before = {name: os.environ[name] for name in names if name in os.environ}
    os.environ["PAWL_HOOKS"] = "off"
    for addition in SETTINGS["additions"]:
        name, value = addition["name"], addition["value"]
        rest = os.environ.pop(name, "").replace(value + addition["separator"], "").replace(value, "")
        if rest:
            os.environ[name] = rest
    return lambda: os.environ.update(before)


class Log:
    def __init__(self, format, args):
        name = "%020d-%d.jsonl" % (time.time() * 1e6, os.getpid())
        self.log = open(os.path.join(SETTINGS["logs"], name), "ab", buffering=0)
        self.write(start={"format": format, "cwd": os.getcwd(), "argv": [str(arg) for arg in args]})

    def write(self, dumps=json.dumps, **entry):
        self.log.write(dumps(entry).encode("ascii") + b"\n")
