"""Usage, budgets, the estimate, the cache, concurrency and spans."""

import json
import threading

import pytest

from reviewlab import Change, review
from reviewlab.telemetry import record
from tests.engine.panel.scene import (
    AFTER,
    BEFORE,
    NOTHING,
    PRICED,
    claim,
    files_in,
    modules,
    panel,
    reply,
    script,
    set_user_settings,
    voting,
)
from tests.support.model_server import Answer


@pytest.fixture
def large(repo):
    repo.commit()
    repo.write(modules(12) | {"a.md": "Some words.\n"})
    return repo


def test_usage_has_totals_and_a_share_for_each_model(shop, server):
    server.script = Answer(json.dumps(NOTHING), tokens=(1000, 10))
    usage = shop.review(*panel("builtin", "a", "b"))["usage"]
    assert (usage["calls"], usage["input_tokens"], usage["output_tokens"], usage["cost_usd"]) == (2, 2000, 20, None)
    assert {name: spent["input_tokens"] for name, spent in usage["reviewers"].items()} == {
        "openai:a": 1000,
        "openai:b": 1000,
    }
    set_user_settings(PRICED)
    priced = shop.review(*panel("a"), "--no-cache")["usage"]
    assert (
        priced["cost_usd"] == pytest.approx(0.0101)
        and {"seconds"} <= priced.keys() & priced["reviewers"]["openai:a"].keys()
    )


def test_the_same_review_is_free_and_a_new_commit_pays_for_its_batch(large, server):
    large.git("checkout", "-q", "-b", "topic")
    large.commit()
    batches = large.review(*panel("a"))["usage"]["calls"]
    assert batches > 2 and large.review(*panel("a"))["usage"]["calls"] == 0
    large.commit({"part0.py": modules(1)["part0.py"] + "more = 1\n"})
    assert large.review(*panel("a"))["usage"]["calls"] == 1 and "part0.py" in files_in(server.calls[-1])


def test_offline_replays_a_debate_and_escalates_on_a_miss(shop, server):
    server.script = script(a=reply(claim()), challenge=voting("agree"))
    missed = shop.review(*panel("a", "b"), "--offline")
    assert (missed["exit"], server.calls) == (3, []) and "without --offline" in missed["reasons"][0]
    assert shop.review(*panel("a", "b"))["findings"] == shop.review(*panel("a", "b"), "--offline")["findings"]
    assert len(server.calls) == 3


@pytest.mark.parametrize("limit", [("--max-tokens", 40_000), ("--max-cost", 0.4)])
def test_a_budget_holds_under_concurrency_and_names_what_is_unread(large, server, limit):
    set_user_settings(PRICED)
    # Never a round count, which would look like a truncated prompt.
    server.script = lambda call: Answer(
        json.dumps(NOTHING), tokens=(1803 * len(files_in(call)), call.body["max_tokens"])
    )
    result = large.review(*panel("a"), *limit, "--concurrency", 8)
    assert 0 < result["usage"]["input_tokens"] + result["usage"]["output_tokens"] <= 40_000
    read = {path for call in server.calls for path in files_in(call)}
    assert {file["new_path"] for file in result["files"] if file["coverage"] == "reviewed"} == read
    assert result["exit"] == 3 and f"{limit[0]} {limit[1]}" in result["reasons"][0] and "a.md" not in read


def test_a_reply_that_the_budget_cut_short_blames_the_budget(shop, server):
    server.script = Answer("{", cut_short=True)
    assert "stopped by the budget" in shop.review(*panel("a"), "--max-tokens", 4000)["reasons"][0]
    assert [call.body["max_tokens"] < 4000 for call in server.calls] == [True]


def test_what_a_call_did_not_use_is_given_back(large, server):
    server.script = Answer(json.dumps(NOTHING), tokens=(900, 10))
    assert large.review(*panel("a", "b"), "--max-tokens", 40_000)["exit"] == 0


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--max-cost", "1"], "input-price"),
        (["--max-tokens", "0"], "above zero"),
        (["--timeout", "nan"], "above zero"),
        (["--offline", "--no-cache"], "only one"),
        (["--focus", "securty"], "security"),
        (["--with", "openai"], "openai:MODEL"),
        (["--with", "cluade"], "'claude'"),
        (["--with", "builtin", "--estimate"], "has none"),
    ],
)
def test_bad_usage_sends_nothing(shop, server, flags, words):
    run = shop.run("review", *panel("a"), *flags)
    assert (run.returncode, server.calls) == (2, []) and words in run.stderr


def test_the_estimate_sends_nothing_and_foretells_the_calls(large, server):
    set_user_settings(PRICED)
    plan = large.review(*panel("a"), "--estimate")["reviewers"]["openai:a"]
    assert server.calls == [] and 0 < plan["input_cost_usd"] < plan["max_cost_usd"]
    assert large.review(*panel("a"))["usage"]["input_tokens"] <= plan["input_tokens"]
    assert sorted(batch["files"] for batch in plan["batches"]) == sorted(map(files_in, server.calls))
    assert large.run("review", *panel("a"), "--estimate").stdout.startswith("openai:a: 0 calls")


def test_models_and_batches_run_together_up_to_the_limit(large, server):
    all_four, lock, open_calls, peaks = threading.Barrier(4), threading.Lock(), [], []

    def answer(call):
        with lock:
            open_calls.append(call.model)
            peaks.append(open_calls.count(call.model))
            is_early = len(peaks) <= 4
        if is_early:
            all_four.wait(60)
        open_calls.remove(call.model)
        return NOTHING

    server.script = answer
    assert large.review(*panel("a", "b"), "--concurrency", 2)["exit"] == 0 and max(peaks) == 2


def test_each_phase_and_call_has_a_span(server):
    server.script = script(a=reply(claim()), challenge=voting("agree"))
    with record() as trace:
        review(Change.from_texts({"cart.py": (BEFORE["cart.py"], AFTER["cart.py"])}), reviewers="openai:a,openai:b")
    names = {span.span_id: span.name for span in trace.spans}
    edges = {(names.get(span.parent_id), span.name) for span in trace.spans}
    assert {("review", phase) for phase in ("evidence", "read", "ground", "merge", "debate")} <= edges
    assert {("read", "pack"), ("read", "ask"), ("debate", "ask"), ("ask", "chat openai:b")} <= edges
