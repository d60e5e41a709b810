"""Runs that share a build cache, as those of one review do."""

import os
import shutil
from pathlib import Path

import pytest

from reviewlab.builds import run_tests
from reviewlab.sandbox.scratch import ScratchPool
from tests.support.sandboxes import sandbox_or_skip

_RUSTUP_HOME = os.environ.get("RUSTUP_HOME") or str(Path.home() / ".rustup")
_POOL = ScratchPool()


def run_in_pool(files, command, only=None, **choices):
    with _POOL.take(Path("/nonexistent")) as scratch:
        for name, text in files.items():
            scratch.project.write(name, text.encode(), executable=text.startswith("#!"))
        return run_tests(sandbox_or_skip(), scratch, command, only, **choices)


def share_build_cache(monkeypatch):
    """Lets all reviews build into one cache, since Go takes long to fill a new one."""
    take = ScratchPool.take
    monkeypatch.setattr(ScratchPool, "take", lambda _, checkout: take(_POOL, checkout))


def use_rust(monkeypatch):
    """The installed Rust, which rustup would not find from a scratch home."""
    if not shutil.which("cargo"):
        pytest.skip("needs Rust")
    monkeypatch.setenv("RUSTUP_HOME", _RUSTUP_HOME)
