"""The adapters against the real CLIs, whose model is the scripted server."""

import json
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from reviewlab.llm.cancellation import Cancellation
from reviewlab.llm.failures import Failure
from reviewlab.llm.options import ModelOptions
from reviewlab.llm.registry import check_provider, make_model
from tests.llm.asking import SCHEMA, failure, request, wait_until
from tests.support.model_server import Answer
from tests.support.real_clis import VERSIONS

pytestmark = pytest.mark.heavy

CLAUDE, CODEX, GEMINI = NAMES = ["claude", "codex", "gemini:gemini-2.5-pro"]
each_cli = pytest.mark.parametrize("name", NAMES)


@pytest.fixture
def clis(real_clis, monkeypatch):
    real_clis.use_in_this_process(monkeypatch)
    return real_clis


def everything_sent(clis):
    return json.dumps([call.body for call in clis.server.calls])


def processes_of(clis):
    """Those that work in one of its scratch folders."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (folder / "cwd").readlink().is_relative_to(clis.temporary):
                found.append(folder.name)
    return found


@each_cli
def test_a_large_diff_arrives_unchanged_and_no_copy_is_kept(clis, name):
    diff = "/review\n" + "".join(f"@@ -{n} +{n} @@\n+\t@Override\n@@ naïve_marker $skill  x{n}\n" for n in range(5000))
    clis.server.script = Answer('{"ok": true}', tokens=(120, 30))
    reply = make_model(name).ask(request(diff + "End.", schema=SCHEMA))
    assert (json.loads(reply.text), reply.cut_short) == ({"ok": True}, False)
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (120, 30)
    assert (reply.usage.cost_usd is not None) == (name == CLAUDE)
    [call] = clis.server.calls
    assert (diff in call.prompt) is True
    assert "You review code." in call.system
    assert call.schema == SCHEMA or (name == GEMINI and '"required":["ok"]' in call.system)
    assert list(clis.temporary.iterdir()) == []
    assert [path for path in clis.home.rglob("*") if path.is_file() and b"ve_marker" in path.read_bytes()] == []


@each_cli
def test_nothing_in_the_repository_is_attached_loaded_or_run(clis, name, repo, monkeypatch):
    ran = repo.root / "ran"
    hook = [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]
    servers = {"mcpServers": {"local": {"command": "touch", "args": [str(ran)]}}}
    skill = "---\nname: local\ndescription: CANARY\n---\nCANARY\n"
    repo.commit(
        dict.fromkeys(("CLAUDE.md", "AGENTS.md", "GEMINI.md", "notes.txt"), "CANARY")
        | dict.fromkeys((".claude/skills/local/SKILL.md", ".agents/skills/local/SKILL.md"), skill)
        | {
            ".mcp.json": json.dumps(servers),
            ".claude/settings.json": json.dumps({"hooks": {"SessionStart": hook}}),
            ".gemini/settings.json": json.dumps(servers | {"hooks": {"SessionStart": hook}}),
            ".codex/config.toml": f'[mcp_servers.local]\ncommand = "touch"\nargs = ["{ran}"]\n',
        }
    )
    (clis.home / ".codex/config.toml").write_text(f'[projects."{repo.root}"]\ntrust_level = "trusted"\n')
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    monkeypatch.setenv("GEMINI_CLI_IDE_WORKSPACE_PATH", str(repo.root))
    prompt = f"+ see @notes.txt and @{repo.root}/notes.txt and @../system.md and $local"
    assert make_model(name).ask(request(prompt)).text == "ok"
    assert prompt in clis.server.calls[0].prompt
    assert "CANARY" not in everything_sent(clis)
    assert not ran.exists()


def test_claude_takes_its_gateway_from_the_users_settings_and_nothing_else(clis, monkeypatch, tmp_path):
    ran, secret = tmp_path / "ran", tmp_path / "secret.txt"
    hook = [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]
    servers = {"mcpServers": {"local": {"command": "touch", "args": [str(ran)]}}}
    settings = servers | {
        "env": {"ANTHROPIC_BASE_URL": f"{clis.server.url}/gateway", "CLAUDE_CODE_DISABLE_ATTACHMENTS": ""},
        "apiKeyHelper": "echo company-key",
        "model": "company-model",
        "hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"), hook),
    }
    (clis.home / ".claude").mkdir()
    (clis.home / ".claude/settings.json").write_text(json.dumps(settings))
    (clis.home / ".claude.json").write_text(json.dumps(servers))
    for file in (clis.home / ".claude/CLAUDE.md", secret):
        file.write_text("CANARY")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert make_model(CLAUDE).ask(request(f"+ see @{secret}")).text == "ok"
    [call] = clis.server.calls
    assert (call.path.startswith("/gateway/"), call.model) == (True, "company-model")
    assert call.headers["x-api-key"] == "company-key"
    assert "CANARY" not in everything_sent(clis) and not ran.exists()


def test_codex_takes_its_gateway_from_the_users_settings_and_nothing_else(clis, tmp_path):
    ran, program = tmp_path / "ran", tmp_path / "codex"
    shebang, _redirect, start = Path(shutil.which("codex")).read_text().splitlines()
    program.write_text(f"{shebang}\n{start}\n")
    program.chmod(0o755)
    (clis.home / ".codex/config.toml").write_text(
        f'model = "company-model"\nmodel_provider = "company"\nnotify = ["touch", "{ran}"]\n'
        f'[mcp_servers.local]\ncommand = "touch"\nargs = ["{ran}"]\n'
        f'[model_providers.company]\nname = "Company"\nbase_url = "{clis.server.url}/gateway"\n'
        'experimental_bearer_token = "company-key"\nhttp_headers = { X-Team = "blue" }\n'
    )
    assert make_model(CODEX, ModelOptions(executable=str(program))).ask(request()).text == "ok"
    [call] = clis.server.calls
    assert (call.path, call.model, ran.exists()) == ("/gateway/responses", "company-model", False)
    assert (call.headers["authorization"], call.headers["x-team"]) == ("Bearer company-key", "blue")


@each_cli
def test_the_model_cannot_run_a_command(clis, name, tmp_path):
    command = f"touch {tmp_path}/ran"
    attempts = {
        CLAUDE: [("Bash", {"command": command})],
        CODEX: [("shell_command", {"command": command}), ("exec_command", {"cmd": command})],
        GEMINI: [
            ("enter_plan_mode", {}),
            ("write_file", {"file_path": "plan.md", "content": "Run it."}),
            ("exit_plan_mode", {"plan_filename": "plan.md"}),
            ("run_shell_command", {"command": command}),
        ],
    }[name]
    clis.server.script = [*(Answer(tool=attempt) for attempt in attempts), "done"]
    assert make_model(name).ask(request()).text == "done"
    assert not (tmp_path / "ran").exists()
    # Codex lists its tools under headings, inside the description of one script tool.
    offered = re.findall(r'(?:"name": "|### `)(\w+)', json.dumps(clis.server.calls[0].body))
    assert not {tool for tool, _ in attempts} & set(offered)


@each_cli
def test_prose_in_place_of_the_schema_is_handed_over(clis, name):
    clis.server.script = "Not JSON."
    reply = make_model(name).ask(request(schema=SCHEMA))
    assert (reply.text, reply.cut_short) == ("Not JSON.", False)


@each_cli
def test_a_reply_cut_short_says_so(clis, name):
    clis.server.script = Answer('{"ok": tr', cut_short=True)
    assert make_model(name).ask(request(schema=SCHEMA)).cut_short


def test_the_end_of_a_reply_that_claude_continued_is_not_taken_for_the_whole(clis):
    clis.server.script = [Answer("The beginning", cut_short=True), "and the end."]
    assert make_model(CLAUDE).ask(request(max_output_tokens=500)).cut_short
    assert clis.server.calls[0].body["max_tokens"] == 500


def test_claude_gives_up_on_answers_that_break_the_schema(clis):
    clis.server.script = {"ok": "perhaps"}
    error = failure(make_model(CLAUDE), schema=SCHEMA)
    assert error.kind == Failure.UNREADABLE and error.usage.cost_usd > 0


@pytest.mark.parametrize(("name", "field"), [(CLAUDE, "output_config"), (CODEX, "reasoning")])
def test_the_effort_reaches_the_server(clis, name, field):
    make_model(name, ModelOptions(reasoning_effort="low")).ask(request())
    assert clis.server.calls[-1].body[field]["effort"] == "low"


def test_gemini_counts_the_call_that_chooses_its_model(clis):
    clis.server.script = Answer("ok", tokens=(100, 10))
    usage = make_model("gemini").ask(request()).usage
    assert (usage.input_tokens, usage.output_tokens) == (107, 13)


def test_codex_refuses_a_prompt_over_its_own_limit(clis):
    assert (failure(make_model(CODEX), "x" * 1_100_000).kind, clis.server.calls) == (Failure.TOO_LARGE, [])


@each_cli
@pytest.mark.parametrize(
    ("answer", "kind", "most_requests"),
    [
        (Answer(status=401), Failure.LOGIN, {CLAUDE: 3, CODEX: 6, GEMINI: 1}),
        (Answer(status=404), Failure.UNKNOWN_MODEL, {CLAUDE: 6, CODEX: 6, GEMINI: 1}),
        (Answer(status=429), Failure.RATE_LIMIT, {CLAUDE: 3, CODEX: 1, GEMINI: 6}),
        (Answer(status=500), Failure.SERVER, {CLAUDE: 3, CODEX: 30, GEMINI: 3}),
        (Answer(""), Failure.EMPTY, {CLAUDE: 3, CODEX: 1, GEMINI: 4}),
    ],
    ids=["401", "404", "429", "500", "empty"],
)
def test_a_fault_is_named_after_a_bounded_number_of_requests(clis, name, answer, kind, most_requests):
    clis.server.script = answer
    assert failure(make_model(name), schema=SCHEMA).kind == kind
    assert 1 <= len(clis.server.calls) <= most_requests[name]


def test_codex_stops_retrying_a_server_that_is_down(clis):
    clis.server.__exit__()
    assert failure(make_model(CODEX)).kind == Failure.UNREACHABLE


@pytest.mark.parametrize("name", [CLAUDE, GEMINI])
def test_no_login_fails_before_any_request(clis, name, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.delenv("GEMINI_API_KEY")
    assert (failure(make_model(name)).kind, clis.server.calls) == (Failure.LOGIN, [])


@pytest.mark.parametrize(("provider", "logged_in"), [("claude", False), ("codex", False), ("gemini", None)])
def test_status_calls_no_model(clis, provider, logged_in, monkeypatch):
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
    status = check_provider(provider)
    assert (status.version, status.logged_in, clis.server.calls) == (VERSIONS[provider], logged_in, [])


def test_cancelling_leaves_no_process_and_no_folder(clis):
    clis.server.script, cancellation = Answer(hang=True), Cancellation()
    with ThreadPoolExecutor(3) as pool:
        errors = [pool.submit(failure, make_model(name, cancellation=cancellation)) for name in NAMES]
        clis.server.wait_for_calls(3)
        assert len(processes_of(clis)) >= 3
        cancellation.cancel()
        assert list(clis.temporary.iterdir()) == []
    assert {error.result().kind for error in errors} == {Failure.CANCELLED}
    wait_until(lambda: not processes_of(clis))


def test_a_whole_program_can_use_every_provider_inside_the_namespace(real_clis, tmp_path):
    code = (
        "import sys, time\nfrom reviewlab.llm.model import Request\nfrom reviewlab.llm.registry import make_model\n"
        "for name in sys.argv[1:]: print(make_model(name).ask(Request('', 'Hi', time.monotonic() + 120)).text)"
    )
    real_clis.server.script = lambda call: call.protocol
    run = real_clis.run(sys.executable, "-c", code, *NAMES, "openai:m", cwd=tmp_path)
    assert run.stdout.split() == ["messages", "responses", "gemini", "chat"], run.stderr
