"""Fork-servers under each kind of isolation, and a small debugging task."""

import os
from unittest import mock

import pytest

from reviewlab.core.case import DebugTask, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox.warm import CallLimits, CallRequest, ForkServers

SOLUTION = "def total(prices):\n    return sum(prices)\n"
BUGGY = "def total(prices):\n    return sum(prices[1:])\n"
PRICES = ([1, 2], [0, 5], [3], [], [0, 0, 9], [710001, 20002], [810001, 30002], [0, 910003])
TOTAL = DebugTask("total", "total", BUGGY, SOLUTION, tuple(TaskTest([each], sum(each)) for each in PRICES), "Add up.")

_REPORT_LIMITS = "from resource import *\ndef f(): return [getrlimit(RLIMIT_AS), getrlimit(RLIMIT_CPU)]"


def open_servers(layer):
    """Servers whose outermost layer is `layer`, and whose limits have been seen to hold."""
    # As inside a container, where bubblewrap is not to be had.
    with mock.patch.dict(os.environ, {"PATH": ""} if layer == "Landlock" else {}):
        servers = ForkServers(1)
        try:
            is_there = servers.isolation().layers[0] == layer
        except ReviewlabError:
            is_there = False
    if not is_there:
        servers.close()
        (pytest.fail if os.environ.get("CI") == "true" and layer == "bubblewrap" else pytest.skip)(f"no {layer} here")
    [call] = servers.run(CallRequest(_REPORT_LIMITS, "f", [[]], CallLimits(cpu_seconds=1, memory_mb=64)))
    assert call.value == [[64 << 20, 64 << 20], [2, 2]]
    return servers


def act(env, action_type, code=None):
    return env.step({"action_type": action_type, "code": code})
