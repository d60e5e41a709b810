"""Programs that tests need. The heavy tests install theirs, once, under `.tools/` in the checkout."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / ".tools"

# Taken before any test has its scratch home: installers need the user's registry settings and download caches.
_USER_ENVIRONMENT = dict(os.environ)


def skip_outside_ci(reason):
    """Skips a test for want of a program. CI installs them all, so there it fails."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def installed(name, version, install):
    """The folder `.tools/<name>`, filled by `install(folder)` unless it already holds `version`."""
    folder = TOOLS / name
    stamp = folder / "installed"
    TOOLS.mkdir(exist_ok=True)
    with (TOOLS / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != version:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            stamp.write_text(version)
    return folder


def run_installer(*command):
    run = subprocess.run(
        list(map(str, command)), env=_USER_ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if run.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{run.stdout[-2000:]}{run.stderr[-2000:]}")
