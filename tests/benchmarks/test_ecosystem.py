"""The ecosystem check pairs findings across two revisions, and runs each revision as it was committed."""

import subprocess
import sys
from hashlib import sha256
from importlib import import_module

import pytest

from tests.support.repo import Repo

# Stands in for pip. The "installed" Python runs the real reviewlab with this revision's settings, and logs the run.
ENVIRONMENT = f"""cd "$(dirname "$0")/.."
mkdir -p .venv/bin
cat >.venv/bin/python <<END
#!/bin/sh
echo run >>"$HOME/runs"
exec "{sys.executable}" "\\$@" --config "$PWD/settings.toml"
END
chmod +x .venv/bin/python
"""


def finding(**fields):
    place = {"path": "a.py", "side": "new", "start_line": 3, "end_line": 4}
    return {"rule": "some-rule", "severity": "minor", "fingerprint": "aa", **place, **fields}


def review(findings):
    return {
        "findings": [finding for finding in findings if "why" not in finding],
        "withheld": [finding for finding in findings if "why" in finding],
    }


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([finding()], [finding(start_line=9, end_line=9)], []),
        ([], [finding()], [("Added", "")]),
        ([finding()], [], [("Removed", "")]),
        ([finding(), finding()], [finding()], [("Removed", "")]),
        ([finding()], [finding(severity="major")], [("Severity changed", "minor to major")]),
        ([finding()], [finding(why="it moved")], [("Withheld", "it moved")]),
        ([finding()], [finding(why="it moved", fingerprint="bb")], [("Withheld", "it moved")]),
        ([finding(why="it moved")], [finding()], [("Added", "was withheld: it moved")]),
        ([finding(why="it moved")], [finding(why="a test", path="b.py", fingerprint="bb")], []),
        ([finding()], [finding(fingerprint="bb", start_line=4)], [("Fingerprint changed", "aa to bb")]),
        ([finding()], [finding(fingerprint="bb", rule="other")], [("Removed", ""), ("Added", "")]),
        ([finding()], [finding(fingerprint="bb", side="old")], [("Removed", ""), ("Added", "")]),
        ([finding()], [finding(fingerprint="bb", start_line=5, end_line=5)], [("Removed", ""), ("Added", "")]),
        ([finding()], [finding(fingerprint="bb"), finding()], [("Added", "")]),
    ],
)
def test_differences(benchmarks, before, after, expected):
    differences = import_module("ecosystem").compare(review(before), review(after))
    assert [(difference.kind, difference.detail) for difference in differences] == expected


@pytest.fixture
def project(benchmarks, repo, tmp_path, monkeypatch):
    """A stand-in for reviewlab's repository, whose list names one commit of a local stand-in for GitHub."""
    public = Repo.create(tmp_path / "github/acme/shop")
    public.commit({"shop.py": "def has_area(width, height):\n    return True\n"})
    public.commit({"shop.py": "def has_area(width, height):\n    return width > 0 and width > 0\n"})
    tip = public.commit({"README.md": "A shop.\n"})
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{tmp_path}/github/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    repo.write({f"benchmarks/{name}": (benchmarks / name).read_text() for name in ("ecosystem.py", "commits.py")})
    repo.write({"benchmarks/ecosystem.toml": f'["acme/shop"]\ncommit = "{tip}"\ncount = 1\npaths = ["*.py"]\n'})
    repo.commit({"scripts/environment": ENVIRONMENT, "settings.toml": '[rules]\nrepeated-operand = "off"\n'})
    return repo


def check(project, *arguments):
    command = [sys.executable, "benchmarks/ecosystem.py", *arguments]
    return subprocess.run(command, cwd=project.root, capture_output=True, text=True)


def test_revisions_are_compared_and_only_committed_ones_are_cached(project, home):
    project.commit({"settings.toml": '[rules]\nrepeated-operand = "minor"\n'})
    run = check(project, "HEAD~", "HEAD")
    assert run.returncode == 0, run.stderr
    assert "| `repeated-operand` |  | 1 | 1 |  |  |  |  |" in run.stdout
    assert f"#diff-{sha256(b'shop.py').hexdigest()}R2) minor: " in run.stdout

    for severity in ("major", "critical"):
        project.write({"settings.toml": f'[rules]\nrepeated-operand = "{severity}"\n'})
        assert f"(minor to {severity})" in check(project, "HEAD").stdout
    assert len((home / "runs").read_text().split()) == 4


def test_a_crash_is_not_taken_for_a_clean_review(project):
    project.write({"settings.toml": "not settings"})
    run = check(project, "HEAD")
    assert run.returncode == 1
    assert "crashed, or failed on a file, with the working tree" in run.stdout


def test_a_clone_without_the_pinned_commit_is_named(project, tmp_path):
    Repo.create(tmp_path / "clones/acme+shop/repo").commit()
    run = check(project, "HEAD", "--repos", tmp_path / "clones")
    assert run.returncode == 1
    assert "acme+shop/repo is not a full clone of acme/shop" in run.stderr
