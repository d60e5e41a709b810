"""Whole reviews, under default settings, against servers that behave as real ones do."""

import json
import re

import pytest

from tests.engine.panel.scene import NOTHING, claim, panel, reply
from tests.support.model_server import Answer

LINES = [f"def scale_{number}(amount):  # step {number}\n" + "    return amount * RATE\n" for number in range(175)]
TOKENIZERS = {
    "digits apart": lambda text: len(re.findall(r" ?[A-Za-z]{1,8}|\s+|.", text)),
    "sparse": lambda text: len(text) // 4,
    "dense": lambda text: len(text) * 2 // 3,
}


@pytest.fixture
def long_file(repo):
    repo.commit()
    repo.write({"rates.py": "".join(LINES)})
    return repo


class Truncating:
    """A model that keeps `kept` tokens of a prompt that is longer than its context, and says nothing of it."""

    def __init__(self, count, context, kept, answer):
        self.count, self.context, self.kept, self.answer, self.read = count, context, kept, answer, []

    def __call__(self, call):
        if (tokens := self.count(call.system + call.prompt)) > self.context:
            return Answer(self.answer, tokens=(self.kept, 5))
        self.read.append(call.prompt)
        return Answer(self.answer, tokens=(tokens, 5))

    def count_lines_read(self):
        return len({number for prompt in self.read for number in re.findall(r"(?m)^\+ *(\d+)\|", prompt)})


def completion(content, finish_reason="stop", **usage):
    choice = {"message": {"content": content}, "finish_reason": finish_reason}
    return Answer(body=json.dumps({"choices": [choice], "usage": usage}).encode())


@pytest.mark.parametrize("count", TOKENIZERS.values(), ids=TOKENIZERS)
@pytest.mark.parametrize(("context", "kept"), [(4096, 2050), (4096, 4096)])
def test_a_truncated_prompt_is_divided_until_every_line_is_read(long_file, server, count, context, kept):
    server.script = model = Truncating(count, context, kept, json.dumps(NOTHING))
    assert (long_file.review(*panel("a"))["decision"], model.count_lines_read()) == ("approve", 350)
    assert long_file.review(*panel("a"), "--offline")["decision"] == "approve"


def test_a_classifier_divides_a_truncated_hunk(long_file, server):
    server.script = model = Truncating(TOKENIZERS["digits apart"], 2048, 1026, "clean")
    assert long_file.review("--with", "classifier:a")["decision"] == "approve"
    assert all(line.split("\n")[0] in "".join(model.read) for line in LINES)


@pytest.mark.parametrize(("count", "context"), [(TOKENIZERS["sparse"], 1024), (len, 2048)])
def test_a_context_with_no_room_for_code_gives_no_approval(long_file, server, count, context):
    server.script = Truncating(count, context, context // 2 + 2, json.dumps(NOTHING))
    review = long_file.review(*panel("a"))
    assert (review["exit"], "larger context" in review["reasons"][0]) == (3, True)


def test_a_context_that_an_error_states_is_used(long_file, server):
    refusal = Answer("This model's maximum context length is 4096 tokens.", status=400)
    server.script = lambda call: refusal if len(call.prompt) // 3 + call.body["max_tokens"] > 4096 else NOTHING
    assert long_file.review(*panel("a"))["decision"] == "approve"
    assert sum(call.body["max_tokens"] > 4096 for call in server.calls) == 1


@pytest.mark.parametrize(
    "usage",
    [
        lambda tokens: {},
        lambda tokens: {"prompt_tokens": 600},
        lambda tokens: {"prompt_tokens": 1024, "cache_read_input_tokens": tokens - 1024},
        lambda tokens: {"prompt_tokens": 1024, "prompt_tokens_details": {"cached_tokens": tokens - 1024}},
        lambda tokens: {"prompt_tokens": tokens * 2 // 3},
    ],
)
def test_a_low_count_alone_fails_nothing(long_file, server, usage):
    server.script = lambda call: completion(json.dumps(NOTHING), **usage(len(call.system + call.prompt) // 4))
    assert long_file.review(*panel("a"))["decision"] == "approve"
    assert sum(call.body["max_tokens"] > 100 for call in server.calls) == 1


@pytest.mark.parametrize("reasoning", [None, "<think>Let me see"])
def test_a_model_that_reasons_at_length_is_given_more_room(shop, server, reasoning):
    server.script = lambda call: reply(claim()) if call.body["max_tokens"] > 25_000 else completion(reasoning, "length")
    assert (shop.review(*panel("a"))["decision"], len(server.calls)) == ("reject", 2)
    assert re.search(r"openai:a.*answered in [\d.]+ s$", shop.run("doctor", "--smoke", *panel("a")).stdout, re.M)


def test_a_model_that_only_reasons_is_not_paid_for_smaller_batches(long_file, server):
    server.script = completion(None, "length")
    review = long_file.review(*panel("a"))
    assert (review["exit"], len(server.calls), "output-tokens" in review["reasons"][0]) == (3, 2, True)


def test_max_cost_needs_no_price_once_a_server_has_stated_a_cost(shop, server):
    server.script = completion(json.dumps(NOTHING), prompt_tokens=900, completion_tokens=10, cost=0.002)
    shop.review(*panel("a"))
    review = shop.review(*panel("a"), "--max-cost", 1, "--no-cache")
    assert (review["decision"], review["usage"]["cost_usd"]) == ("approve", 0.002)


@pytest.mark.parametrize(("budget", "calls"), [(12_000, 1), (22_000, 2), (100_000, 3)])
def test_a_request_that_may_have_been_billed_is_resent_only_within_the_budget(shop, server, budget, calls):
    server.script = Answer(status=504, headers={"Retry-After": "0"})
    assert (shop.review(*panel("a"), "--max-tokens", budget)["exit"], len(server.calls)) == (3, calls)
