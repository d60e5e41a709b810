import ast

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from reviewlab import Change
from reviewlab.analysis.types.focus import focus

SHOP = '''import json
import os
from tax import (
    rate,
)
class Cart:
    def __init__(self):
        self.lines = ["made"]
    def count(self):
        return len("counted")
    def typed(
        self,
    ) -> int:
        """Text
at the margin (
"""
        return len("declared")
    def save(self):
        return json.dumps("saved") * rate
    def show(self):
        print(1)
'''


def focus_on(after, before=SHOP):
    files = Change.from_texts({"shop.py": (before, after)}).files
    found = focus(files, {"shop.py": files[0]})
    return found["shop.py"].text if found else None


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("print(1)", "print(2)", ""),
        ("print(1)", "print(self.lines, os)", "made,import os"),
        ("print(1)", "print(self.count(), self.typed())", "counted"),
        ("print(1)", "print(self.save())", "saved,import json,from tax"),
        ("    rate,\n", "    other,\n", "saved,import json,from tax"),
    ],
)
def test_only_what_the_edit_needs_or_affects_is_kept(old, new, kept):
    text = focus_on(SHOP.replace(old, new))
    marks = ("made", "counted", "declared", "saved", "import json", "import os", "from tax")
    assert ",".join(mark for mark in marks if mark in text) == kept


def test_a_caller_is_kept_when_a_signature_changes():
    before = "def total(a):\n    pass\ndef first():\n    total(1)\ndef second():\n    print(2)\n"
    text = focus_on(before.replace("(a)", "(a, b)"), before)
    assert "total(1)" in text
    assert "print(2)" not in text


@pytest.mark.parametrize(
    "edit", [("    a: int\n", "    a: int\n    b: int\n"), ("@dataclass", "@dataclass(init=False)")]
)
def test_a_caller_is_kept_when_a_class_changes(edit):
    before = "class Old: ...\n@dataclass\nclass Tag:\n    a: int\ndef first():\n    Tag(1)\ndef second():\n    Old(2)\n"
    text = focus_on(before.replace(*edit), before)
    assert "Tag(1)" in text
    assert "Old(2)" not in text


def test_comments_and_wording_need_no_check():
    assert focus_on(SHOP.replace("Text", "Other text").replace("print(1)", "print(1)  # why")) is None


BODIES = ["pass", "x = '#('  # '''", 'x = """\ndef f():\n"""', "x = [\n1]", "x = 1 + \\\n2", "if x:\n        return x"]


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(BODIES), min_size=1, max_size=3), min_size=1, max_size=3))
def test_the_text_still_parses_with_each_function_on_its_line(bodies):
    before = "".join(f"def f{at}():\n" + "".join(f"    {line}\n" for line in body) for at, body in enumerate(bodies))
    after = f"{before}size = 1\n"
    places = [[node.lineno for node in ast.parse(text).body] for text in (after, focus_on(after, before))]
    assert places[0] == places[1]
