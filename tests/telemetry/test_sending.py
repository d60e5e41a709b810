"""`reviewlab trace export` and `push`."""

import json
import socket

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.tracing import record_trace
from reviewlab.telemetry import pushing, span
from reviewlab.telemetry.collector import Collector
from reviewlab.telemetry.store import list_traces, load, trace_folder
from tests.telemetry.collecting import collecting, exported, parse_otlp_json, spans_of

ATTRIBUTES = {"gen_ai.operation.name": "chat", "tokens": 7, "cost": 0.5, "cached": False}
each_protocol = pytest.mark.parametrize("protocol", ["http/protobuf", "http/json"])


def leave_trace():
    with record_trace("run"), span("chat m", ATTRIBUTES) as chat:
        chat.fail("timeout")
    return chat


def check(request, recorded_chat):
    root, chat = spans_of(request)
    assert (chat.trace_id.hex(), chat.span_id.hex()) == (recorded_chat.trace_id, recorded_chat.span_id)
    assert (root.parent_span_id, chat.parent_span_id) == (b"", root.span_id)
    assert chat.end_time_unix_nano - chat.start_time_unix_nano == recorded_chat.duration_ns
    assert (chat.kind, chat.status.code) == (chat.SPAN_KIND_CLIENT, chat.status.STATUS_CODE_ERROR)
    values = {
        attribute.key: getattr(attribute.value, attribute.value.WhichOneof("value")) for attribute in chat.attributes
    }
    assert values == ATTRIBUTES | {"error.type": "timeout"}


def test_export_gives_lines_otlp_or_trees_and_passes_over_a_damaged_trace(repo):
    leave_trace()
    (trace_folder() / list_traces()[0].name).write_text('{"format": 1, "spa')
    chat = leave_trace()
    root, line = exported(repo)
    assert (line["parent_id"], line["status"], line["attributes"]) == (root["span_id"], "error", ATTRIBUTES)
    assert "damaged" in repo.run("trace", "export", "--format", "otlp", "--output", "out.json").stderr
    check(parse_otlp_json((repo.root / "out.json").read_text()), chat)
    assert "cost unknown, failed: timeout" in repo.run("trace", "export", "--format", "text", "--last", 1).stdout


@each_protocol
def test_push_follows_the_standard_variables_and_sends_each_trace_once(repo, protocol):
    chat = leave_trace()
    with collecting() as collector:
        variables = {"ENDPOINT": f"{collector.url}/base/", "PROTOCOL": protocol, "COMPRESSION": "gzip"}
        variables |= {"HEADERS": "x-key=general", "TRACES_HEADERS": "x-key=a%20b"}
        env = {f"OTEL_EXPORTER_OTLP_{name}": value for name, value in variables.items()} | {"OTEL_SERVICE_NAME": "ci"}
        assert "Sent 1 trace" in repo.run("trace", "push", env=env).stderr
        assert "no new traces" in repo.run("trace", "push", env=env).stderr
        assert json.loads(repo.run("trace", "push", "--format", "json", env=env).stdout)["sent"] == 0
    [(path, headers, request)] = collector.received
    assert (path, headers["x-key"], headers["Content-Encoding"]) == ("/base/v1/traces", "a b", "gzip")
    assert request.resource_spans[0].resource.attributes[0].value.string_value == "ci"
    check(request, chat)


@each_protocol
@pytest.mark.parametrize("status", [401, 302])
def test_refused_traces_are_sent_next_time(monkeypatch, protocol, status):
    leave_trace()
    with collecting() as server:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", f"{server.url}/exact?key=hidden")
        collector, server.statuses = Collector.chosen(), [status]
        with pytest.raises(ReviewlabError, match=str(status)) as refusal:
            pushing.push(map(load, list_traces()), collector)
        assert "hidden" not in str(refusal.value)
        assert pushing.load_pushed_ids(collector) == set()
        assert pushing.push(map(load, list_traces()), collector) == 1
    assert server.received[-1][0] == "/exact?key=hidden"


@each_protocol
def test_rejected_spans_are_reported_and_not_sent_again(monkeypatch, protocol):
    leave_trace()
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
    with collecting() as server:
        server.answer.partial_success.rejected_spans, server.answer.partial_success.error_message = 1, "too old"
        with pytest.raises(ReviewlabError, match=r"rejected 1 span.*too old"):
            pushing.push(map(load, list_traces()), collector := Collector.chosen(server.url))
    assert len(pushing.load_pushed_ids(collector)) == 1


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("CERTIFICATE", "no.pem", "certificate.*cannot be loaded"), ("HEADERS", "k=%E2%82%AC", "header is not")],
)
def test_a_variable_that_cannot_be_used_is_pointed_to(monkeypatch, name, value, message):
    monkeypatch.setenv(f"OTEL_EXPORTER_OTLP_{name}", value)
    scheme = "https" if name == "CERTIFICATE" else "http"
    with collecting() as server, pytest.raises(ReviewlabError, match=message):
        Collector.chosen(server.url.replace("http", scheme)).send([leave_trace()])


def test_a_busy_collector_is_tried_again():
    leave_trace()
    with collecting() as server:
        server.statuses = [503]
        assert pushing.push(map(load, list_traces()), Collector.chosen(server.url)) == 1
    assert len(server.received) == 2


def test_a_collector_that_asks_for_a_wait_past_the_timeout_is_left_alone():
    with collecting() as server:
        server.statuses, server.retry_after = [429], "60"
        with pytest.raises(ReviewlabError, match="429"):
            Collector.chosen(server.url).send([leave_trace()])
    assert len(server.received) == 1


def test_a_collector_that_is_down_fails_a_push_and_no_review(repo):
    repo.write({"a.txt": "1\n"})
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        env = {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{not_listening.getsockname()[1]}"}
        env["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"] = env["OTEL_EXPORTER_OTLP_ENDPOINT"] + "/?key=hidden"
        assert repo.run("review", env=env).returncode == 0
        push = repo.run("trace", "push", env=env | {"OTEL_EXPORTER_OTLP_TIMEOUT": "500"})
    assert (push.returncode, "They are kept" in push.stderr, "hidden" in push.stderr) == (2, True, False)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("PROTOCOL", "grpc", "HTTP port"), ("ENDPOINT", "collector:4318", "not an HTTP"), ("TIMEOUT", "2s", "millisec")],
)
def test_a_bad_variable_is_named(monkeypatch, name, value, message):
    monkeypatch.setenv(f"OTEL_EXPORTER_OTLP_{name}", value)
    with pytest.raises(ReviewlabError, match=message):
        Collector.chosen()
