"""The calling assistant as the reviewer."""

import asyncio
import json
import os
import random
import sys

import mcp
import pytest
from mcp.client.stdio import stdio_client

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.last_review import load_last_findings
from reviewlab.integrations.mcp.exchange import PAGE_BYTES, split_pages
from reviewlab.integrations.mcp.gate import Gate
from reviewlab.runtime.folders import cache_folder
from tests.engine.panel.conftest import server, shop
from tests.engine.panel.scene import AFTER, NOTHING, claim, modules, reply, script, set_user_settings
from tests.engine.panel.test_saved_replies import LOOKUP
from tests.support.samples import TOKEN

__all__ = ["server", "shop"]


def call(repo, tool, **arguments):
    """Each call has a gate of its own, as under `mcp call`."""
    return Gate(repo.root).call(tool, arguments).data


def read_on(repo, result):
    """The whole prompt that a result begins, and its id."""
    pages = [result["page"]]
    while cursor := pages[-1]["next_cursor"]:
        assert pages[-1]["prompt_id"] is None
        result = call(repo, "review_prompts", cursor=cursor)
        assert len(json.dumps(result)) < 10_000
        pages.append(result["page"])
    return "".join(page["text"] for page in pages), pages[-1]["prompt_id"]


def submit(repo, result, answer, **selection):
    replies = [{"prompt_id": read_on(repo, result)[1], "reply": answer}]
    return call(repo, "submit_replies", replies=replies, **selection)


def test_the_sdks_client_reviews_through_a_look_up(shop):
    async def converse():
        words = ["-m", "reviewlab", "mcp", "serve"]
        parameters = mcp.StdioServerParameters(command=sys.executable, args=words, env=os.environ, cwd=shop.root)
        async with stdio_client(parameters) as streams, mcp.ClientSession(*streams) as session:
            await session.initialize()
            result = (await session.call_tool("review_prompts", {})).structuredContent
            for answer in (LOOKUP, json.dumps(reply(claim()))):
                assert (result["review"], load_last_findings(shop.root)) == (None, None)
                while cursor := result["page"]["next_cursor"]:
                    result = (await session.call_tool("review_prompts", {"cursor": cursor})).structuredContent
                replies = [{"prompt_id": result["page"]["prompt_id"], "reply": answer}]
                result = (await session.call_tool("submit_replies", {"replies": replies})).structuredContent
            return result["review"]

    review = asyncio.run(converse())
    assert (review["decision"], review["reviewers"]) == ("reject", ["builtin", "caller"])
    assert any("by the caller" in note for note in review["notes"])
    assert [finding.reviewers for finding in load_last_findings(shop.root)] == [("caller",)]


@pytest.mark.heavy
def test_a_large_change_comes_in_pages_and_needs_every_prompt(shop):
    shop.write(modules(3, lines=400))
    result, texts = call(shop, "review_prompts"), []
    while not result["review"]:
        texts.append(read_on(shop, result)[0])
        result = submit(shop, result, NOTHING)
    assert len(texts) > 1
    assert all(f"|value_{file}_{line} = " in "".join(texts) for file in range(3) for line in range(400))
    assert result["review"]["decision"] == "approve"
    assert call(shop, "review_prompts")["page"]  # the next caller is not credited with these replies


def test_the_caller_cannot_clear_what_a_rule_found(edited):
    review = submit(edited, call(edited, "review_prompts"), NOTHING)["review"]
    assert (review["decision"], review["findings"][0]["rule"]) == ("reject", "auth-check-removed")


def test_a_faulty_reply_can_be_corrected_and_is_stored_masked(shop):
    begun = call(shop, "review_prompts")
    refused = submit(shop, begun, f"Fine, but for {TOKEN}.")
    assert (refused["review"], "no JSON object" in refused["problems"][0]) == (None, True)
    assert not any(TOKEN in path.read_text() for path in cache_folder().glob("caller/*/*"))
    assert submit(shop, begun, NOTHING)["review"]["decision"] == "approve"


def test_a_reply_is_stale_after_an_edit(shop):
    begun = call(shop, "review_prompts")
    shop.write({"cart.py": AFTER["cart.py"].replace("total / ", "total // ")})
    result = submit(shop, begun, NOTHING)
    assert (result["review"], "stale" in result["next_step"]) == (None, True)
    assert "total // " in read_on(shop, result)[0]


@pytest.mark.heavy
def test_the_users_model_is_called_only_at_the_end_and_may_be_debated(shop, server):
    set_user_settings('[mcp]\nreviewers = ["openai:a"]\n')
    server.script = script(a=reply(claim()))
    begun = call(shop, "review_prompts")
    assert server.calls == []
    debate = submit(shop, begun, NOTHING)
    review = submit(shop, debate, {"verdicts": [{"id": 1, "reason": "It can be empty.", "verdict": "agree"}]})["review"]
    assert (review["findings"][0]["debate"], len(server.calls)) == ("upheld", 1)


def test_wrong_tokens_and_another_change_are_refused(shop):
    begun = call(shop, "review_prompts", base="HEAD")
    with pytest.raises(ReviewlabError, match="another change"):
        submit(shop, begun, NOTHING)
    prompt_id = read_on(shop, begun)[1]
    for cursor, words in (("../..", "no review under way"), (prompt_id, "no page has")):
        with pytest.raises(ReviewlabError, match=words):
            call(shop, "review_prompts", cursor=cursor)
    with pytest.raises(ReviewlabError, match="no prompt has"):
        call(shop, "submit_replies", base="HEAD", replies=[{"prompt_id": f"{prompt_id}0", "reply": NOTHING}])


def test_pages_lose_nothing_and_keep_to_their_size():
    chance = random.Random(0)
    for _ in range(30):
        runs = (chance.choice('a\n"\\\x01é😀') * chance.choice([1, 80, 5000]) for _ in range(chance.randrange(8)))
        pages = list(split_pages(text := "".join(runs)))
        sizes = [len(json.dumps(page, ensure_ascii=False).encode()) - 2 for page in pages]
        assert "".join(pages) == text
        assert max(sizes) <= PAGE_BYTES and all(size >= PAGE_BYTES / 2 for size in sizes[:-1])
