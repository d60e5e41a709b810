"""The OpenAI-compatible adapter against llama.cpp's server and a real model."""

import json
import urllib.request
from pathlib import Path

import pytest

from reviewlab.llm.failures import Failure
from reviewlab.llm.registry import make_model
from reviewlab.llm.tokens import estimate_tokens
from tests.llm.asking import SCHEMA, failure, request

pytestmark = pytest.mark.heavy


@pytest.fixture
def model(small_model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", small_model.environment["OPENAI_BASE_URL"])
    return make_model(small_model.name)


def test_the_reply_keeps_to_the_schema_and_is_counted(model):
    reply = model.ask(request("Is 2 + 2 equal to 4? Answer in JSON.", schema=SCHEMA, max_output_tokens=200))
    assert json.loads(reply.text) in ({"ok": True}, {"ok": False}) and not reply.cut_short
    assert reply.usage.input_tokens > 10 and reply.usage.output_tokens > 2 and reply.usage.cost_usd is None


def test_the_output_limit_cuts_a_reply_short(model):
    reply = model.ask(request("Tell a long story.", max_output_tokens=3))
    assert (reply.cut_short, reply.usage.output_tokens) == (True, 3)


def test_a_prompt_beyond_the_context_is_too_large(model):
    assert failure(model, "word " * 20_000, schema=SCHEMA).kind == Failure.TOO_LARGE


def test_the_estimate_is_above_a_real_tokenizer_but_not_far(small_model):
    url = small_model.environment["OPENAI_BASE_URL"].removesuffix("/v1") + "/tokenize"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    root = Path(__file__).parents[2]
    for name in ("LICENSE", "src/reviewlab/core/diff/parser.py", "tests/data/diffs/basic.diff"):
        text = (root / name).read_text()
        with direct.open(url, json.dumps({"content": text}).encode()) as response:
            real = len(json.load(response)["tokens"])
        assert real <= estimate_tokens(text) <= 1.7 * real, name
