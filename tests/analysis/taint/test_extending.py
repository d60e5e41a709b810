import tomllib
from pathlib import Path

import pytest

from reviewlab.analysis import languages
from reviewlab.analysis.languages.registry import LANGUAGES
from reviewlab.core.errors import ReviewlabError
from reviewlab.settings.flow import FlowSettings
from reviewlab.settings.validation import build
from tests.analysis.taint.reviewing import verdict

OWN = """
sources = ["inbox.receive"]
passes = ["text.squeeze"]
predictable = ["dice.roll"]
sinks = [{ kind = "sql", calls = ["warehouse.run|explain"], arguments = [1, "statement"] }]
sanitisers = [{ calls = ["warehouse.literal"], kinds = ["sql"] }]
"""


def settings(text: str) -> FlowSettings:
    return build(FlowSettings, tomllib.loads(text), "flow")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("warehouse.run(link, inbox.receive())", "sql-injection"),
        ("warehouse.explain(link, statement=text.squeeze(inbox.receive()))", "sql-injection"),
        ("warehouse.run(inbox.receive(), 'SELECT 1')", ""),
        ("warehouse.run(link, 'SELECT ' + warehouse.literal(inbox.receive()))", ""),
        ("os.system(warehouse.literal(inbox.receive()))", "command-injection"),
        ("password = dice.roll()", "predictable-secret?"),
    ],
)
def test_a_project_adds_its_own_names(line, expected):
    code = f"import os\nfrom acme import dice, inbox, text, warehouse\ndef work(link):\n    {line}\n"

    assert verdict(code, flow=settings(OWN)) == expected
    assert verdict(code) == ""


def test_a_wrong_kind_is_refused_with_the_nearest_one():
    with pytest.raises(ReviewlabError, match=r"flow.sinks\[0\].kind") as raised:
        settings('sinks = [{ kind = "sqll", calls = ["run"] }]')

    assert "sql" in raised.value.remedy


@pytest.mark.parametrize("support", [language.taint for language in LANGUAGES if language.taint])
def test_the_quick_text_test_lets_every_builtin_source_through(support):
    for pattern in settings(Path(languages.__file__).with_name(support.models).read_text()).sources:
        owner, dot, alternatives = pattern.rpartition(".")
        for last in alternatives.split("|"):
            assert any(sign in f"from {owner}{dot}{last}" for sign in support.request_signs), pattern
