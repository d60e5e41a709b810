import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab import telemetry
from reviewlab.core.usage import Usage
from reviewlab.engine.reviewers.model.claims import CLAIMS
from reviewlab.llm.anthropic.schema import convert_schema
from reviewlab.llm.budget import Budget
from reviewlab.llm.client import ModelClient, Question
from reviewlab.llm.failures import Failure
from reviewlab.llm.options import ClientOptions, ModelOptions
from reviewlab.llm.registry import make_model
from reviewlab.llm.replies import FreeText
from tests.llm.asking import SCHEMA, failure, request
from tests.support.messages_api import KEY, MessagesApi, error, find_schema_faults, list_events, message, send

PRICES = {"input_price": 1e6, "output_price": 5e6}  # a dollar for an input token


@pytest.fixture
def api(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    server.script = MessagesApi()
    return server


def claude(**options):
    return make_model("anthropic:claude-x", ModelOptions(**options))


@pytest.mark.parametrize("limit", [None, 64_000], ids=["whole", "streamed"])
def test_the_review_schema_is_accepted_and_thinking_is_no_part_of_the_answer(api, limit):
    api.script = MessagesApi("é\u2028ok")
    reply = claude(reasoning_effort="high").ask(request(schema=CLAIMS.schema, max_output_tokens=limit))
    [call] = api.calls
    assert (reply.text, reply.usage) == ("é\u2028ok", Usage(1, 0, len(call.system + call.prompt), 50, None))
    assert (call.path, call.body["thinking"]) == ("/v1/messages", {"type": "adaptive"})
    assert call.body["output_config"]["effort"] == "high" and "findings" in call.schema["properties"]


def test_a_plain_request_leaves_the_rest_to_the_model(api):
    claude().ask(request("Hi", system=""))
    expected = {"model": "claude-x", "max_tokens": 16_000, "messages": [{"role": "user", "content": "Hi"}]}
    assert api.calls[0].body == expected


def test_a_follow_up_reads_the_prompt_that_it_shares_from_the_cache(api):
    model, material, found, task = claude(**PRICES), "m" * 1000, "f" * 100, "t" * 10
    first = model.ask(request(material + task, system="s" * 200, cache_breakpoints=(1000,)))
    with telemetry.record() as trace:
        second = model.ask(request(material + found + task, system="s" * 200, cache_breakpoints=(1000, 1100)))
    other = model.ask(request("o" * 500, system="s" * 200))
    costs = [reply.usage.cost_usd - 250 for reply in (first, second, other)]
    assert costs == pytest.approx([1200 * 1.25 + 10, 1200 * 0.1 + 100 * 1.25 + 10, 200 * 0.1 + 500])
    counts = (f"gen_ai.usage.{kind}input_tokens" for kind in ("", "cache_read.", "cache_creation."))
    assert [trace.spans[0].attributes[name] for name in counts] == [1310, 1200, 100]


def test_any_breakpoints_give_a_valid_request_with_the_whole_prompt(api):
    prompt = "a\n\nb c d e f\n"
    claude().ask(request(prompt, cache_breakpoints=tuple(range(20))))
    [call] = api.calls
    assert "".join(block["text"] for block in call.body["messages"][0]["content"]) == prompt


def test_the_budget_allows_for_a_prompt_that_is_written_to_the_cache(api):
    model = claude(**PRICES)
    with Budget(max_cost=1000 * 1.25 + 2000 * 5).reserve(model, 1000, 16_000) as reservation:
        assert reservation.output_tokens == 2000


ADAPTIVE = {'"adaptive"': "adaptive thinking is not supported on this model"}
EFFORT = {'"effort"': "This model does not support the effort parameter."}


@pytest.mark.parametrize(
    ("refusals", "thinking", "output"),
    [
        (ADAPTIVE, "enabled", {"effort", "format"}),
        (ADAPTIVE | EFFORT, "enabled", {"format"}),
        ({'"format"': "'claude-x' does not support output format."}, "adaptive", {"effort"}),
        ({"output_config": "output_config: Extra inputs are not permitted"} | ADAPTIVE, "enabled", set()),
        ({"thinking": "thinking: Extra inputs are not permitted"} | EFFORT, None, {"format"}),
        ({"cache_control": "system.0.cache_control: Extra inputs are not permitted"}, "adaptive", {"effort", "format"}),
        ({"16000": "max_tokens: 16000 > 8192, which is the maximum allowed"}, "adaptive", {"effort", "format"}),
    ],
)
def test_an_older_model_loses_only_what_it_refuses(api, refusals, thinking, output):
    api.script, model = MessagesApi(refusals=refusals), claude(reasoning_effort="high")
    assert model.ask(request(schema=SCHEMA)).usage.calls == 1
    api.calls.clear()
    model.ask(request(schema=SCHEMA))
    [call] = api.calls
    assert (call.body.get("thinking", {}).get("type"), set(call.body.get("output_config", ()))) == (thinking, output)
    assert ("JSON Schema" in call.system) is ("format" not in output)


def test_an_effort_that_does_not_exist_is_reported_and_none_turns_thinking_off(api):
    assert "effort: Input should be" in failure(claude(reasoning_effort="hihg"), schema=SCHEMA).cause
    claude(reasoning_effort="none").ask(request())
    assert [call.body["thinking"] for call in api.calls[1:]] == [{"type": "disabled"}]


@pytest.mark.parametrize("form", [dict, list_events])
@pytest.mark.parametrize(
    ("ending", "text", "outcome"),
    [
        ("stop_sequence", "ok", False),
        ("max_tokens", "", True),
        ("model_context_window_exceeded", "ok", True),
        ("model_context_window_exceeded", "", Failure.TOO_LARGE),
        ("end_turn", "", Failure.EMPTY),
        ("refusal", "ok", Failure.REFUSED),
        ("tool_use", "ok", Failure.UNREADABLE),
        ("pause_turn", "ok", Failure.UNREADABLE),
        ("schema_enforcement_failed", "ok", Failure.SERVER),
    ],
)
def test_stop_reasons(api, form, ending, text, outcome):
    api.script = send(form(message(text, ending)))
    if isinstance(outcome, bool):
        assert claude().ask(request()).cut_short is outcome
    else:
        failed = failure(claude(**PRICES))
        assert (failed.kind, failed.usage.cost_usd) == (outcome, 35 * len(api.calls))


@pytest.mark.parametrize(
    ("answer", "kind", "attempts"),
    [
        (error(400, "invalid_request_error", "Your credit balance is too low"), Failure.QUOTA, 1),
        (error(400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"), Failure.TOO_LARGE, 1),
        (error(400, "billing_error", "No"), Failure.QUOTA, 1),
        (error(401, "authentication_error", f"{KEY} is wrong"), Failure.LOGIN, 1),
        (error(403, "permission_error", "No"), Failure.LOGIN, 1),
        (error(404, "not_found_error", "model: claude-x"), Failure.UNKNOWN_MODEL, 1),
        (error(413, "request_too_large", "No"), Failure.TOO_LARGE, 1),
        (error(429, "rate_limit_error", "No"), Failure.RATE_LIMIT, 3),
        (error(429, "rate_limit_error", "No", **{"retry-after": 600}), Failure.RATE_LIMIT, 1),
        (error(429, "rate_limit_error", "No", **{"retry-after": 600, "retry-after-ms": 1}), Failure.RATE_LIMIT, 3),
        (error(500, "api_error", "No", **{"x-should-retry": "false"}), Failure.SERVER, 1),
        (error(400, "api_error", "No", **{"x-should-retry": "true"}), Failure.OTHER, 3),
        (error(504, "timeout_error", "No"), Failure.SERVER, 3),
        (error(529, "overloaded_error", "Overloaded"), Failure.SERVER, 3),
        (error(307, "", "Moved", Location="/other/v1/messages"), Failure.OTHER, 1),
        (send(list_events(message())[:-1]), Failure.SERVER, 3),
        (send([{"type": "ping"}, {"type": "error", "error": {"type": "rate_limit_error"}}]), Failure.RATE_LIMIT, 3),
        (send({"choices": []}), Failure.UNREADABLE, 1),
    ],
)
def test_errors(api, answer, kind, attempts):
    api.script = answer
    failed = failure(claude())
    assert (failed.kind, len(api.calls)) == (kind, attempts) and KEY not in str(failed)


@pytest.mark.parametrize(
    "text",
    [
        "prompt is too long: 60000 tokens > 50000 maximum",
        "input length and `max_tokens` exceed context limit: 40000 + 16000 > 50000, decrease input length",
    ],
)
def test_the_context_that_an_error_states_is_learnt(api, text):
    api.script = error(400, "invalid_request_error", text)
    client = ModelClient("m", claude(), ClientOptions(), Budget(), cache=None)
    assert client.ask(Question("", "Hi", FreeText(str))).failure.kind is Failure.TOO_LARGE
    assert (client.context_tokens, len(api.calls)) == (50_000, 1)


def test_thinking_that_takes_the_whole_reply_gets_more_room(api):
    api.script = [send(message("", "max_tokens")), MessagesApi()]
    client = ModelClient("m", claude(), ClientOptions(), Budget(), cache=None)
    assert client.ask(Question("", "Hi", FreeText(str))).items == ["ok"]
    assert [call.body["max_tokens"] for call in api.calls] == [16_000, 64_000]


SCALARS = st.sampled_from([None, True, 0, 1.5, "a", "b"])
NAMES = st.sampled_from(["type", "enum", "items"])
TYPES = st.lists(st.sampled_from(["null", "boolean", "string", "integer", "number"]), min_size=1, unique=True)


def make_object(properties):
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": ["object", "null"], "properties": properties, **closed}


SCHEMAS = st.recursive(
    st.fixed_dictionaries({"type": TYPES}, optional={"enum": st.lists(SCALARS, min_size=1)}),
    lambda inner: (
        st.dictionaries(NAMES, inner).map(make_object)
        | inner.map(lambda items: {"type": ["array", "string"], "items": items})
    ),
    max_leaves=3,
)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner), max_leaves=3)


@settings(max_examples=60)
@given(SCHEMAS, st.lists(VALUES, min_size=5, max_size=5))
def test_a_converted_schema_is_accepted_and_means_the_same(schema, values):
    before, converted = json.dumps(schema), convert_schema(schema)
    assert list(find_schema_faults(converted)) == [] and json.dumps(schema) == before
    old, new = map(jsonschema.Draft202012Validator, (schema, converted))
    assert list(map(old.is_valid, values)) == list(map(new.is_valid, values))


def test_a_bound_moves_to_the_description():
    converted = convert_schema({"type": "object", "properties": {"n": {"type": "integer", "minimum": 1}}})
    assert converted["properties"]["n"] == {"type": "integer", "description": '{"minimum": 1}'}
    assert converted["additionalProperties"] is False
