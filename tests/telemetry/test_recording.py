"""What the commands leave in the store."""

import json
import time

import pytest

from reviewlab.engine.tracing import record_trace
from reviewlab.telemetry import span, spans
from reviewlab.telemetry.store import list_traces, load, trace_folder
from tests.engine.panel.scene import AFTER, BEFORE, PRICED, claim, reply, set_user_settings
from tests.evals.bench.bench_scene import bench, pairs, sharp_model, write_lines
from tests.support.model_server import Answer, ModelServer
from tests.support.samples import GUARDED, TOKEN, UNGUARDED


def latest():
    return load(list_traces()[-1])


def lineage(trace, name):
    by_id = {span.span_id: span for span in trace}
    found = [next(span for span in trace if span.name.startswith(name))]
    while found[0].parent_id:
        found.insert(0, by_id[found[0].parent_id])
    return found


def review_by_model(repo, answer, *flags):
    repo.commit(BEFORE)
    repo.write({"cart.py": AFTER["cart.py"] + f'KEY = "{TOKEN}"\n'})
    with ModelServer(answer) as server:
        return repo.run("review", "--with", "openai:m", *flags, env=server.environment)


def test_a_rejection_is_no_failure_and_timings_leave_the_report_alone(repo):
    repo.commit({"app.py": GUARDED})
    repo.write({"app.py": UNGUARDED})
    run = repo.run("review", "--timings", "--format", "json")
    assert json.loads(run.stdout)["decision"] == "reject"
    assert [line.split("  ")[0] for line in run.stderr.splitlines()][:2] == ["reviewlab review", ""]
    assert "\n    read builtin " in run.stderr
    assert {span.status for span in latest()} == {"ok"}
    assert lineage(latest(), "read")[1].attributes["reviewlab.decision"] == "reject"


def test_a_call_has_its_tokens_and_cost_and_no_text(repo):
    set_user_settings(PRICED)
    run = review_by_model(repo, Answer(json.dumps(reply(claim())), tokens=(900, 100)), "--timings")
    root, *_, chat = lineage(latest(), "chat")
    assert chat.attributes["gen_ai.request.model"] == "m"
    assert chat.attributes["gen_ai.usage.input_tokens"] == 900
    assert chat.attributes["reviewlab.cost_usd"] == root.attributes["reviewlab.total.cost_usd"] == pytest.approx(0.01)
    assert "900 tokens in and 100 out, $0.0100" in run.stderr
    stored = (trace_folder() / list_traces()[-1].name).read_text()
    assert [text for text in ("count_paid", "cart.py", "Division", TOKEN) if text in stored] == []


def test_content_is_kept_on_request_with_secrets_masked(repo):
    set_user_settings("[traces]\ncontent = true")
    review_by_model(repo, reply(claim(body=f"It prints {TOKEN}.")))
    root, *_, chat = lineage(latest(), "chat")
    assert "count_paid" in chat.attributes["gen_ai.input.messages"]
    assert "It prints" in chat.attributes["gen_ai.output.messages"]
    assert TOKEN not in json.dumps(chat.attributes)
    assert "reviewlab.total.cost_usd" not in root.attributes


def test_a_failed_call_fails_each_span_above_it(repo):
    assert review_by_model(repo, Answer(status=401)).returncode == 3
    assert [span.status for span in lineage(latest(), "chat")] == ["error"] * 5


@pytest.mark.parametrize("workers", [1, 2])
def test_a_benchmark_holds_the_spans_of_its_workers(tmp_path, monkeypatch, workers):
    cases = write_lines(tmp_path / "cases.jsonl", pairs(1))
    with ModelServer(sharp_model) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        bench("run", cases, "--with", "openai:m", "--workers", workers, "--output", tmp_path / "run.jsonl")
    assert len(list_traces()) == 1
    root, case = lineage(latest(), "case")
    assert sorted(span.attributes["reviewlab.case"] for span in latest() if span.name == "case") == ["bad0", "good0"]
    assert [span.name for span in latest() if span.parent_id == case.span_id] == ["review"]
    assert root.attributes["reviewlab.total.calls"] == len(server.calls) == 3


def test_a_fix_is_recorded_and_so_is_bad_input(repo):
    repo.commit({"a.py": "import requests\n"})
    assert repo.run("fix").returncode == 2
    assert latest()[0].error == "ReviewlabError"
    repo.write({"a.py": "import requests\n\nrequests.get('https://a.example', verify=False, timeout=1)\n"})
    repo.run("review")
    assert repo.run("fix", "--apply").returncode == 0
    assert [span.name for span in lineage(latest(), "write fix")] == ["reviewlab fix", "write fix"]


def test_a_store_that_cannot_be_written_fails_no_review(repo):
    trace_folder().parent.mkdir(parents=True)
    trace_folder().write_text("in the way")
    repo.write({"a.txt": "1\n"})
    run = repo.run("review")
    assert (run.returncode, run.stderr) == (0, "")


def test_settings_from_a_pipe_still_reach_the_review(repo):
    repo.write({"a.txt": "1\n"})
    assert repo.review("--config", "/dev/stdin", stdin=b'exclude = ["a.txt"]')["files"][0]["coverage"] == "skipped"


@pytest.mark.parametrize(
    ("limit", "kept"), [("keep = 2", "cd"), ("keep = 0", ""), ("keep-mb = 0.0045", "bcd"), ("keep-days = 1.5", "cd")]
)
def test_the_oldest_go_first(monkeypatch, limit, kept):
    set_user_settings(f"[traces]\n{limit}")
    for day, name in enumerate("abcd"):
        monkeypatch.setattr(time, "time_ns", lambda day=day: (20_000 + day) * 86_400 * 10**9)
        with record_trace(name, attributes={"padding": "x" * 1000}):
            pass
    assert "".join(load(trace)[0].name for trace in list_traces()) == kept


def test_a_run_within_a_run_is_a_step_of_it():
    with record_trace("outer"), record_trace("inner") as inner:
        inner.fail("incomplete")
    assert len(list_traces()) == 1
    assert [(span.name, span.error) for span in latest()] == [("outer", "incomplete"), ("inner", "incomplete")]


def test_spans_past_the_limit_are_counted_and_give_no_false_total(monkeypatch):
    monkeypatch.setattr(spans, "MAX_SPANS", 3)
    with record_trace("run") as root:
        for _ in range(5):
            with span("review", {"reviewlab.total.calls": 1}):
                pass
    assert (root.attributes["reviewlab.dropped_spans"], len(latest())) == (3, 3)
    assert "reviewlab.total.calls" not in root.attributes
