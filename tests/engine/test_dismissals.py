"""Which ignore comments count: an old one as it is, and a new one only with the rule's name and a reason."""

import pytest

import reviewlab

HEAD = "from flask import request\n\n\ndef download():\n    name = request.args['f']\n"
OPEN = "    handle = open('/srv/files/' + name)"
EDITED = "    handle = open('/srv/public/' + name)"
HARMLESS = "    count = 1"
BARE = "  # reviewlab: ignore"
ABOVE = "    # reviewlab: ignore"


def source(*lines):
    return HEAD + "".join(f"{line}\n" for line in lines) + "    return locals()\n"


def review(before, after, **others):
    files = {"app.py": (source(*before), source(*after))} | {f"{name}.py": texts for name, texts in others.items()}
    return reviewlab.review(reviewlab.Change.from_texts(files))


@pytest.mark.parametrize(
    ("comment", "decision"),
    [
        ("ignore", "reject"),
        ("ignore only fixed names get here", "reject"),
        ("ignore[] only fixed names get here", "reject"),
        ("ignore[path-traversal]", "reject"),
        ("ignore[path-traversal] -- ...", "reject"),
        ("ignore[path-traversal]  # type: ignore", "reject"),
        ("ignore[path-traversal] only fixed names get here", "approve"),
        ("ignore[sql-injection, path-traversal]: only fixed names get here", "approve"),
    ],
)
def test_a_new_comment_needs_the_rule_and_a_reason(comment, decision):
    for lines in ([f"{OPEN}  # reviewlab: {comment}"], [f"    # reviewlab: {comment}", OPEN]):
        result = review([], lines)
        assert result.decision == decision
        assert ("ignore[path-traversal] why" in "".join(result.notes)) == (decision == "reject")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["    handle = open('/srv/files/' + 'a')" + BARE], [EDITED + BARE]),
        ([ABOVE, "    handle = open('/srv/files/' + 'a')"], [ABOVE, EDITED]),
        (["    name = 'a'", OPEN + BARE], ["    if name:", "    " + OPEN + BARE]),
    ],
)
def test_an_old_bare_comment_holds_for_its_own_statement(before, after):
    result = review(before, after)
    assert result.decision == "approve"
    assert ("path-traversal", "dismissed") in [(held.finding.rule, held.kind) for held in result.withheld]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([HARMLESS + BARE], [HARMLESS, OPEN + BARE]),
        ([HARMLESS + BARE], [OPEN + BARE]),
        ([ABOVE, HARMLESS], [ABOVE, OPEN, HARMLESS]),
        ([ABOVE, OPEN], [ABOVE, EDITED, OPEN]),
        ([OPEN + BARE], [OPEN + BARE, EDITED + BARE]),
    ],
)
def test_an_old_bare_comment_covers_no_new_code(before, after):
    assert review(before, after).decision == "reject"


def test_a_bare_comment_goes_with_its_code_to_another_file_but_not_with_a_copy():
    old = source(OPEN + BARE)
    assert review([], [OPEN + BARE], other=(old, source())).decision == "approve"
    assert review([], [OPEN + BARE], other=(old, old + "LIMIT = 1\n")).decision == "reject"


@pytest.mark.parametrize(
    ("comment", "decision"), [("noqa", "reject"), ("noqa: F8211", "reject"), ("noqa: E501, F821", "approve")]
)
def test_a_new_noqa_needs_the_code(comment, decision):
    assert review([], [f"    print(missing)  # {comment}"]).decision == decision
