"""`reviewlab mcp serve`, with the SDK's own clients, which check each result against its schema."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.engine.panel.scene import set_user_settings
from tests.integrations.mcp.sdk2 import install_sdk2
from tests.integrations.mcp.test_gate import is_running
from tests.llm.asking import wait_until
from tests.telemetry.collecting import exported

TOOLS = """
[mcp]
allow = ["wait", "fail"]
approve = ["wait"]
tools.wait.command = ["sh", "-c", "echo $$ >pid; exec sleep 300"]
tools.fail = { command = ["false"], side-effects = false }
tools.hidden.command = ["true"]
"""
CALLS = [
    ("review", {}),
    ("evidence", {"query": "delete_report"}),
    ("explain", {"name": "guard-removed"}),
    ("fail", {}),
    ("review", {"paths": [".."]}),
    ("evidence", {"top_k": 0}),
    ("hidden", {}),
]


def with_sdk(major):
    return os.environ | ({"PYTHONPATH": str(install_sdk2())} if major == 2 else {})


@pytest.mark.parametrize(
    ("major", "mode", "protocol"),
    [
        (1, "", "2025-11-25"),
        pytest.param(2, "legacy", "2025-11-25", marks=pytest.mark.heavy),
        pytest.param(2, "auto", "2026-07-28", marks=pytest.mark.heavy),
    ],
)
def test_tools_are_typed_and_errors_keep_their_words(edited, major, mode, protocol):
    set_user_settings(TOOLS)
    edited.write({os.fsdecode(b"caf\xe9.txt") if sys.platform == "linux" else "cafe.txt": "text\n"})
    command = [sys.executable, Path(__file__).with_name("client.py"), mode, json.dumps(CALLS)]
    run = subprocess.run(command, cwd=edited.root, env=with_sdk(major), capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
    spoken, listing, review, evidence, explained, failed, *refusals = json.loads(run.stdout)
    assert spoken == protocol
    read_only = {tool["name"]: tool["annotations"]["readOnlyHint"] for tool in listing["tools"]}
    own = ("review", "review_prompts", "submit_replies", "evidence", "explain")
    assert read_only == dict.fromkeys(own, True) | {"wait": False, "fail": True}
    assert all(tool["outputSchema"]["properties"] for tool in listing["tools"])
    assert (review["isError"], review["structuredContent"]["decision"]) == (False, "reject")
    assert json.loads(review["content"][0]["text"]) == review["structuredContent"]
    assert evidence["structuredContent"]["results"][0]["path"] == "app.py"
    assert "Not reported:" in explained["structuredContent"]["explanation"]
    assert (failed["isError"], failed["structuredContent"]["exit_code"]) == (True, 1)
    for refusal, words in zip(refusals, ("outside the project", "query: Field required", "not allowed"), strict=True):
        assert (refusal["isError"], words in refusal["content"][0]["text"]) == (True, True)
    assert [span["status"] for span in exported(edited) if span["name"] == "gate"] == ["ok"] * 4 + ["error"] * 3


@pytest.mark.heavy
@pytest.mark.parametrize("major", [1, 2])
@pytest.mark.parametrize("ending", ["cancel", "close", "terminate", "kill"])
def test_a_command_ends_with_its_call_or_its_server(repo, major, ending):
    set_user_settings(TOOLS)
    command, pipe, pid = [sys.executable, "-m", "reviewlab", "mcp", "serve"], subprocess.PIPE, repo.root / "pid"
    with subprocess.Popen(command, cwd=repo.root, env=with_sdk(major), stdin=pipe, stdout=pipe, text=True) as server:

        def send(method, params, **fields):
            print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}), file=server.stdin)
            server.stdin.flush()

        try:
            client = {"name": "test", "version": "1"}
            send("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}, id=1)
            server.stdout.readline()
            send("notifications/initialized", {})
            send("tools/call", {"name": "wait"}, id=2)
            wait_until(lambda: pid.exists() and pid.read_text())
            send("ping", {}, id=3)
            assert json.loads(server.stdout.readline())["id"] == 3
            if ending == "cancel":
                send("notifications/cancelled", {"requestId": 2})
            else:
                getattr(server.stdin if ending == "close" else server, ending)()
                server.wait(20)
            wait_until(lambda: not is_running(int(pid.read_text())))
            if ending != "kill":
                wait_until(lambda: "cancelled" in [span["error"] for span in exported(repo)])
        finally:
            server.kill()
