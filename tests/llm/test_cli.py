"""The CLI adapters against a fake program. `test_real_clis.py` checks the same against the real ones."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from reviewlab.core.usage import Usage
from reviewlab.llm.cancellation import Cancellation
from reviewlab.llm.cli.claude import Claude
from reviewlab.llm.cli.codex import Codex
from reviewlab.llm.cli.gemini import Gemini
from reviewlab.llm.failures import Failure
from reviewlab.llm.model import Reply, Status
from reviewlab.llm.options import ModelOptions
from reviewlab.llm.registry import check_provider, make_model
from tests.llm.asking import SCHEMA, failure, is_running, request, wait_until

NAMES = ["claude", "codex", "gemini"]


def lines(*events):
    return "\n".join(json.dumps(event, ensure_ascii=False) for event in events)


def codex_message(text):
    return {"type": "item.completed", "item": {"type": "agent_message", "text": text}}


CLAUDE_USAGE = {"input_tokens": 1, "cache_read_input_tokens": 4, "cache_creation_input_tokens": 5, "output_tokens": 4}
GEMINI_USAGE = {"tokens": {"prompt": 5, "input": 1, "candidates": 1, "thoughts": 1}}
GOOD = {
    "claude": lines({"is_error": False, "result": "a\u2028b", "total_cost_usd": 0.25, "usage": CLAUDE_USAGE}),
    "codex": lines(
        {"type": "error", "message": "Reconnecting"},
        codex_message("Let me look."),
        codex_message("a\u2028b"),
        {"type": "turn.completed", "usage": {"input_tokens": 10, "cached_input_tokens": 4, "output_tokens": 4}},
    ),
    "gemini": lines({"response": "a\u2028b", "stats": {"models": {"router": GEMINI_USAGE, "main": GEMINI_USAGE}}}),
}


class FakeCli:
    def __init__(self, folder):
        self.plan, self.temporary, self.bin = folder / "plan.json", folder / "tmp", folder / "bin"
        self.temporary.mkdir()
        self.bin.mkdir()
        for name in NAMES:
            script = Path(__file__).with_name("fake_cli.py")
            (self.bin / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{script}" "$@"\n')
            (self.bin / name).chmod(0o755)
        self.queries = {
            "--version": {"stdout": "tool 1.2.3 (x)"},
            "--help": {"stdout": " ".join(Claude.required_flags + Gemini.required_flags)},
            "exec --help": {"stdout": " ".join(Codex.required_flags)},
            "features list": {"stdout": "shell_tool  stable  true\nhooks  stable  true\nother  stable  true"},
        }

    def set_script(self, **call):
        self.plan.write_text(json.dumps({"queries": self.queries, "call": call}))

    @property
    def runs(self):
        log = self.plan.with_suffix(".log")
        return [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []

    @property
    def calls(self):
        return [run for run in self.runs if run["is_call"]]

    def assert_nothing_is_left(self):
        assert list(self.temporary.iterdir()) == []
        wait_until(lambda: not any(is_running(pid) for run in self.runs for pid in run["pids"]))


@pytest.fixture
def cli(tmp_path, monkeypatch):
    fake_cli = FakeCli(tmp_path)
    monkeypatch.setenv("FAKE_CLI_PLAN", str(fake_cli.plan))
    monkeypatch.setenv("PATH", str(fake_cli.bin), prepend=os.pathsep)
    monkeypatch.setattr("tempfile.tempdir", str(fake_cli.temporary))
    return fake_cli


@pytest.mark.parametrize("name", NAMES)
def test_a_call_runs_in_an_empty_folder_with_the_prompt_on_stdin(cli, name):
    cli.set_script(stdout=GOOD[name], child=True)
    reply = make_model(f"{name}:big", ModelOptions(arguments=("--extra",))).ask(request("/help me", schema=SCHEMA))
    assert reply == Reply("a\u2028b", Usage(1, 0, 10, 4, 0.25 if name == "claude" else None))
    [call] = cli.calls
    assert call["files"] == [] and Path(call["cwd"]).is_relative_to(cli.temporary.resolve())
    assert call["stdin"].endswith("/help me") and not call["stdin"].startswith("/")
    assert "--model big --extra" in " ".join(call["arguments"]) and "/help me" not in str(call["arguments"])
    cli.assert_nothing_is_left()


def test_claude_gets_its_limits_and_its_structured_answer_wins(cli):
    cli.set_script(stdout=lines({"is_error": False, "result": "Done.", "structured_output": {"ok": True}}))
    reply = make_model("claude").ask(request(system="nul\0 \ud800", schema=SCHEMA, max_output_tokens=77))
    assert reply == Reply('{"ok": true}', Usage(1, 0, None, None, None))
    variables = cli.calls[0]["variables"]
    assert (variables["CLAUDE_CODE_DISABLE_ATTACHMENTS"], variables["CLAUDE_CODE_MAX_OUTPUT_TOKENS"]) == ("1", "77")


def test_codex_is_asked_to_disable_only_features_that_it_has(cli):
    cli.set_script(stdout=GOOD["codex"])
    make_model("codex").ask(request())
    words = cli.calls[0]["arguments"]
    assert [words[index + 1] for index, word in enumerate(words) if word == "--disable"] == ["shell_tool", "hooks"]


def test_codex_is_not_called_past_a_provider_that_cannot_be_read(cli, tmp_path, monkeypatch):
    cli.set_script(stdout=GOOD["codex"])
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    provider = 'model_provider = "a"\n[model_providers.a]\nexperimental_bearer_token = "hidden"\n'
    (tmp_path / "config.toml").write_text(provider + "[")
    assert ("config.toml" in failure(make_model("codex")).cause, cli.calls) == (True, [])
    (tmp_path / "config.toml").write_text(provider)
    make_model("codex").ask(request())
    assert 'model_provider="a"' in cli.calls[0]["arguments"] and "hidden" not in str(cli.calls[0]["arguments"])


def test_gemini_inherits_no_trust(cli, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    cli.set_script(stdout=GOOD["gemini"])
    make_model("gemini").ask(request())
    assert "GEMINI_CLI_TRUST_WORKSPACE" not in cli.calls[0]["variables"]


def test_help_is_read_once_until_the_program_changes(cli):
    cli.set_script(stdout=GOOD["claude"])
    model = make_model("claude")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(model.ask, [request()] * 3))
    make_model("claude").ask(request())
    assert len(cli.runs) - len(cli.calls) == 1
    with (cli.bin / "claude").open("a") as program:
        program.write("# a new version\n")
    make_model("claude").ask(request())
    assert len(cli.runs) - len(cli.calls) == 2


@pytest.mark.parametrize(
    ("name", "flag"), [("claude", "--safe-mode"), ("codex", "--ephemeral"), ("gemini", "--policy")]
)
def test_a_version_that_cannot_be_isolated_is_never_called(cli, name, flag):
    for query in cli.queries.values():
        query["stdout"] = query["stdout"].replace(flag, "")
    cli.set_script(stdout=GOOD[name])
    error = failure(make_model(name))
    assert (error.kind, error.fatal, error.usage) == (Failure.UNSUPPORTED_CLI, True, Usage())
    assert flag in error.cause and flag in check_provider(name).problem
    assert cli.calls == []


@pytest.mark.parametrize("name", NAMES)
def test_a_missing_cli_says_how_to_install_it(name):
    error = failure(make_model(name))
    assert (error.kind, error.fatal, error.usage) == (Failure.MISSING_CLI, True, Usage())
    assert "npm install -g @" in error.remedy
    assert check_provider(name) == Status(installed=False, problem=str(error))


def test_a_program_in_the_current_folder_runs_only_when_it_is_named(cli, monkeypatch):
    cli.set_script(stdout=GOOD["claude"])
    monkeypatch.chdir(cli.bin)
    monkeypatch.setenv("PATH", f".{os.pathsep}")
    assert failure(make_model("claude")).kind == Failure.MISSING_CLI
    assert make_model("claude", ModelOptions(executable="./claude")).ask(request()).text


def claude_error(**fields):
    return {"stdout": lines({"is_error": True, "subtype": "success", **fields}), "exit": 1}


def codex_error(message):
    return {"stdout": lines(codex_message("half"), {"type": "turn.failed", "error": {"message": message}}), "exit": 1}


def gemini_error(code, message):
    report = json.dumps({"error": {"message": message, "code": code}}, indent=2)
    return {"stderr": f"Warning\n  at {{ stack }}\n{report}", "exit": code % 256}


@pytest.mark.parametrize(
    ("name", "behaviour", "kind"),
    [
        ("claude", claude_error(result="Not logged in · Please run /login"), Failure.LOGIN),
        ("claude", claude_error(result="API Error", api_error_status=529) | {"exit": 0}, Failure.SERVER),
        ("claude", claude_error(result="Prompt is too long", api_error_status=400), Failure.TOO_LARGE),
        ("claude", claude_error(subtype="error_max_structured_output_retries"), Failure.UNREADABLE),
        ("claude", {"stdout": lines({"is_error": False, "result": ""})}, Failure.EMPTY),
        ("codex", codex_error("unexpected status 401 Unauthorized"), Failure.LOGIN),
        ("codex", codex_error("exceeded retry limit, last status: 429"), Failure.RATE_LIMIT),
        ("codex", {"stdout": lines({"type": "turn.completed"})}, Failure.EMPTY),
        ("gemini", gemini_error(41, "Choose how to sign in"), Failure.LOGIN),
        ("gemini", gemini_error(400, "API key not valid"), Failure.LOGIN),
        ("gemini", gemini_error(503, "Later"), Failure.SERVER),
        ("gemini", {"stderr": "Attempt 1 failed with status 429.\n" * 6, "hang": True}, Failure.RATE_LIMIT),
        ("gemini", {"stdout": "x" * 1024, "times": 9000, "hang": True}, Failure.UNREADABLE),
        *((name, {"stdout": "Hello"}, Failure.UNREADABLE) for name in NAMES),
        *((name, {"stderr": "Segmentation fault", "exit": 139}, Failure.OTHER) for name in NAMES),
    ],
)
def test_a_fault_is_named(cli, name, behaviour, kind):
    cli.set_script(**behaviour)
    error = failure(make_model(name))
    assert error.kind == kind and error.cause.startswith(name) and error.remedy
    cli.assert_nothing_is_left()


@pytest.mark.parametrize("line", ["failed: Quota exceeded. Retrying after 20000ms...", "failed with status 429."])
def test_gemini_is_left_to_wait_out_a_rate_limit(cli, line):
    cli.set_script(stderr=f"Attempt 1 {line}\n" * 5, hang=True)
    assert failure(make_model("gemini"), seconds=3).kind == Failure.TIMEOUT


def test_a_system_text_too_long_for_an_argument_is_too_large(cli):
    cli.set_script(stdout=GOOD["claude"])
    assert failure(make_model("claude"), system="x" * 3_000_000).kind == Failure.TOO_LARGE


def test_the_deadline_kills_the_whole_process_group(cli):
    model = make_model("claude")
    cli.set_script(stdout=GOOD["claude"])
    model.ask(request())
    cli.set_script(hang=True, child=True)
    error = failure(model, seconds=1)
    assert (error.kind, error.fatal, error.usage.cost_usd) == (Failure.TIMEOUT, False, None)
    cli.assert_nothing_is_left()


def test_cancel_returns_only_once_everything_is_gone(cli):
    cli.set_script(hang=True, child=True)
    cancellation = Cancellation()
    with ThreadPoolExecutor(3) as pool:
        errors = [pool.submit(failure, make_model(name, cancellation=cancellation)) for name in NAMES]
        wait_until(lambda: len(cli.calls) == 3)
        cancellation.cancel()
        cli.assert_nothing_is_left()
    assert {error.result().kind for error in errors} == {Failure.CANCELLED}


@pytest.mark.parametrize(
    ("name", "queries", "logged_in"),
    [
        ("claude", {"auth status": {"stdout": '{"loggedIn": true}'}}, True),
        ("claude", {"auth status": {"stdout": '{"loggedIn": false}', "exit": 1}}, False),
        ("claude", {"auth status": {"exit": 1}}, None),
        ("codex", {"login status": {"stderr": "Logged in"}}, True),
        ("codex", {"login status": {"stderr": "Not logged in", "exit": 1}}, False),
        ("codex", {"login status": {"stderr": "Bad config", "exit": 1}}, None),
        ("gemini", {}, None),
    ],
)
def test_status_calls_no_model(cli, name, queries, logged_in):
    cli.queries |= queries
    cli.set_script()
    status = check_provider(name)
    assert (status.installed, status.version, status.logged_in) == (True, "1.2.3", logged_in)
    assert (bool(status.problem), cli.calls) == (logged_in is False, [])


@pytest.mark.parametrize(
    ("text", "cut_short"),
    [
        ('```json\n{"findings": [{"title": "a"}, {"title": "b }}', True),
        ('{"findings": [{"quote": "if (a) { \\" {"}]}', False),
        ("An unmatched { in prose.", False),
    ],
)
def test_gemini_is_cut_short_when_its_json_never_closes(cli, text, cut_short):
    cli.set_script(stdout=lines({"response": text}))
    assert make_model("gemini").ask(request(schema=SCHEMA)).cut_short is cut_short
