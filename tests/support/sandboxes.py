"""Real sandboxes, and projects to run in them."""

import os
import time
from contextlib import suppress
from pathlib import Path

import pytest

from reviewlab.builds import run_tests
from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.sandbox.runner import open_sandbox
from reviewlab.sandbox.scratch import scratch_folder


def sandbox_or_skip(no_sandbox=False, **options):
    try:
        return open_sandbox(SandboxOptions(**options), no_sandbox=no_sandbox)
    except ReviewlabError as error:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(error))


def run_project(files, command, only=None, checkout=None, cover=(), per_test=False, stop_early=False, **options):
    with scratch_folder(checkout) as scratch:
        for name, text in files.items():
            scratch.project.write(name, text.encode())
        return run_tests(
            sandbox_or_skip(**options), scratch, command, only, cover=cover, per_test=per_test, stop_early=stop_early
        )


def outcomes(run):
    return {test_id: result.outcome for test_id, result in run.results.items()}


def is_running(marker):
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if marker.encode() in file.read_bytes():
                return True
    return False


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False
