"""Tasks for the pool's tests, in a module that a worker can import."""

import gc
import os
import signal
import subprocess
import sys
import time

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.workers.pool import core_count, map_unordered


def own_pid(_):
    return os.getpid()


def chatter(number):
    print("not a result", flush=True)
    return number, sys.stdin.read()


def refuse(_):
    raise ReviewlabError("the case is bad", "Mend it.")


class Stubborn(Exception):
    def __init__(self, *, code):
        super().__init__(f"code {code}")


def raise_what_does_not_pickle(_):
    raise Stubborn(code=7)


def die(plan):
    """Dies on its first `deaths` tries, which it counts in a file."""
    tally, deaths = plan
    with tally.open("a") as file:
        file.write(".")
    if len(tally.read_text()) <= deaths:
        os.kill(os.getpid(), signal.SIGKILL)
    return tally.name


def surroundings(_):
    inner = set(map_unordered(own_pid, range(3), workers=2))
    return {"threshold": gc.get_threshold()[0], "cores": core_count(), "stays_inside": inner == {os.getpid()}}


def search_path(_):
    return [os.path.realpath(entry) for entry in sys.path]


def square_slowly(plan):
    """On Ray, the first task to land on the node named `doomed` says so, and waits there to be killed."""
    folder, number = plan
    if (
        "ray" in sys.modules
        and sys.modules["ray"].get_runtime_context().get_node_id() == (folder / "doomed").read_text()
    ):
        (folder / "caught").touch()
        time.sleep(600)
    time.sleep(0.1)
    return number * number


def hang(folder):
    """Leaves its own pid and a child's as file names, and `tidied` if it is interrupted. None returns at once."""
    if folder is None:
        return
    child = subprocess.Popen(["sleep", "600"])
    try:
        for pid in (os.getpid(), child.pid):
            (folder / f"{pid}.pid").touch()
        time.sleep(600)
    finally:
        (folder / "tidied").touch()
