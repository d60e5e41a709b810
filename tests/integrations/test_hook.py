import json
import subprocess

import pytest

from reviewlab.integrations import hook
from reviewlab.telemetry.store import list_traces, load
from tests.support.samples import CONFLICT, GUARDED, TOKEN, UNGUARDED


def event(repo, path="app.py", **fields):
    usual = {"hook_event_name": "AfterTool", "session_id": "1", "cwd": str(repo.root)}
    return json.dumps(usual | {"tool_input": {"file_path": str(path)}} | fields).encode()


def run_hook(repo, *args, **fields):
    printed = hook.handle_event(event(repo, *args, **fields))
    return printed and json.loads(printed)["hookSpecificOutput"]["additionalContext"]


def test_a_finding_is_shown_once_a_session_and_again_if_it_comes_back(edited):
    edited.write({"other.txt": CONFLICT})
    first = run_hook(edited)
    assert "auth-check-removed at app.py:2" in first
    assert "other.txt" not in first
    edited.write({"app.py": "import os\n\nos.umask(0o77)\n\n\n" + UNGUARDED})
    assert run_hook(edited, edited.root / "app.py") == ""
    assert "auth-check-removed" in run_hook(edited, session_id="2")
    edited.write({"app.py": GUARDED})
    assert run_hook(edited) == ""
    edited.write({"app.py": UNGUARDED})
    assert run_hook(edited) == first
    assert load(list_traces()[-1])[0].name == "reviewlab hook"


def test_committed_ignored_and_foreign_files_are_passed_over(edited, tmp_path):
    edited.git("switch", "-q", "-c", "feature")
    edited.commit({".gitignore": "hidden.txt\n"})
    edited.write({"app.py": UNGUARDED + "    report.log()\n", "hidden.txt": CONFLICT})
    other = type(edited).create(tmp_path / "other")
    other.write({"a.txt": CONFLICT})
    for path in ("app.py", "hidden.txt", "gone/missing.py", other.root / "a.txt", tmp_path / "loose.txt"):
        assert run_hook(edited, path) == ""


def test_each_file_of_a_codex_patch_is_read_with_secrets_masked(repo):
    repo.write({"a b.txt": CONFLICT, "deep/keys.py": f'KEY = "{TOKEN}"\n'})
    patch = "*** Begin Patch\n*** Add File: a b.txt\n+x\n*** Update File: old.py\n*** Move to: deep/keys.py\n"
    text = run_hook(repo, tool_input={"command": patch})
    assert ("a b.txt:1" in text, "deep/keys.py:1" in text, TOKEN in text) == (True, True, False)


def test_findings_past_the_limit_wait_for_the_next_edit(repo, monkeypatch):
    monkeypatch.setattr(hook, "MAX_SHOWN", 1)
    repo.write({"a.txt": CONFLICT + f'key = "{TOKEN}"\n'})
    first, second, third = (run_hook(repo, "a.txt") for _ in range(3))
    assert "gives the other 1" in first
    assert (first.count("\n- "), second.count("\n- "), third) == (1, 1, "")
    assert first.split("\n")[1] != second.split("\n")[1]


def test_an_assistant_cannot_silence_a_critical_finding(edited):
    fingerprint = edited.review()["findings"][0]["fingerprint"]
    comment = "    # reviewlab: ignore[auth-check-removed] the gateway checks this\n"
    edited.write({"app.py": UNGUARDED.replace("    report", f"{comment}    report")})
    escalation = "needs human review): an uncommitted edit dismisses a critical finding in app.py"
    assert escalation in run_hook(edited)
    assert run_hook(edited) == ""
    stored = f".reviewlab/dismissed/{fingerprint}.json"
    edited.write({"app.py": UNGUARDED, stored: '{"format": 1, "reason": "fine"}'})
    assert escalation in run_hook(edited, stored, session_id="2")
    assert escalation in run_hook(edited, session_id="3")
    answer = json.loads(edited.run("mcp", "call", "review", "{}").stdout)
    assert (answer["decision"], "newly dismissed: fine" in answer["notes"][0]) == ("escalate", True)


@pytest.mark.parametrize("policy", ['exclude = ["app.py"]', '[rules]\nauth-check-removed = "off"'])
def test_an_assistant_cannot_switch_its_review_off(edited, policy):
    edited.write({"reviewlab.toml": policy})
    assert "alters the review policy" in run_hook(edited, "reviewlab.toml")
    assert "auth-check-removed" in run_hook(edited)
    answer = json.loads(edited.run("mcp", "call", "review", "{}").stdout)
    assert (answer["decision"], len(answer["findings"])) == ("escalate", 1)


def test_source_that_no_rule_reads_is_named_once(repo):
    repo.write({"main.zig": "pub fn main() void {}\n"})
    assert "not reviewed: no code rule and no model read main.zig" in run_hook(repo, "main.zig")
    assert run_hook(repo, "main.zig") == ""


@pytest.mark.parametrize("message", [b"", b'{"tool_input": {"file_path": 7}}', None])
def test_it_never_fails(edited, message):
    edited.commit({"reviewlab.toml": "exclude = ["})
    run = edited.run("hook", stdin=event(edited) if message is None else message)
    assert (run.returncode, run.stdout, "did not review the edit" in run.stderr) == (0, "", True)


def test_the_installed_command_loads_no_model_and_nothing_from_the_project(edited):
    edited.run("install", "claude")
    edited.write({"click.py": "raise SystemExit(2)\n"})
    [group] = json.loads((edited.root / ".claude/settings.json").read_text())["hooks"]["PostToolUse"]
    command = f"PYTHONPROFILEIMPORTTIME=1 {group['hooks'][0]['command']}"
    run = subprocess.run(command, shell=True, cwd=edited.root, input=event(edited), capture_output=True)
    assert b"auth-check-removed" in run.stdout
    imported = {line.split("|")[-1].strip() for line in run.stderr.decode().split("\n")}
    assert "click" in imported
    assert imported.isdisjoint({"pydantic", "rich", "mcp", "httpx2", "socket", "reviewlab.llm.model"})
