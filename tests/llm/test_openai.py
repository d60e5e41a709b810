import json
import pickle
import socket
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from reviewlab import telemetry
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.usage import Usage
from reviewlab.llm.cancellation import Cancellation
from reviewlab.llm.endpoint.retries import RATE_LIMIT_PAUSES
from reviewlab.llm.endpoint.transport import MAX_RESPONSE_BYTES, Transport
from reviewlab.llm.failures import Failure
from reviewlab.llm.model import Reply
from reviewlab.llm.options import ModelOptions
from reviewlab.llm.registry import check_provider, make_model
from tests.llm.asking import SCHEMA, failure, request
from tests.support.model_server import Answer, ModelServer

PRICED = ModelOptions(input_price=2, output_price=10)


@pytest.fixture
def model(server):
    return make_model("openai:llama3:8b")


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(Cancellation, "sleep", lambda self, seconds, deadline: taken.append(seconds))
    return taken


def raw(message, finish_reason="stop", **more):
    return Answer(body=json.dumps({"choices": [{"message": message, "finish_reason": finish_reason}], **more}).encode())


def output_format(call):
    return call.body.get("response_format", {}).get("type")


def test_a_request_arrives_whole_and_needs_no_key(server, model):
    server.script = Answer("fine", tokens=(11, 3))
    reply = model.ask(request("naïve \udcff", schema=SCHEMA, max_output_tokens=50))
    assert reply == Reply("fine", Usage(1, 0, 11, 3, None))
    [call] = server.calls
    assert (call.path, call.model) == ("/v1/chat/completions", "llama3:8b")
    assert (call.system, call.prompt, call.schema) == ("You review code.", "naïve ?", SCHEMA)
    assert call.body["response_format"]["json_schema"]["strict"] is True
    assert call.body["max_tokens"] == 50
    assert "authorization" not in call.headers


@pytest.mark.parametrize("ending", ["/v1/?version=2", "/v1/chat/completions?version=2"])
def test_the_key_and_the_query_of_the_address_are_sent(server, monkeypatch, ending):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url + ending)
    monkeypatch.setenv("OPENAI_API_KEY", "abcdefgh\n")
    make_model("openai:m").ask(request())
    assert server.calls[0].path == "/v1/chat/completions?version=2"
    assert server.calls[0].headers["authorization"] == "Bearer abcdefgh"


def test_nothing_is_sent_with_neither_a_key_nor_an_address(monkeypatch):
    monkeypatch.setattr(Transport, "post", lambda *_: pytest.fail("it was sent"))
    error = failure(make_model("openai:m"))
    assert (error.kind, error.usage) == (Failure.LOGIN, Usage())
    assert check_provider("openai").logged_in is False


def test_status_shows_the_address_without_its_secrets_and_sends_nothing(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("//", "//me:hunter2@") + "/v1?key=hunter2")
    status = check_provider("openai")
    assert (status.location, status.logged_in, status.problem, server.calls) == (f"{server.url}/v1", None, "", [])


@pytest.mark.parametrize("address", ["localhost:11434", "http://", "http://localhost:port/v1", "http://[::1"])
def test_a_malformed_address_is_refused(monkeypatch, address):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    with pytest.raises(ReviewlabError, match="OPENAI_BASE_URL is not an HTTP address"):
        make_model("openai:m")


def test_a_key_that_cannot_be_a_header_is_not_sent(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "“pasted”")
    assert (failure(make_model("openai:m")).kind, server.calls) == (Failure.LOGIN, [])


def test_a_local_server_is_not_reached_through_a_proxy(server, model, monkeypatch):
    with ModelServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        model.ask(request())
    assert (len(server.calls), proxy.calls) == (1, [])


def test_https_needs_a_certificate_that_is_trusted(server, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, *names]
    subprocess.run(make, capture_output=True, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    listener = context.wrap_socket(socket.create_server(("127.0.0.1", 0)), server_side=True)
    with ModelServer(["ok", Answer(hang=True)], listener) as secure, ThreadPoolExecutor(1) as pool:
        monkeypatch.setenv("OPENAI_BASE_URL", secure.url.replace("http", "https"))
        monkeypatch.setenv("no_proxy", "*")
        assert "certificate" in failure(make_model("openai:m")).cause
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        model = make_model("openai:m", cancellation=(cancellation := Cancellation()))
        assert model.ask(request()).text == "ok"
        pool.submit(failure, model)
        secure.wait_for_calls(2)
        cancellation.cancel()
        assert secure.calls[1].abandoned.wait(60)


def test_a_redirect_is_not_followed(server, model):
    server.script = [Answer(status=307, headers={"Location": f"{server.url}/other/chat/completions"}), "ok"]
    assert "HTTP 307" in failure(model).cause
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("known", "tried"),
    [("json_object", ["json_schema", "json_object"]), (None, ["json_schema", "json_object", None])],
)
def test_a_plainer_output_format_is_found_and_remembered(server, model, known, tried):
    server.script = lambda call: "{}" if output_format(call) == known else Answer("Bad request", status=400)
    for _ in range(2):
        assert model.ask(request(schema=SCHEMA)).text == "{}"
    assert [output_format(call) for call in server.calls] == [*tried, known]
    assert '"additionalProperties":false' in server.calls[-1].system


def test_a_fallback_that_did_not_help_is_forgotten(server, model):
    server.script = Answer("No", status=400)
    assert failure(model, schema=SCHEMA).kind == Failure.OTHER
    server.script = "{}"
    model.ask(request(schema=SCHEMA))
    assert [output_format(call) for call in server.calls] == ["json_schema", "json_object", None, "json_schema"]


def test_the_other_name_for_the_output_limit_is_used_when_asked_for(server, model):
    complaint = Answer("'max_tokens' is not supported. Use 'max_completion_tokens'.", status=400)
    server.script = lambda call: complaint if "max_tokens" in call.body else "{}"
    model.ask(request(schema=SCHEMA, max_output_tokens=9))
    assert (server.calls[-1].body["max_completion_tokens"], server.calls[-1].schema) == (9, SCHEMA)


def test_the_system_text_joins_the_prompt_where_there_is_no_such_role(server, model):
    server.script = lambda call: Answer("System role not supported", status=400) if call.system else "ok"
    model.ask(request())
    assert server.calls[-1].prompt == "You review code.\n\nLook at this."


@pytest.mark.parametrize(
    ("answer", "kind", "fatal", "calls"),
    [
        (Answer(status=401), Failure.LOGIN, True, 1),
        (Answer(status=404), Failure.UNKNOWN_MODEL, True, 1),
        (Answer("insufficient_quota", status=429), Failure.QUOTA, True, 1),
        (Answer(status=429), Failure.RATE_LIMIT, False, 3),
        (Answer(status=500), Failure.SERVER, False, 3),
        (Answer(drop=True), Failure.SERVER, False, 3),
        (Answer(body=b'{"error": {"code": 502, "message": "upstream"}}'), Failure.SERVER, False, 3),
        (Answer("The maximum context length is 8192 tokens", status=400), Failure.TOO_LARGE, False, 1),
        (Answer(status=413), Failure.TOO_LARGE, False, 1),
        (Answer(" \n"), Failure.EMPTY, False, 1),
        (raw({"content": None}), Failure.EMPTY, False, 1),
        (raw({"content": None, "refusal": "No."}), Failure.REFUSED, False, 1),
        (raw({"content": "{"}, "content_filter"), Failure.REFUSED, False, 1),
        (raw({"content": "clean"}, "content_filter: RECITATION"), Failure.REFUSED, False, 1),
        (raw(None, "content_filter: PROHIBITED_CONTENT"), Failure.REFUSED, False, 1),
        (raw({"content": "{"}, "error"), Failure.SERVER, False, 3),
        (Answer("It requires moderation. Your input was flagged", status=403), Failure.REFUSED, False, 1),
        (Answer("Forbidden", status=403), Failure.LOGIN, True, 1),
        (Answer("The prompt triggered the content management policy", status=400), Failure.REFUSED, False, 1),
        (Answer(status=524), Failure.SERVER, False, 1),
        (Answer(body=b"<html>Welcome</html>"), Failure.UNREADABLE, False, 1),
        (Answer(body=b'{"choices": []}'), Failure.UNREADABLE, False, 1),
        (Answer("x" * MAX_RESPONSE_BYTES), Failure.UNREADABLE, False, 1),
    ],
)
def test_a_fault_is_named_after_a_bounded_number_of_requests(server, model, answer, kind, fatal, calls):
    server.script = answer
    error = failure(model, schema=SCHEMA)
    assert (error.kind, error.fatal, len(server.calls)) == (kind, fatal, calls)
    assert error.cause.startswith("openai:llama3:8b ") and error.remedy


def test_a_server_that_is_not_running_is_fatal(server, monkeypatch):
    with socket.socket() as bound_but_deaf:
        bound_but_deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{bound_but_deaf.getsockname()[1]}/v1")
        error = failure(make_model("openai:m"))
    assert (error.kind, error.fatal) == (Failure.UNREACHABLE, True)


def test_a_prompt_that_the_server_shortened_in_silence_fails(server, model):
    server.script = Answer("Nothing found.", tokens=(4096, 5))
    error = failure(model, "word " * 9000)
    assert (error.kind, error.usage.input_tokens) == (Failure.TOO_LARGE, 4096)


def test_retry_after_is_honoured_as_seconds_or_as_a_date(server, model, pauses):
    waits = ["7", formatdate(time.time() - 60, usegmt=True)]
    server.script = [*(Answer(status=429, headers={"Retry-After": wait}) for wait in waits), "ok"]
    assert (model.ask(request()).text, pauses) == ("ok", [7, 0])


@pytest.mark.parametrize(
    ("answer", "wait"),
    [
        (Answer(status=429, headers={"retry-after-ms": "1500", "Retry-After": "2"}), 1.5),
        (Answer(status=429, body=b'[{"error": {"details": [{"retryDelay": "20s"}]}}]'), 20),
        (Answer("Please try again in 1m2.5s.", status=429), 62.5),
        (Answer("Please try again in 250ms.", status=429), 0.25),
        (Answer("Please retry after 9 seconds.", status=429), 9),
    ],
)
def test_a_wait_is_read_wherever_the_server_puts_it(server, model, pauses, answer, wait):
    server.script = [answer, "ok"]
    assert (model.ask(request()).text, pauses) == ("ok", [wait])


def test_a_limit_per_minute_is_waited_out(server, model, pauses, monkeypatch):
    monkeypatch.setattr("reviewlab.llm.endpoint.retries.RATE_LIMIT_PAUSES", RATE_LIMIT_PAUSES)
    server.script = lambda call: "ok" if sum(pauses) > 60 else Answer(status=429)
    assert model.ask(request()).text == "ok"


def test_a_403_after_an_answer_is_about_that_input(server, model):
    server.script = ["ok", Answer(status=403, body=b"<html>Blocked</html>")]
    model.ask(request())
    assert failure(model).kind == Failure.REFUSED


@pytest.mark.parametrize(
    ("complaint", "limits"),
    [
        ("max_tokens is too large: 8000. This model supports at most 4096 completion tokens", [8000, 4096]),
        ("`max_tokens` must be less than or equal to `3000`, which is less than the `context_window`", [8000, 3000]),
        ("max_tokens exceeds the limit of gpt-4o-2024-05-13", [8000, 4000]),
    ],
)
def test_an_output_limit_that_is_too_high_is_lowered_for_good(server, model, complaint, limits):
    server.script = lambda call: Answer(complaint, status=400) if call.body["max_tokens"] > 4096 else "{}"
    for _ in range(2):
        model.ask(request(schema=SCHEMA, max_output_tokens=8000))
    assert [call.body["max_tokens"] for call in server.calls] == [*limits, limits[-1]]


def test_a_reply_that_broke_off_names_its_cause_and_every_attempt_is_charged(server, model):
    choice = {"message": {"content": "{"}, "finish_reason": "error", "error": {"code": 502, "message": "Upstream died"}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    server.script = Answer(body=json.dumps({"choices": [choice], "usage": usage}).encode())
    error = failure(model)
    assert ("Upstream died" in error.cause, error.usage) == (True, Usage(1, 0, 300, 30, None))


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"total_tokens": 7110}, (100, 7010, None)),
        ({"total_tokens": 110, "prompt_tokens_details": {"cached_tokens": 60}}, (100, 10, None)),
        ({"total_tokens": 170, "prompt_tokens_details": {"cached_tokens": 60}}, (160, 10, None)),
        ({"total_tokens": 110, "cache_read_input_tokens": 900}, (1000, 10, None)),
        ({"cost": 0.25}, (100, 10, 0.25)),
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}, (100, 10, 5.25)),
    ],
)
def test_thinking_cached_tokens_and_a_stated_cost_are_counted(server, model, more, expected):
    server.script = raw({"content": "ok"}, usage={"prompt_tokens": 100, "completion_tokens": 10} | more)
    assert model.ask(request()).usage == Usage(1, 0, *expected)


@pytest.mark.parametrize(
    ("path", "key", "header"),
    [("/openai/deployments/d", "abc", "abc"), ("/openai/deployments/d", "eyJ0.x.y", None), ("/v1", "abc", None)],
)
def test_azure_gets_a_key_in_its_own_header(server, monkeypatch, path, key, header):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url + path)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    make_model("openai:m").ask(request())
    assert server.calls[0].headers.get("api-key") == header


def test_openais_own_models_have_room_to_reason():
    assert make_model("openai:m").output_tokens == 32_000


def test_the_reasoning_effort_is_sent(server):
    make_model("openai:m", ModelOptions(reasoning_effort="low")).ask(request())
    assert server.calls[0].body["reasoning_effort"] == "low"


def test_a_wait_beyond_the_deadline_is_not_begun(server, model, pauses):
    server.script = Answer(status=429, headers={"Retry-After": "90"})
    error = failure(model, seconds=60)
    assert (error.kind, pauses, len(server.calls)) == (Failure.RATE_LIMIT, [], 1)
    assert "90 s" in error.cause


@pytest.mark.parametrize("answer", [Answer(hang=True), Answer(trickle=True)])
def test_the_deadline_holds_against_a_slow_server(server, model, answer):
    server.script = ["warm", answer]
    model.ask(request())
    error = failure(model, seconds=0.3)
    assert (error.kind, error.usage) == (Failure.TIMEOUT, Usage(1, 0, None, None, None))


@pytest.mark.parametrize("answer", [Answer(hang=True), Answer(status=429, headers={"Retry-After": "100"})])
def test_cancelling_ends_calls_in_flight_and_refuses_later_ones(server, answer):
    server.script, cancellation = answer, Cancellation()
    model = make_model("openai:m", cancellation=cancellation)
    with ThreadPoolExecutor(3) as pool:
        errors = [pool.submit(failure, model) for _ in range(3)]
        server.wait_for_calls(3)
        cancellation.cancel()
    assert {error.result().kind for error in errors} == {failure(model).kind} == {Failure.CANCELLED}
    assert len(server.calls) == 3
    assert not answer.hang or all(call.abandoned.wait(60) for call in server.calls)


def test_threads_each_get_their_own_reply(server, model):
    server.script = lambda call: call.prompt
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda number: model.ask(request(str(number))).text, range(24))
        assert list(replies) == [str(number) for number in range(24)]


@pytest.mark.parametrize("text", ['{"ok": tr', ""])
def test_a_reply_cut_short_says_so(server, model, text):
    server.script = Answer(text, cut_short=True)
    reply = model.ask(request())
    assert (reply.text, reply.cut_short) == (text, True)


def test_content_in_parts_is_joined_without_the_reasoning(server, model):
    server.script = raw({"content": [{"type": "thinking", "text": "hm"}, {"type": "text", "text": "ok"}]})
    assert model.ask(request()).text == "ok"


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}, {"prompt_tokens": "9"}])
def test_usage_that_is_not_reported_is_unknown(server, usage):
    server.script = raw({"content": "ok"}, usage=usage)
    assert make_model("openai:m", PRICED).ask(request()).usage == Usage(1, 0, None, None, None)


def test_a_failed_call_is_charged_at_the_configured_price_and_can_be_pickled(server):
    server.script = Answer("", tokens=(1000, 100))
    error = pickle.loads(pickle.dumps(failure(make_model("openai:m", PRICED))))
    assert (error.kind, error.usage) == (Failure.EMPTY, Usage(1, 0, 1000, 100, 0.003))


def test_an_error_shows_no_key_and_no_terminal_codes(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "plain-looking")
    server.script = Answer(f"\x1b[31mBad plain-looking\r\nand ghp_{'a1B2' * 9}\a " + "long " * 200, status=401)
    cause = failure(make_model("openai:m")).cause
    assert "HTTP 401 Bad [masked] and [masked] long" in cause
    assert cause.isprintable() and len(cause) < 400


def test_a_call_is_a_span_without_its_text(server):
    server.script = [Answer("reply text", tokens=(1000, 100)), Answer("echo of the prompt", status=401)]
    model = make_model("openai:m", PRICED)
    with telemetry.record() as trace:
        model.ask(request())
        failure(model)
    good, bad = trace.spans
    assert good.attributes == {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "m",
        "server.address": "127.0.0.1",
        "gen_ai.usage.input_tokens": 1000,
        "gen_ai.usage.output_tokens": 100,
        "reviewlab.cost_usd": 0.003,
    }
    assert (good.status, bad.status, bad.error) == ("ok", "error", "login")
    assert "echo" not in repr(vars(bad))
