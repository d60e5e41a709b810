"""The scripts of pages and templates reach the vulnerability rules, and no others."""

from dataclasses import replace

import pytest

from reviewlab import Change
from reviewlab.analysis.languages.embedded import extract_inline_scripts
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.registry import get_rule
from reviewlab.settings.schema import Policy

PAGE = """<h1>{{ title }}</h1>
<script src="app.js"></script><script type="application/json">{"a": 1}</script>
<!-- <script>old()</script> -->
<script>
  function check(size) { {% if strict %}
    return size > size && limit > {{ limit|int }}; {% endif %}
  }
</script>
"""


def review(page, path="page.html"):
    change = Change.from_texts({path: (None, page)})
    return BuiltinReviewer(Policy()).review(change, Project.of(change))


def test_scripts_keep_their_lines_and_lose_their_tags():
    lines = [" ".join(line.split()) for line in extract_inline_scripts("page.html", PAGE).text.split("\n")]
    assert lines == ["", "", "", ";", "function check(size) {", "return size > size && limit > _ ;", "}", ""]


@pytest.mark.parametrize(
    ("category", "path", "places"),
    [
        ("vulnerability", "page.html", [("page.html", 6)]),
        ("bug", "page.html", []),
        ("vulnerability", "tests/a.html", []),
    ],
)
def test_only_vulnerability_rules_read_them(category, path, places, monkeypatch):
    rule = replace(get_rule("repeated-operand"), category=category)
    monkeypatch.setattr("reviewlab.rules.scan.select_rules", lambda _: [rule])
    assert [(finding.path, finding.start_line) for finding in review(PAGE, path).findings] == places


@pytest.mark.parametrize("script", ["function ( {{ a }} {", "(" * 5000, "a()\rb()"], ids=["broken", "deep", "return"])
def test_a_script_that_cannot_be_read_changes_nothing(script):
    assert review(f"<script>{script}</script>\n") == review("<p>Hello</p>\n")
