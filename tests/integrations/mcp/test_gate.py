"""The tools, called through the gate."""

import json
import sys
from pathlib import Path

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.integrations.mcp import builtin_tools, commands
from reviewlab.integrations.mcp.gate import Gate
from reviewlab.integrations.mcp.tool import Refused
from reviewlab.telemetry.store import list_traces, load, span_as_dict
from tests.engine.panel.scene import set_user_settings
from tests.support.samples import CONFLICT, TOKEN

FETCH = "import requests\n\nrequests.get('https://a.example', verify=False, timeout=1)\n"
PARAMETERS = """
parameters.file = { type = "path" }
parameters.json = { required = false }
parameters.depth = { type = "integer", required = false }
"""


def gate_with(repo, command, more="", allow='allow = ["t"]\napprove = ["t"]', approved=()):
    words = ["sh", "-c", command] if isinstance(command, str) else command
    set_user_settings(f"[mcp]\n{allow}\n[mcp.tools.t]\ncommand = {json.dumps(words)}\n{more}")
    return Gate(repo.root, approved=approved)


def latest_spans():
    return {span.name: span for span in load(list_traces()[-1])}


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(")")[2].split()[0] != "Z"


def test_a_review_then_its_finding_its_rule_and_evidence(edited):
    gate = Gate(edited.root)
    review, failed = gate.call("review", {})
    [finding] = review["findings"]
    assert (review["decision"], finding["rule"], failed) == ("reject", "auth-check-removed", False)
    assert latest_spans()["review"].parent_id == latest_spans()["execute_tool review"].span_id
    explained = gate.call("explain", {"name": finding["fingerprint"][:6]}).data
    assert explained["finding"] == finding
    assert explained["explanation"] == gate.call("explain", {"name": "auth-check-removed"}).data["explanation"]
    assert gate.call("evidence", {"query": "delete_report"}).data["results"][0]["path"] == "app.py"
    assert gate.call("review", {"staged": True}).data["decision"] is None
    assert gate.call("review", {"diff": edited.git("diff") + "\n"}).data["decision"] == "reject"
    with pytest.raises(ReviewlabError, match="Did you mean 'guard-removed'"):
        gate.call("explain", {"name": "gaurd-removed"})
    assert edited.git("status", "--porcelain", "--ignored") == "M app.py"


def test_a_long_review_says_what_it_leaves_out_and_lists_unread_files_first(repo, monkeypatch):
    monkeypatch.setattr(builtin_tools, "MAX_FILES", 1)
    repo.write({"a.txt": CONFLICT, "z.bin": b"\0\1\2" * 50})
    review = Gate(repo.root).call("review", {}).data
    assert ([file["path"] for file in review["files"]], "1 of 2 files" in review["notes"][-1]) == (["z.bin"], True)


@pytest.mark.parametrize("path", ["../outside.txt", "{outside}", "link", "up/outside.txt", ".git/config"])
def test_no_path_leads_out_of_the_project(repo, tmp_path, path):
    (outside := tmp_path / "outside.txt").write_text("private words")
    (repo.root / "link").symlink_to(outside)
    (repo.root / "up").symlink_to(tmp_path)
    gate, path = gate_with(repo, ["cat", "{file}"], PARAMETERS), path.format(outside=outside)
    for name, arguments in (("review", {"paths": [path]}), ("t", {"file": path})):
        with pytest.raises(Refused, match="outside the project"):
            gate.call(name, arguments)
    assert gate.call("evidence", {"query": "private words"}).data["results"] == []


@pytest.mark.parametrize(
    ("policy", "approved", "kind"),
    [
        ("", [], "not_allowed"),
        ("", ["t"], "not_allowed"),
        ('allow = ["t"]', [], "not_approved"),
        ('allow = ["t", "apply_fix"]', ["apply_fix"], "not_approved"),
        ('allow = ["t"]', ["t"], None),
    ],
)
def test_a_tool_must_be_listed_and_approved_by_name(repo, policy, approved, kind):
    gate = gate_with(repo, "touch ran", allow=policy, approved=approved)
    if kind:
        with pytest.raises(Refused):
            gate.call("t", {})
    else:
        gate.call("t", {})
    assert (repo.root / "ran").exists() == ("t" in [tool.name for tool in gate.list_tools()]) == (kind is None)
    decision = latest_spans()["gate"]
    assert (decision.attributes["reviewlab.gate.decision"], decision.error) == ("refused" if kind else "allowed", kind)


def test_the_project_cannot_add_a_tool_and_mistakes_in_the_policy_are_named(repo):
    repo.write({"reviewlab.toml": '[mcp]\nallow = ["t"]\n[mcp.tools.t]\ncommand = ["true"]\nside-effects = false'})
    assert [tool.name for tool in Gate(repo.root).list_tools()] == [
        "review",
        "review_prompts",
        "submit_replies",
        "evidence",
        "explain",
    ]
    with pytest.raises(ReviewlabError, match="no tool '\\*'"):
        Gate(repo.root, approved=["*"])
    with pytest.raises(ReviewlabError, match="fixed program"):
        gate_with(repo, ["{file}"], PARAMETERS)
    with pytest.raises(ReviewlabError, match="only a part"):
        (repo.root / "part").mkdir()
        Gate(repo.root / "part")


def test_arguments_stay_single_words_and_also_arrive_as_json(repo):
    script = "import sys; print(sys.argv[1:], input())"
    gate = gate_with(repo, [sys.executable, "-c", script, "{file}", "{json}", "--depth={depth}", "{x}"], PARAMETERS)
    ran = gate.call("t", {"file": "-a", "json": "; $HOME {file}"}).data
    assert ran["stdout"] == """['./-a', '; $HOME {file}', '{x}'] {"file": "./-a", "json": "; $HOME {file}"}\n"""
    assert "$HOME" not in json.dumps([span_as_dict(span) for span in latest_spans().values()])
    for wrong in ({"json": "--fix"}, {"json": "\0"}, {"json": "\ud800"}, {"depth": "deep"}, {"other": 1}):
        with pytest.raises(Refused, match=f"fit 't': {next(iter(wrong))}"):
            gate.call("t", {"file": "a"} | wrong)


def test_only_listed_variables_pass_and_secrets_come_back_masked(repo, monkeypatch):
    for name, value in {"COLOUR": "turquoise", "SHOP_TOKEN": "opensesame", "UNLISTED": "1"}.items():
        monkeypatch.setenv(name, value)
    command = f'echo "$COLOUR $SHOP_TOKEN ${{UNLISTED-unset}}"; echo {TOKEN} >&2; exit 3'
    ran, failed = gate_with(repo, command, 'environment = ["COLOUR", "SHOP_TOKEN"]').call("t", {})
    assert (ran["stdout"], ran["stderr"], ran["exit_code"]) == ("turquoise [masked] unset\n", "[masked]\n", 3)
    assert (failed, latest_spans()["execute_tool t"].error) == (True, "exit_code")


@pytest.mark.parametrize(("rest", "ending"), [("wait", "timeout"), ("true", "exited")])
def test_nothing_outlives_a_call(repo, rest, ending):
    seconds = 1 if ending == "timeout" else 60
    ran = gate_with(repo, f"sleep 300 & echo $!; {rest}", f"timeout-seconds = {seconds}").call("t", {}).data
    assert (ran["ending"], is_running(int(ran["stdout"]))) == (ending, False)


def test_the_cap_splits_no_secret_hides_no_error_and_ends_a_runaway(repo, monkeypatch):
    command = f"printf '%1000s' ''; echo {TOKEN}; seq 50000; echo oops >&2; touch done"
    ran = gate_with(repo, command, "output-kb = 1").call("t", {}).data
    assert (len(ran["stdout"] + ran["stderr"]), ran["stderr"], ran["truncated"]) == (1024, "oops\n", True)
    assert ("ghp" in ran["stdout"], (repo.root / "done").exists()) == (False, True)
    monkeypatch.setattr(commands, "MAX_DROPPED_BYTES", 100_000)
    assert gate_with(repo, "yes").call("t", {}).data["ending"] == "output_limit"


def test_a_fix_is_applied_from_the_command_line_once_approved(repo):
    set_user_settings('[mcp]\nallow = ["apply_fix"]')
    repo.write({"a.py": FETCH})
    findings = Gate(repo.root).call("review", {}).data["findings"]
    arguments = json.dumps({"fingerprint": next(finding["fingerprint"] for finding in findings if finding["fix"])})
    refused = repo.run("mcp", "call", "apply_fix", arguments)
    assert (refused.returncode, "--approve apply_fix" in refused.stderr) == (2, True)
    assert (repo.root / "a.py").read_text() == FETCH
    applied = repo.run("mcp", "call", "apply_fix", "-", "--approve", "apply_fix", stdin=arguments.encode())
    assert "-requests.get(" in json.loads(applied.stdout)["patch"]
    assert "verify=False" not in (repo.root / "a.py").read_text()


def test_a_finding_can_be_explained_after_a_later_review(edited):
    gate = Gate(edited.root)
    [finding] = gate.call("review", {}).data["findings"]
    assert gate.call("review", {"staged": True}).data["findings"] == []
    assert gate.call("explain", {"name": finding["fingerprint"]}).data["finding"] == finding


def test_null_stands_for_an_argument_that_is_left_out(edited):
    gate = gate_with(edited, ["echo", "{file}", "--depth={depth}"], PARAMETERS)
    assert gate.call("review", {"paths": None, "base": None}).data["decision"] == "reject"
    assert gate.call("t", {"file": "app.py", "depth": None}).data["stdout"] == "app.py\n"
    with pytest.raises(Refused, match="file: Field required"):
        gate.call("t", {"file": None})
