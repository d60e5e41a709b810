"""The real CLIs, in a project where `install` has run. Their model is the scripted server."""

import json
import re
import sys
from hashlib import sha256

import pytest

from tests.integrations.mcp.sdk2 import install_sdk2
from tests.support.model_server import Answer
from tests.support.samples import GUARDED

pytestmark = pytest.mark.heavy

CHECK = "    if not user.is_admin:\n        raise PermissionDenied()\n"
FINDING = "auth-check-removed"
AGENT_DESCRIPTION, AGENT_PROMPT = "checks each finding against the code", "Rules know a limited set of faults"

# The flags give the consent that a user would give at a prompt.
COMMANDS = {
    "claude": "claude -p --permission-mode acceptEdits --allowedTools mcp__reviewlab",
    "codex": "codex exec --strict-config --sandbox workspace-write --dangerously-bypass-hook-trust"
    " -c analytics.enabled=false",
    "gemini": "gemini -m gemini-2.5-pro --approval-mode auto_edit --allowed-tools mcp_reviewlab_review,"
    "mcp_reviewlab_review_prompts,mcp_reviewlab_submit_replies",
}
REVIEW_CALLS = {
    "claude": ("mcp__reviewlab__review", {}),
    "codex": ("exec", "text(await tools.mcp__reviewlab__review({}))"),
    "gemini": ("mcp_reviewlab_review", {}),
}
each_assistant = pytest.mark.parametrize("name", COMMANDS)


def converse(clis, repo, name, tool_calls=(), prompt="Go on.", program=(), script=None):
    """Each request that the model got, as text."""
    assert clis.reviewlab("install", name, *program, cwd=repo.root).returncode == 0
    (clis.home / ".codex/config.toml").write_text(f'[projects."{repo.root}"]\ntrust_level = "trusted"\n')
    if name == "gemini":
        digest = sha256((repo.root / ".gemini/agents/reviewlab.md").read_bytes()).hexdigest()
        (accepted := clis.home / ".gemini/acknowledgments/agents.json").parent.mkdir()
        accepted.write_text(json.dumps({str(repo.root): {"reviewlab": digest}}))
    clis.server.script = script or [*(Answer(tool=call) for call in tool_calls), "done"]
    run = clis.run(*COMMANDS[name].split(), cwd=repo.root, stdin=prompt, env={"GEMINI_CLI_TRUST_WORKSPACE": "true"})
    assert (run.returncode, "done" in run.stdout) == (0, True), run.stderr
    return [json.dumps(call.body) for call in clis.server.calls]


def replacing(name, path, old, new):
    if name == "codex":
        hunk = "".join(mark + line for mark, text in (("-", old), ("+", new)) for line in text.splitlines(True))
        patch = f"*** Begin Patch\n*** Update File: {path.name}\n@@\n{hunk}*** End Patch\n"
        return "exec", f"text(await tools.apply_patch({json.dumps(patch)}))"
    edit = {"file_path": str(path), "old_string": old, "new_string": new}
    return ("Edit", edit) if name == "claude" else ("replace", edit | {"instruction": "Edit it."})


@each_assistant
@pytest.mark.parametrize("sdk", [1, 2])
def test_it_loads_the_agent_and_calls_a_tool(real_clis, edited, name, sdk):
    program = ()
    if sdk == 2:
        program = ("--command", f"env PYTHONPATH={install_sdk2()} {sys.executable} -P -m reviewlab")
    first, *_, last = converse(real_clis, edited, name, [REVIEW_CALLS[name]], program=program)
    assert AGENT_DESCRIPTION in first
    assert (FINDING in first, FINDING in last) == (False, True)
    spans = real_clis.reviewlab("trace", "export", cwd=edited.root).stdout
    assert '"execute_tool review"' in spans


@each_assistant
def test_it_reads_every_page_of_a_prompt_and_is_the_reviewer(real_clis, repo, name):
    lines = [f"let value_{number} = compute(first_argument, second_argument);" for number in range(250)]
    repo.commit()
    repo.write({"values.rs": "\n".join(lines) + "\n"})

    def calling(tool, **arguments):
        if name == "codex":
            return Answer(tool=("exec", f"text(await tools.mcp__reviewlab__{tool}({json.dumps(arguments)}))"))
        return Answer(tool=(REVIEW_CALLS[name][0].removesuffix("review") + tool, arguments))

    def script(call):
        seen = json.dumps(call.body)
        if "review is finished" in seen:
            return "done"
        if not (tokens := re.findall(r"(next_cursor|prompt_id)\W+([0-9a-f]{16}-[0-9a-f]{10})", seen)):
            return calling("review_prompts")
        if (latest := tokens[-1])[0] == "next_cursor":
            return calling("review_prompts", cursor=latest[1])
        return calling("submit_replies", replies=[{"prompt_id": latest[1], "reply": {"findings": []}}])

    # The files that `install` writes are part of the change too.
    last = converse(real_clis, repo, name, script=script)[-1]
    assert [line for line in lines if line not in last] == []
    assert "by the caller" in last


@each_assistant
def test_the_hooks_finding_is_in_the_next_request_and_only_once(real_clis, repo, name):
    repo.commit({"app.py": GUARDED})
    path = repo.root / "app.py"
    calls = [
        *[("Read", {"file_path": str(path)})] * (name == "claude"),
        replacing(name, path, "    report.delete()\n", "    report.delete()\n    report.log()\n"),
        replacing(name, path, CHECK, "    report.close()\n"),
        replacing(name, path, "    report.log()\n", "    report.log(user)\n"),
    ]
    requests = converse(real_clis, repo, name, calls)
    assert path.read_text().endswith("report.close()\n    report.delete()\n    report.log(user)\n")
    assert [text.count("reviewlab has 1 new result") for text in requests[-3:]] == [0, 1, 1]
    assert FINDING in requests[-2]


@pytest.mark.parametrize(
    ("name", "delegation"),
    [
        ("claude", ("Agent", {"subagent_type": "reviewlab", "description": "Review", "prompt": "Review."})),
        ("gemini", ("invoke_agent", {"agent_name": "reviewlab", "prompt": "Review."})),
    ],
)
def test_the_agent_is_given_its_prompt_and_the_tools(real_clis, edited, name, delegation):
    pending = [delegation]

    def script(call):
        if "Only a person may dismiss" not in json.dumps(call.body):  # Claude does not wait for the server
            return Answer(tool=("Read", {"file_path": str(edited.root / "app.py")}), delay=0.5)
        return Answer(tool=pending.pop()) if pending else "done"

    converse(real_clis, edited, name, script=script)
    own = next(call for call in real_clis.server.calls if AGENT_PROMPT in call.system)
    assert REVIEW_CALLS[name][0] in json.dumps(own.body["tools"])


def test_geminis_command_expands(real_clis, edited):
    [request] = converse(real_clis, edited, "gemini", prompt="/reviewlab only the tests")
    assert (AGENT_PROMPT in request, "only the tests" in request) == (True, True)


@each_assistant
def test_it_goes_on_when_reviewlab_is_gone(real_clis, repo, name):
    repo.commit({"app.py": GUARDED})
    path = repo.root / "app.py"
    calls = [*[("Read", {"file_path": str(path)})] * (name == "claude"), replacing(name, path, CHECK, "    pass\n")]
    requests = converse(real_clis, repo, name, calls, program=("--command", "/gone/reviewlab"))
    assert (CHECK in path.read_text(), "/gone/reviewlab: " in requests[-1]) == (False, False)
