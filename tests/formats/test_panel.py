"""Traces and installations that the first release wrote."""

import json
import shutil
from pathlib import Path

import pytest

from reviewlab.telemetry.collector import Collector
from reviewlab.telemetry.pushing import load_pushed_ids
from reviewlab.telemetry.store import trace_folder
from tests.telemetry.collecting import exported

SAMPLES = Path(__file__).parents[1] / "data/formats"
ASSISTANTS = ("claude", "codex", "gemini")
PUSHED_TO = "http://127.0.0.1:46765"


@pytest.fixture
def trace():
    shutil.copytree(SAMPLES / "traces-v1", trace_folder())
    [file] = trace_folder().glob("*.json")
    return file


@pytest.fixture
def installed(repo):
    """The sample's names lack their dots, so that no assistant takes them for this project's own settings."""
    shutil.copytree(SAMPLES / "install-receipt-v1", repo.root, dirs_exist_ok=True)
    for name in (*ASSISTANTS, "mcp.json"):
        (repo.root / name).rename(repo.root / f".{name}")
    return repo


def make_later(file):
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 2}))


def test_a_trace_is_exported(repo, trace):
    spans = {span["name"]: span for span in exported(repo)}
    assert spans["review"]["parent_id"] == spans["reviewlab review"]["span_id"]
    assert spans["review"]["attributes"]["reviewlab.decision"] == "escalate"
    assert spans["chat openai:a"]["attributes"]["reviewlab.cost_usd"] == 0.004828
    assert (spans["chat openai:locked"]["error"], spans["chat openai:locked"]["duration_ns"]) == ("login", 696262192)


def test_a_collector_is_known_to_have_had_a_trace(trace):

    assert load_pushed_ids(Collector.chosen(PUSHED_TO)) == {"99bf5f1c605a320e661946829fa6c7f4"}


def test_a_later_trace_is_left_out_and_kept(repo, trace):
    make_later(trace)
    run = repo.run("trace", "export")
    assert (run.stdout, trace.exists()) == ("", True)
    assert "has format 2" in run.stderr and "Upgrade reviewlab" in run.stderr


def test_installations_are_taken_out_and_what_was_there_before_stays(installed):
    for assistant in ASSISTANTS:
        assert installed.run("uninstall", assistant).returncode == 0
    assert sorted(path.name for path in installed.root.iterdir()) == [".claude", ".git", ".mcp.json"]
    assert ((installed.root / ".mcp.json").read_text(), list((installed.root / ".claude").iterdir())) == ("{}\n", [])


def test_a_later_receipt_is_refused(installed):
    make_later(installed.root / ".claude/reviewlab-install.json")
    run = installed.run("uninstall", "claude")
    assert run.returncode == 2 and "has format 2" in run.stderr and "Upgrade reviewlab" in run.stderr
    assert (installed.root / ".claude/agents/reviewlab.md").exists()
