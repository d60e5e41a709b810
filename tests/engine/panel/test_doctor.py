import json

from reviewlab.integrations.doctor import check_models, smoke_test
from reviewlab.llm.options import ModelOptions
from reviewlab.settings.schema import Providers, Settings
from tests.engine.panel.scene import NOTHING
from tests.support.model_server import Answer


def test_only_a_provider_that_was_set_up_can_be_an_error(server):
    settings = Settings(models=Providers(codex=ModelOptions("no-such-program"), gemini=ModelOptions(input_price=1)))
    rows = {target: (status, message) for status, target, message in check_models(settings)}
    assert [status for status, _ in rows.values()] == [
        "warning",
        "error",
        "error",
        "ok",
        "warning",
    ] and server.calls == []
    assert "npm install" in rows["claude"][1] and server.url in rows["openai"][1]


def test_smoke_makes_one_call_each(server):
    answers = {"good": NOTHING, "chatty": "Hello!", "locked": Answer("no", status=401), "slow": Answer(hang=True)}
    server.script = lambda call: answers[call.model]
    rows = list(smoke_test(Settings(), ["builtin", *(f"openai:{name}" for name in answers), "nobody"], timeout=5))
    assert [row.status for row in rows] == ["ok", "error", "error", "error", "error"]
    assert sorted(call.model for call in server.calls) == sorted(answers)


def test_smoke_with_nothing_to_call_says_how_to_name_a_model(server):
    rows = list(smoke_test(Settings(), [], timeout=5))
    assert {row.status for row in rows} == {"warning"} and "openai:MODEL" in rows[0].message and server.calls == []


def test_json_has_each_check_and_the_same_exit_code(repo, server):
    server.script = "Hello!"
    run = repo.run("doctor", "--format", "json", "--smoke", "--with", "openai:chatty")
    checks = {check["subject"]: check for check in json.loads(run.stdout)["checks"]}
    assert [checks[name]["status"] for name in ("git", "claude", "openai:chatty")] == ["ok", "warning", "error"]
    assert "not with a review" in checks["openai:chatty"]["message"] and run.returncode == 2


def test_naming_a_model_without_smoke_is_not_taken_for_a_check_of_it(repo, server):
    run = repo.run("doctor", "--with", "openai:a")
    assert (run.returncode, server.calls) == (2, []) and "Add --smoke" in run.stderr
