from pathlib import Path

import pytest


@pytest.fixture
def benchmarks(monkeypatch):
    """The folder of scripts, made importable as it is when one of them runs."""
    folder = Path(__file__).parents[2] / "benchmarks"
    monkeypatch.syspath_prepend(folder)
    return folder
