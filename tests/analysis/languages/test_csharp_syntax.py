import random
import re
from pathlib import Path

import pytest

from reviewlab import Change
from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lexing import tokenize
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.settings.schema import Policy

CSHARP = language_of("a.cs")
SAMPLE = (Path(__file__).parents[2] / "data/csharp/Syntax.cs").read_text()


def lower(statement):
    document = Document(CSHARP, f"class A {{ async Task F() {{ {statement} }} }}")
    assert document.error_line is None
    return document.outline[1].node.body


def test_modern_code_parses_whole_and_every_branch_of_an_if_is_in_its_outline():
    document = Document(CSHARP, SAMPLE)

    assert (document.error_line, document.gaps) == (None, [])
    assert tokenize(CSHARP.lexicon, SAMPLE.encode())
    names = [one.name for one in document.list_definitions("function") if one.owner == "Orders"]
    assert names == [
        "Orders", "Changed", "Changed", "First", "Last", "Last", "this[]", "Orders", "static Orders", "~Orders",
        "operator +", "operator int", "Size", "Trace", "Trace", "Trace", "Load", "List",
    ]  # fmt: skip
    assert all(isinstance(one.node, n.Function) for one in document.list_definitions("function"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("F(a is null);", "F(a == null);"),
        ("F(a is not null);", "F(a != null);"),
        ("F(a is { } b);", "F(a != null);"),
        ("F(a.HasValue);", "F(a != null);"),
        ("F(a is not Cart b);", "F(!(a is Cart));"),
        ("F(a is 1 or 2 or > 5);", "F(a == 1 || a == 2 || a > 5);"),
        ("F(a is { B.C: > 0 });", "F(a != null && a.B.C > 0);"),
        ("a!.B<int>(@c);", "a.B(c);"),
        ("await F().ConfigureAwait(false);", "await F();"),
        ("Cart a = new(1);", "Cart a = new Cart(1);"),
        ('app.MapGet("a", F).WithName("a");', 'app.MapGet("/a", F);'),
    ],
)
def test_two_spellings_lower_alike(one, other):
    assert lower(one).key == lower(other).key


def test_only_the_links_after_a_question_mark_are_optional():
    links = lower("a?.B.C()?.D;").find(n.Attribute)

    assert [(link.name, link.optional) for link in links] == [("D", True), ("C", False), ("B", True)]


def test_a_convention_is_quoted_and_placed_without_its_route():
    body = lower('app.MapGet("/a", F)\n.RequireAuthorization("Staff");')
    check = next(call for call in body.find(n.Call) if call.name == "RequireAuthorization")

    assert (check.line, check.text) == (2, 'RequireAuthorization("Staff")')


def test_braces_that_pair_up_only_within_one_branch_of_an_if_are_no_fault():
    text = "class A {\n#if X\nvoid F(int a) {\n#else\nvoid F() {\n#endif\n}\n}\n"

    assert Document(CSHARP, text).fault is None


@pytest.mark.parametrize("seed", range(25))
def test_no_damage_to_a_file_makes_a_review_fail(seed):
    chance, tokens = random.Random(seed), re.findall(r"\w+|\s+|.", SAMPLE)
    start = chance.randrange(len(tokens))
    del tokens[start : start + chance.choice((1, 3, 12))]
    texts = (SAMPLE, "".join(tokens))
    change = Change.from_texts({"Orders.cs": texts[:: chance.choice((1, -1))]})

    assert not BuiltinReviewer(Policy()).review(change, Project.of(change)).failed
