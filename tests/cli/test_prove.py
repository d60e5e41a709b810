"""`--prove` through the real command. The stage itself is tested under tests/engine/prove."""

import sys

import pytest

from tests.support import sandboxes
from tests.support.samples import rules

TEST = "from pages import count\n\n\ndef test_full():\n    assert count(4, 2) == 2\n"
GUARDING_TEST = "\n\ndef test_last_page():\n    assert count(5, 2) == 3\n"


@pytest.fixture
def broken(repo):
    fixed = "def count(items, size):\n    return (items + size - 1) // size\n"
    repo.commit(
        {"pages.py": fixed, "test_pages.py": TEST + GUARDING_TEST, "pyproject.toml": "[tool.pytest.ini_options]\n"}
    )
    repo.commit({"pages.py": fixed.replace("(items + size - 1)", "items"), "test_pages.py": TEST})
    return repo


def test_deleted_test_proves_the_regression(broken):
    sandboxes.sandbox_or_skip()
    review = broken.review("--commit", "HEAD", "--prove", "--test-command", f"{sys.executable} -m pytest -q")
    (proven,) = (finding for finding in review["findings"] if finding["proof"])
    assert (proven["path"], proven["proof"]["test"], review["exit"]) == ("pages.py", "test_pages.py::test_last_page", 1)


def test_nothing_runs_unasked_and_a_missing_command_is_suggested(broken):
    assert rules(broken.review("--commit", "HEAD")) == ["test-weakened"]
    run = broken.run("review", "--commit", "HEAD", "--prove")
    assert (run.returncode, "pytest" in run.stderr) == (2, True)
