import tomllib
from pathlib import Path

import pytest

from reviewlab.analysis import languages
from reviewlab.analysis.languages.registry import LANGUAGES, languages_with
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


@pytest.mark.parametrize(
    "family", sorted({entry.family for entry in LANGUAGES if entry.name in languages_with("flow")})
)
def test_builtin_names_list_alternatives_only_in_their_last_part(family):
    def list_names(value):
        if isinstance(value, dict):
            return [name for key, inner in value.items() if key != "handlers" for name in list_names(inner)]
        return [name for inner in value for name in list_names(inner)] if isinstance(value, list) else [str(value)]

    names = list_names(tomllib.loads((Path(languages.__file__).parent / family / "flow.toml").read_text()))

    assert [name for name in names if "|" in name.rpartition(".")[0]] == []


@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        ("url", "request-forgery"),
        ("nosql", "nosql-injection"),
        ("archive", "archive-traversal"),
        ("xml", "xml-external-entities"),
        ("password", "fast-password-hash?"),
    ],
)
@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "def work(password):\n    acme.digest_it(inbox.receive(), password)\n"),
        ("a.ts", "function work(password: string) { acme.digest_it(inbox.receive(), password) }\n"),
        ("a.go", "package a\nfunc work(password string) { acme.digest_it(inbox.receive(), password) }\n"),
        ("A.java", "class A { void work(String password) { acme.digest_it(inbox.receive(), password); } }\n"),
    ],
)
def test_each_kind_can_be_extended_in_each_language(kind, rule, path, code):
    own = (
        f'sources = ["inbox.receive"]\nsinks = [{{ kind = "{kind}", calls = ["acme.digest_it"], arguments = [0, 1] }}]'
    )

    assert verdict(code, flow=settings(own), path=path) == rule
    assert verdict(code, path=path) == ""
