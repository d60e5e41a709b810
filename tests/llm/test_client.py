import time

import pytest

from reviewlab.llm.budget import Budget
from reviewlab.llm.client import ModelClient, Question
from reviewlab.llm.failures import Failure, ModelError
from reviewlab.llm.options import ClientOptions
from reviewlab.llm.registry import make_model
from reviewlab.llm.replies import FreeText, ReplySchema
from tests.support.model_server import Answer

TEXT = FreeText(str)


@pytest.fixture
def client(server):
    return ModelClient("m", make_model("openai:m"), ClientOptions(), Budget(), cache=None)


def test_a_plain_call_detects_silent_truncation_and_lowers_the_room(server, client):
    server.script = lambda call: Answer("ok", tokens=(min(len(call.prompt) // 3, 2050), 1))
    room = client.room("", TEXT)
    assert client.complete(Question("", "a short prompt", TEXT)).text == "ok"
    with pytest.raises(ModelError, match="read only 2050 tokens") as raised:
        client.complete(Question("", "some_long_name(1)\n" * 1000, TEXT))
    assert (raised.value.kind, client.context_tokens) == (Failure.TOO_LARGE, 4100)
    assert client.room("", TEXT) < 4100 < room


def test_a_deadline_replaces_the_timeout(server, client):
    with pytest.raises(ModelError) as raised:
        client.complete(Question("", "Hello", TEXT), deadline=time.monotonic())
    assert (raised.value.kind, server.calls) == (Failure.TIMEOUT, [])


def test_the_repair_prompt_keeps_the_wording_that_cached_replies_are_keyed_on(server, client):
    server.script = ["No idea.", '{"items": [{"a": 1}]}']
    assert client.ask(Question("", "List.", ReplySchema("items", {"a": {"type": "integer"}}, dict))).items == [{"a": 1}]
    assert server.calls[1].prompt == (
        "List.\n\n# A second try\n"
        'Your first reply to this could not be used: it holds no JSON object with a "items" list.\n'
        "Give your whole answer again, as one JSON object in the form that was described, with nothing around it. "
        "Keep every item that you gave."
    )
