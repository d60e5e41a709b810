import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.evals.crab.mining.anchors import Anchor, track_lines


@pytest.mark.parametrize(
    ("first", "last", "new", "expected"),
    [
        (None, 2, "x y a b c d", [4]),
        (None, 2, "a X Y Z c d", [2, 3, 4]),
        (None, 3, "a X Y d", [3]),
        (None, 2, "a c d", []),
        (2, 3, "a b X c d", [2, 3, 4]),
        (None, 2, "a X _b _c Y d", [3]),
    ],
    ids=["moved down", "rewritten", "one of several rewritten", "deleted", "added between", "indented"],
)
def test_where_commented_lines_go(first, last, new, expected):
    assert (
        track_lines(Anchor("new", first, last), list("abcd"), [x.replace("_", "  ") for x in new.split()]) == expected
    )


@given(st.lists(st.sampled_from(["keep", "keep", "drop", "add"]), max_size=60))
def test_a_line_that_stays_is_found_again(fates):
    old = [f"line {at}" for at, fate in enumerate(fates) if fate != "add"]
    new = [f"line {at}" for at, fate in enumerate(fates) if fate != "drop"]
    for number, line in enumerate(old, 1):
        if line in new:
            assert track_lines(Anchor("new", None, number), old, new) == [new.index(line) + 1]
