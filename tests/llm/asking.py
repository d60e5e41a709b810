"""Short ways to ask a model in a test."""

import subprocess
import time

import pytest

from reviewlab.llm.failures import ModelError
from reviewlab.llm.model import Request

SCHEMA = {
    "type": "object",
    "properties": {"ok": {"type": "boolean"}},
    "required": ["ok"],
    "additionalProperties": False,
}


def request(prompt="Look at this.", *, system="You review code.", seconds=120, **more):
    return Request(system, prompt, time.monotonic() + seconds, **more)


def failure(model, *args, **options):
    with pytest.raises(ModelError) as raised:
        model.ask(request(*args, **options))
    return raised.value


def wait_until(condition):
    limit = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < limit, "it never happened"
        time.sleep(0.01)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")
