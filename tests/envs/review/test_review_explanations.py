"""What a person is told of each comment at the end."""

import pytest

from tests.envs.review.review_scene import BUGGY, CLEAN, DEFECT, READ, REJECT, comment, ending

MISSES = [comment(f"The name {name} is misspelled.", line=1) for name in "abcd"]


@pytest.mark.parametrize(
    ("case", "comments", "credit", "told"),
    [
        (BUGGY, [comment()], "full", "It describes the defect."),
        (BUGGY, [comment(category="code_smell")], "partial", "the right category is bug, not code smell."),
        (BUGGY, [comment(path=None, line=None)], "partial", "but it gives no file and line."),
        (BUGGY, [comment(line=1)], "none", "It is 5 lines away. A comment must be within 3 lines"),
        (BUGGY, [comment(path="README.md")], "none", "It is in another file."),
        (BUGGY, [comment("This looks odd.")], "none", "It is in the right place, but it does not say what goes wrong"),
        (BUGGY, [comment(), comment(f"{DEFECT} Guard it.", line=5)], "none", "already been credited"),
        (BUGGY, [*MISSES, comment()], "none", "a lucky guess"),
        (CLEAN, [comment()], "none", "This change has no known defect."),
    ],
)
def test_a_comment_is_told_its_credit_and_the_reason(case, comments, credit, told):
    breakdown = ending(case, *READ, *comments, REJECT)["breakdown"]
    last = breakdown["comments"][-1]
    assert (last["credit"], told in last["explanation"]) == (credit, True), last
    earned = sum(part["score"] for part in breakdown["parts"] if part["name"] in ("bug_type", "root_cause"))
    assert (earned == 0.25) == any(one["credit"] == "full" for one in breakdown["comments"])
