"""Every test runs in a scratch home, with no key, no user settings and no agent CLI on its PATH."""

import os
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.repo import Repo

AGENT_CLIS = {"claude", "codex", "gemini"}
FOREIGN_VARIABLES = (
    "GIT_",
    "GITHUB_",
    "GITLAB_",
    "CI_",
    "OPENAI_",
    "ANTHROPIC_",
    "CLAUDE",
    "CODEX_",
    "GEMINI_",
    "GOOGLE_",
    "XDG_",
    "OTEL_",
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_terminal_summary(terminalreporter):
    """Says which tests were left out, and why, since a bare count of skips hides a missing program."""
    reasons = Counter(
        report.longrepr[2].removeprefix("Skipped: ") for report in terminalreporter.stats.get("skipped", ())
    )
    for reason, number in reasons.most_common():
        terminalreporter.write_line(f"Left out: {number} of the tests: {reason}", yellow=True)


@pytest.fixture(scope="session")
def path_without_agents(tmp_path_factory):
    folders = [Path(sys.executable).parent]
    for folder in map(Path, os.get_exec_path()):
        if any(os.path.lexists(folder / name) for name in AGENT_CLIS):
            stand_in = tmp_path_factory.mktemp("bin")
            for program in folder.iterdir():
                if program.name not in AGENT_CLIS:
                    (stand_in / program.name).symlink_to(program)
            folder = stand_in
        folders.append(folder)
    return os.pathsep.join(map(str, folders))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, path_without_agents):
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(FOREIGN_VARIABLES) or name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("REVIEWLAB_HOME", str(folder / "reviewlab"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", path_without_agents)
    return folder


@pytest.fixture
def repo(tmp_path):
    """An empty repository on the branch `main`."""
    return Repo.create(tmp_path / "repo")
