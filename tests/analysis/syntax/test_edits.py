import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab import Change
from reviewlab.analysis.languages.python.syntax import PYTHON
from reviewlab.analysis.syntax.document import Document, OtherVersion
from reviewlab.analysis.syntax.edits import edit_lines

LINES = ["def f(a):", "class A:", "    if a:", "        g('é')", "    return a", "x = 1", "", "    # note", "y = ("]
TEXTS = st.lists(st.sampled_from(LINES), min_size=1, max_size=10).map(lambda lines: "\n".join(lines) + "\n")


def describe(source):
    return source.type, source.start_point[0], source.start_byte, [describe(child) for child in source.children]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS, TEXTS)
def test_a_version_parsed_from_another_is_as_if_parsed_alone(before, after):
    new = Document(PYTHON, after)
    untouched = describe(new.root)
    for file in Change.from_texts({"a.py": (before, after)}).files:
        old = Document(PYTHON, before, other=OtherVersion(new, file.added, file.removed))
        assert describe(old.root) == describe(Document(PYTHON, before).root)
        assert describe(new.root) == untouched


@pytest.mark.parametrize(("lines", "is_reused"), [({2}, True), ({1}, False), (set(), False), ({2, 3}, False)])
def test_a_tree_is_reused_only_if_the_lines_are_the_whole_difference(lines, is_reused):
    tree = Document(PYTHON, "a\nb\n")._tree
    assert bool(edit_lines(tree, b"a\nb\n", b"a\nc\n", lines, lines)) is is_reused


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS, TEXTS, st.sets(st.integers(1, 12), max_size=4), st.sets(st.integers(1, 12), max_size=4))
def test_any_lines_are_accepted_just_if_the_others_are_equal(before, after, removed, added):
    sides = (before.splitlines(), removed), (after.splitlines(), added)
    old, new = ([line for at, line in enumerate(lines, 1) if at not in changed] for lines, changed in sides)
    fits = old == new and all(max(changed, default=0) <= len(lines) for lines, changed in sides)
    assert bool(edit_lines(Document(PYTHON, before)._tree, before.encode(), after.encode(), removed, added)) is fits
