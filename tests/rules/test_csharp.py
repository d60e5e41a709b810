"""C# changes, reviewed with every rule. They are in `tests/data/csharp`, in the form of `tests/data/access`.

In place of a path, a file may name the part of a class that it shows: see `FRAMES`.
"""

import re
from pathlib import Path

import pytest

from reviewlab import Change
from reviewlab.core.diff import parse_diff
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.settings.schema import Policy

CONTROLLER = " namespace Shop;\n public class OrdersController : ControllerBase {\n"
FRAMES = {
    "controller": ("OrdersController.cs", CONTROLLER, " }"),
    "method": ("OrdersController.cs", CONTROLLER + " public async Task<IActionResult> Run(int id) {\n", " }\n }"),
    "test": ("Shop.Tests/CartFacts.cs", " using Xunit;\n public class CartFacts {\n", " }"),
}
TESTED = (
    " static class Cart {\n-public static int Total(int a) => a + 2;\n+public static int Total(int a) => a + 3;\n }"
)


def list_changes():
    for path in sorted((Path(__file__).parents[1] / "data" / "csharp").glob("*.txt")):
        for section in re.split(r"(?m)^## ", path.read_text())[1:]:
            head, *files = re.split(r"(?m)^# ", section)
            title, _, expected = head.strip().rpartition(": ")
            yield pytest.param(dict(file.split("\n", 1) for file in files), expected, id=f"{path.stem}: {title}")


def read_side(diff, other):
    return "".join(f"{line[1:]}\n" for line in diff.split("\n") if not line.startswith(other)) or None


def review(diffs, save=lambda text: text):
    texts = {}
    for name, diff in (diffs | ({"Shop/Cart.cs": TESTED} if "test" in diffs else {})).items():
        path, head, tail = FRAMES.get(name, (name, "", ""))
        sides = (read_side(f"{head}{diff.rstrip()}\n{tail}".rstrip(), other) for other in "+-")
        texts[path] = tuple(side and save(side) for side in sides)
    change = Change.from_texts(texts)
    unchanged = {path: old for path, (old, new) in texts.items() if old == new}
    return BuiltinReviewer(Policy()).review(change, Project.of(change, unchanged))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(("diffs", "expected"), list(list_changes()))
def test_change_is_judged_as_expected(diffs, expected, line_end):
    result = review(diffs, lambda text: text.replace("\n", line_end))

    assert not result.failed
    assert not result.unread or expected.startswith("syntax-broken")
    found = [one.title for one in result.findings] + [one.why for one in result.withheld]
    assert (", ".join(f"{one.rule} {one.severity}" for one in result.findings) or "quiet") == expected, found


@pytest.mark.parametrize(("using", "is_offered"), [(" ", True), ("-", False)])
def test_an_attribute_is_put_back_unless_its_namespace_went_too(using, is_offered):
    cls = " class A {\n-[Authorize]\n void Drop() { _all.Clear(); }\n }"
    diff = f"{using}using Microsoft.AspNetCore.Authorization;\n{cls}"
    (finding,) = review({"A.cs": diff}).findings

    assert (finding.fix and finding.fix.replacement.split("\n")[0]) == ("[Authorize]" if is_offered else None)


@pytest.mark.parametrize("heading", ["public class Orders : Controller", "public IActionResult Drop(int id = 0)"])
def test_a_hunk_that_ends_at_a_heading_shows_a_lost_attribute(heading):
    diff = f'--- a/A.cs\n+++ b/A.cs\n@@ -20,3 +20,2 @@\n-[Authorize]\n [Route("a")]\n {heading}\n'
    change = Change(tuple(parse_diff(diff.encode())))

    assert [one.rule for one in BuiltinReviewer(Policy()).review(change, Project.of(change)).findings] == [
        "auth-check-removed"
    ]
