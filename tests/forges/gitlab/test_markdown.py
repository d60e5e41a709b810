"""No text can make a note run a quick action or refer to anything."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.forges.gitlab.markdown import defuse
from reviewlab.reports.markdown import escape_prose, format_block, format_span
from tests.support.gitlab.markdown import find_quick_actions, find_references

_MARKUP = ["\n", "\n\n", "\r", " ", "`", "``", "```", "~~~", ">>>", "<a>", "</a>", "\\", "](", ")", "_", "a", "1", "/"]
_ACTIVE = [
    "/merge",
    "\n/Close\n",
    "@all",
    "!1",
    "#1",
    "&1",
    "$1",
    "%1",
    "~bug",
    "AB-1",
    "abcdef1",
    "[issue:1]",
    "http://a",
]
TEXTS = st.lists(st.sampled_from(_MARKUP + _ACTIVE), max_size=10).map("".join)


@pytest.mark.parametrize("body", ["/merge", "a\r\n/MERGE", "````\na\n```\n/merge\n````", "<!-- a -->\n/merge"])
def test_the_fake_runs_what_some_release_would(body):
    assert find_quick_actions(body) == ["merge"]


@settings(max_examples=300)
@given(TEXTS)
def test_no_text_runs_a_quick_action(text):
    assert not find_quick_actions(defuse(text))


@settings(max_examples=300)
@given(TEXTS, TEXTS, TEXTS)
def test_no_escaped_text_refers_to_anything(prose, span, block):
    item = f"- {format_span(span or 'a')} · {escape_prose(prose)}"
    body = f"{item}\n\n{format_block(block)}\n\n**Why:** {escape_prose(span)}"
    assert not find_references(defuse(body)) + find_quick_actions(defuse(body))


def test_code_and_the_bots_own_markup_are_left_alone():
    body = "> [!NOTE]\n> [`@a!1`](https://a.example/-/blob/0123456789/A-1#L2)\n\n```\n@Override\n// ABC-1\n/* a */\n```"
    assert defuse(body) == body
    assert len(find_references("@a !1 ABC-1 0123456789")) == 4
