import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.engine.reviewers.model.claims import CLAIMS
from reviewlab.llm.replies import parse_reply
from tests.engine.panel.scene import claim, reply

ITEM = json.dumps(claim())
claims = st.lists(st.builds(claim, quote=st.text().map(str.strip), start_line=st.integers(1, 7)), max_size=4)
prose = st.text(st.characters(exclude_characters="{[<"))
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["findings", *claim()]), inner),
    max_leaves=10,
)


@given(claims.filter(bool), prose, prose, st.sampled_from([None, 2]))
def test_every_item_is_found_inside_fences_and_prose(items, before, after, indent):
    parsed = parse_reply(f"{before}```json\n{json.dumps(reply(*items), indent=indent)}\n```{after}", CLAIMS)
    assert ([item.quote for item in parsed.items], parsed.problems) == ([item["quote"] for item in items], [])


@given(claims, st.booleans(), st.data())
def test_no_beginning_of_a_reply_passes_for_an_answer(items, is_bare, data):
    whole = json.dumps(items if is_bare else reply(*items))
    assert parse_reply(whole[: data.draw(st.integers(0, len(whole) - 1))], CLAIMS).problems


@given(st.sampled_from(list(claim())), anything)
def test_a_bad_item_costs_only_itself(name, value):
    parsed = parse_reply(json.dumps(reply(claim(**{name: value}), claim())), CLAIMS)
    assert len(parsed.items) + len(parsed.problems) == 2 and parsed.items[-1].title == claim()["title"]
    assert all(0 <= item.confidence <= 1 and item.start_line <= item.end_line for item in parsed.items)


@given(st.text() | anything.map(json.dumps))
def test_only_an_empty_list_means_no_findings(text):
    parsed = parse_reply(text, CLAIMS)
    assert parsed.items or parsed.problems or "[]" in "".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        f"[{ITEM}]",
        ITEM,
        f'{{"review": {{"issues": [{ITEM}]}}}}',
        f'With none I would say {{"findings": []}}, but: {{"findings": [{ITEM}]}}',
        f'<think>{{"findings": [{{"path"</think>{{"findings": [{ITEM}]}}',
        f'The call f({{"a": b}}) is wrong. {{"findings": [{ITEM}]}}',
    ],
)
def test_common_wrappers(text):
    parsed = parse_reply(text, CLAIMS)
    assert (len(parsed.items), parsed.problems) == (1, [])


@pytest.mark.parametrize(
    "text",
    [
        "No issues: `x = []` is fine.",
        '{"findings": null}',
        '{"error": "overloaded", "details": []}',
        f'{{"findings": [{ITEM},]}}',
        '<think>Maybe {"findings": []}',
        '{"a":' * 50_000,
        'The format is {"findings": []}. Let me look at li',
        '{"findings": []} I cannot review this.',
        '{"findings": [], "summary": "The diff is too long."}',
        '{"error": "context exceeded", "findings": []}',
        '{"findings": []} {"issues": [{"file": "a.py"}]}',
        '{"findings": [], "issues": [{"file": "a.py"}]}',
        '{"findings": []}\nActually:\n{"fin',
        '{"findings": []}\n```json\n{',
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_answer(text):
    assert parse_reply(text, CLAIMS).problems


def test_optional_fields_and_near_words_are_tolerated():
    item = {name: value for name, value in claim().items() if name not in ("side", "confidence", "replacement")}
    [read] = parse_reply(json.dumps([item | {"severity": "High", "start_line": "7"}]), CLAIMS).items
    assert (read.side, read.confidence, read.replacement, read.severity, read.start_line) == (
        "new",
        0.75,
        None,
        "major",
        7,
    )


@pytest.mark.parametrize(
    "text",
    [
        'Looks good! I could not find any errors.\n```json\n{"findings": []}\n```\nLet me know if you need more.',
        '{"findings": [], "error": null, "summary": "The value cannot be None."}',
        "[]",
    ],
)
def test_a_pleasantry_around_an_empty_list_is_tolerated(text):
    assert parse_reply(text, CLAIMS).problems == []


def test_an_item_whose_meaning_is_plain_is_accepted():
    [read] = parse_reply(json.dumps(reply(claim(severity="severe", category="logic_error", body=""))), CLAIMS).items
    assert (read.severity, read.category, read.body) == ("major", "bug", claim()["title"])
    assert parse_reply(json.dumps(reply(claim(severity="not critical"))), CLAIMS).problems


def test_a_repeated_key_erases_no_finding():
    parsed = parse_reply(f'{{"findings": [{ITEM}], "findings": []}}', CLAIMS)
    assert ([item.path for item in parsed.items], parsed.problems) == (["cart.py"], [])


@pytest.mark.parametrize("form", ["{}.", "[]{}.", "```{}.", "[{}."])
def test_a_reply_of_blanks_is_turned_down_at_once(form):
    began = time.process_time()
    assert parse_reply(form.format(" \n" * 50_000), CLAIMS).problems
    assert time.process_time() - began < 2


@pytest.mark.parametrize(("given", "meant"), [("0.3", 0.3), (" 30 %", 0.3), ("1%", 0.01), ("Low", 0.3), ("n/a", 0.75)])
def test_a_confidence_may_be_text(given, meant):
    assert parse_reply(json.dumps(reply(claim(confidence=given))), CLAIMS).items[0].confidence == meant


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("", "</think>"), ("<think>", "</think>"), ("<thought>", "</thought>"), ("[THINK]", "[/THINK]")],
)
def test_a_draft_in_the_reasoning_is_no_finding(opening, closing):
    parsed = parse_reply(f'{opening}Perhaps {ITEM}. No, "it is safe.\n{closing}\n{{"findings": []}}', CLAIMS)
    assert (parsed.items, parsed.problems) == ([], [])


@pytest.mark.parametrize("wrapping", ["{}", "Here:\n```json\n{}\n```", "Hm.\n</think>\n{}"])
def test_a_closing_tag_in_a_quote_ends_no_reasoning(wrapping):
    quote = 'text.split("</think>")[-1]'
    parsed = parse_reply(wrapping.format(json.dumps(reply(claim(quote=quote)))), CLAIMS)
    assert ([item.quote for item in parsed.items], parsed.problems) == ([quote], [])
