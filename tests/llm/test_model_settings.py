import json

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.integrations.doctor import check_models, smoke_test
from reviewlab.llm.failures import Failure
from reviewlab.llm.prices import Price
from reviewlab.llm.registry import make_model
from reviewlab.settings.files import SettingsFile, check_policy, merge_settings, parse_toml
from tests.llm.asking import failure, request
from tests.support.messages_api import KEY, MessagesApi
from tests.support.model_server import Answer, ModelServer

NOTHING = '{"findings": []}'


def load(*texts):
    return merge_settings(*(SettingsFile("test", parse_toml(text, "test")) for text in texts))


def make(name, *texts):
    return make_model(name, load(*texts).models.of(name))


def test_the_more_specific_table_wins_key_by_key():
    models = load("""[models]
        openai = { context-tokens = 9000, input-price = 1, output-price = 2, cache-read-price = 0.5 }
        "openai:a:8b" = { input-price = 4, reasoning-effort = "low" }
        "classifier:a:8b" = { reasoning-effort = "none" }""").models
    assert make_model("openai:b", models.of("openai:b")).price == Price(1, 2, 0.5, 1)
    assert make_model("openai:a:8b", models.of("openai:a:8b")).price == Price(4, 2, 4, 4)
    classifier = models.of("classifier:a:8b")
    assert (classifier.context_tokens, classifier.input_price, classifier.reasoning_effort) == (9000, 4, "none")


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize(
    "below", ["", "[models.{0}]\napi-key-env = 'OTHER'", "[models.'{0}:m']\napi-key-env = 'OTHER'"]
)
def test_a_model_with_its_own_address_gets_no_key_from_elsewhere(server, monkeypatch, provider, below):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OTHER"):
        monkeypatch.setenv(variable, KEY)
    server.script = Answer("no", status=401)
    failed = failure(
        make(f"{provider}:m", below.format(provider), f"[models.'{provider}:m']\nbase-url = '{server.url}'")
    )
    assert KEY not in str(server.calls[0].headers) and "api-key-env" in failed.remedy


def test_a_key_variable_must_be_set_and_its_value_is_masked_whatever_its_name(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    table = "[models.'openai:m']\napi-key-env = 'MINE'"
    failed = failure(make("openai:m", table))
    assert (failed.kind, server.calls) == (Failure.LOGIN, []) and "MINE is not set" in failed.cause
    monkeypatch.setenv("MINE", KEY)
    server.script = Answer(f"{KEY} is wrong", status=401)
    assert KEY not in str(failure(make("openai:m", table)))
    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"


def test_replies_are_cached_by_address_model_and_effort_and_not_by_key_or_price(server):
    def identify(name, line):
        return make(name, f"[models.'{name}']\n{line}").identity

    lines = ["", f"base-url = '{server.url}/b'", "model = 'x'", "reasoning-effort = 'x'"]
    assert len({identify("openai:m", line) for line in lines}) == 4
    assert identify("openai:m", "api-key-env = 'K'\ninput-price = 1\noutput-price = 1") == identify("openai:m", "")
    assert identify("claude:m", lines[3]) != identify("claude:m", "")


def test_cached_tokens_at_openai_have_their_own_price(server):
    usage = {"prompt_tokens": 100, "completion_tokens": 1, "prompt_tokens_details": {"cached_tokens": 80}}
    server.script = Answer(body=json.dumps({"choices": [{"message": {"content": "ok"}}], "usage": usage}).encode())
    model = make("openai:m", "[models.openai]\ninput-price = 2e6\noutput-price = 9e6\ncache-read-price = 1e6")
    assert model.ask(request()).usage.cost_usd == 20 * 2 + 80 + 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[models.'antropic:m']", "Did you mean 'anthropic'"),
        ("[models.'openai:']", "names no model"),
        ("[models.named]", "unknown key"),
        ("[models.'claude:m']\nbase_url = 'x'", "Did you mean 'base-url'"),
        ("[models.openai]\nmodel = 'x'", "is for all models"),
        ("[models.'claude:m']\nmodel = '--yolo'", "not a model's name"),
        ("[models.'openai:m']\napi-key-env = 'gsk_hunter2'", "not a variable's name"),
        ("[models.'claude:m']\nbase-url = 'http://127.0.0.1'", "takes no base-url"),
    ],
)
def test_a_faulty_table_is_explained(text, message):
    with pytest.raises(ReviewlabError, match=message) as raised:
        make("claude:m", text)
    assert "hunter2" not in str(raised.value)


def test_a_project_cannot_name_an_address_or_a_key():
    with pytest.raises(ReviewlabError, match="may not set it"):
        check_policy(SettingsFile("reviewlab.toml", {"models": {"anthropic:m": {"api-key-env": "GITHUB_TOKEN"}}}))


def test_doctor_checks_and_calls_each_model_that_has_a_table(server):
    server.script = NOTHING
    settings = load(f"[models.'anthropic:a']\nbase-url = '{server.url}'\n[models.'openai:b']\napi-key-env = 'UNSET'")
    for rows in (check_models(settings), smoke_test(settings, [], timeout=60)):
        assert [row[:2] for row in rows][-2:] == [("ok", "anthropic:a"), ("error", "openai:b")]
    assert [call.model for call in server.calls] == ["a"]


def test_one_model_on_two_endpoints_sits_on_one_panel(repo, tmp_path, monkeypatch):
    repo.commit({"a.py": "x = 1\n"})
    repo.write({"a.py": "x = 2\n"})
    with ModelServer(MessagesApi(NOTHING)) as usual, ModelServer(NOTHING) as gateway:
        for name, value in {"ANTHROPIC_BASE_URL": usual.url, "ANTHROPIC_API_KEY": KEY, "GATEWAY": "second"}.items():
            monkeypatch.setenv(name, value)
        (config := tmp_path / "models.toml").write_text(f"""[models]
            anthropic = {{ input-price = 3, output-price = 15 }}
            "anthropic:other" = {{ model = "claude-x", base-url = "{gateway.url}", api-key-env = "GATEWAY" }}""")
        panel = "anthropic:claude-x,anthropic:other"
        run = repo.run("review", "--config", str(config), "--with", panel, "--max-cost", "5", "--format", "json")
    assert run.returncode == 0, run.stderr
    seen = [(call.model, call.headers["x-api-key"]) for call in (*usual.calls, *gateway.calls)]
    assert seen == [("claude-x", KEY), ("claude-x", "second")] and json.loads(run.stdout)["usage"]["cost_usd"] > 0
