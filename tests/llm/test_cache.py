import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewlab.core.usage import Usage
from reviewlab.llm.cache import ReplyCache
from reviewlab.llm.model import Reply
from reviewlab.llm.options import ModelOptions
from reviewlab.llm.registry import make_model
from reviewlab.runtime.cache import DiskCache
from reviewlab.runtime.folders import cache_folder
from tests.llm.asking import SCHEMA, request

REPLY = Reply("naïve \udcff", Usage(1, 0, 10, 2, 0.5))


@pytest.fixture
def model():
    return make_model("claude")


def entries():
    return [path for path in cache_folder().rglob("*") if path.is_file()]


def test_a_hit_costs_nothing_and_ignores_limits_and_prices(model):
    ReplyCache().put(model, request(), REPLY)
    repriced = make_model("claude", ModelOptions(input_price=1, output_price=1, context_tokens=9000))
    assert ReplyCache().get(repriced, request(max_output_tokens=5)) == Reply(REPLY.text, Usage(cached_calls=1))


def test_any_other_question_or_model_misses(model):
    cache = ReplyCache()
    cache.put(model, request(), REPLY)
    for other in (request("Other."), request(system="Other."), request(schema=SCHEMA)):
        assert cache.get(model, other) is None
    for other in (make_model("claude:x"), make_model("codex"), make_model("claude", ModelOptions(arguments=("-x",)))):
        assert cache.get(other, request()) is None


def test_the_address_is_part_of_the_key_and_the_api_key_is_not(server, monkeypatch):
    cache = ReplyCache()
    cache.put(make_model("openai:m"), request(), REPLY)
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    assert cache.get(make_model("openai:m"), request())
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v2")
    assert cache.get(make_model("openai:m"), request()) is None


def test_a_reply_cut_short_is_not_kept(model):
    ReplyCache().put(model, request(), Reply("{", Usage(), cut_short=True))
    assert entries() == []


def test_entries_are_private_and_hold_no_prompt(model):
    ReplyCache().put(model, request("private source"), REPLY)
    [entry] = entries()
    assert [path.stat().st_mode & 0o777 for path in (entry, *entry.parents[:2])] == [0o600, 0o700, 0o700]
    assert "private source" not in entry.read_text()


@pytest.mark.parametrize(
    "damage", [b"", b"\xff{", b"[]", b'{"format": 2, "value": "x"}', b'{"format": 1, "value": 3}', b"[" * 5000]
)
def test_a_damaged_or_newer_entry_is_a_miss(model, damage):
    ReplyCache().put(model, request(), REPLY)
    entries()[0].write_bytes(damage)
    assert ReplyCache().get(model, request()) is None


def test_an_unusable_folder_is_an_empty_cache(model):
    cache_folder().parent.mkdir()
    cache_folder().write_text("a file in the way")
    ReplyCache().put(model, request(), REPLY)
    assert ReplyCache().get(model, request()) is None


def test_the_size_is_bounded(model):
    cache = ReplyCache(max_bytes=2**20)
    for number in range(200):
        cache.put(model, request(str(number)), Reply("x" * 10_000, Usage()))
    cache.put(model, request(), Reply("x" * 2**21, Usage()))
    assert 0 < sum(path.stat().st_size for path in entries()) <= 2**20


def test_the_least_recently_used_entry_goes_first():
    store = DiskCache("room-for-two", max_bytes=64 * 2 * 4096)
    store.put("00a", "first")
    store.put("00b", "second")
    for age, path in enumerate(sorted(entries())):
        os.utime(path, (age, age))
    store.get("00a")
    store.put("00c", "third")
    assert [store.get(key) for key in ("00a", "00b", "00c")] == ["first", None, "third"]


def test_a_reader_never_sees_half_of_a_write(model):
    texts = [letter * 50_000 for letter in "abcdefgh"] * 3

    def write_and_read(text):
        ReplyCache().put(model, request(), Reply(text, Usage()))
        return ReplyCache().get(model, request()).text

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(write_and_read, texts)) <= set(texts)
    assert len(entries()) == 1
