"""Seeded programs, judged against what running them would show."""

import random
import re

import pytest

from reviewlab.core.change import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.settings.schema import Policy
from tests.analysis.taint import test_go, test_java, test_javascript, test_python
from tests.analysis.taint.reviewing import SWITCHES, go_handler, route, servlet, verdict, view

STEPS = [
    "{a} = {b}",
    "{a} = 'ls'",
    "{a} = {b} + ' ' + {c}",
    "{a} = '%s!' % {b}",
    "{a} = '{{1}}'.format({b}, {c})",
    "{a} = [{b}, {c}][0]",
    "{a} = {{'k': {b}, 'l': {c}}}['l']",
    "{a}, {b} = {b}, {a}",
    "{a} = str(len({b}))",
    "{a} = second({b}, {c})",
    "{a} = (lambda text: text.strip())({b})",
    "{a} = Box({b}).open()",
]
HELPERS = """
def second(one, other): return other
class Box:
    def __init__(self, held): self.held = held
    def open(self): return self.held
"""


@pytest.mark.parametrize("seed", range(40))
def test_a_flow_is_reported_exactly_when_running_the_code_carries_the_input(seed):
    rng = random.Random(seed)
    lines = ["x, y, z = q, 'a', q"]
    lines += [rng.choice(STEPS).format(**dict(zip("abc", rng.sample("xyz", 3), strict=True))) for _ in range(5)]
    exec("\n".join([HELPERS, *lines]), variables := {"q": "INPUT"})

    found = verdict(view("\n".join([*lines, "os.system(x)"]), HELPERS))

    assert found == ("command-injection" if "INPUT" in variables["x"] else "")


@pytest.mark.parametrize(
    ("module", "wrap", "path"),
    [
        (test_python, view, "a.py"),
        (test_java, servlet, "A.java"),
        (test_javascript, route, "a.ts"),
        (test_go, go_handler, "a.go"),
    ],
    ids=["python", "java", "typescript", "go"],
)
def test_code_that_lacks_some_of_its_words_is_analysed_without_an_error(module, wrap, path):
    rng, reviewer = random.Random(0), BuiltinReviewer(Policy(rules=SWITCHES))
    tests = (module.test_input_is_followed_to_where_it_really_goes, module.test_each_sink_has_its_own_conditions)
    for body in (case[0] for test in tests for case in test.pytestmark[0].args[1]):
        words = rng.choice(list(re.finditer(r"""\w+,?|'[^']*',?|"[^"]*",?""", body)))
        change = Change.from_texts({path: (wrap(body), wrap(body[: words.start()] + body[words.end() :]))})

        assert not reviewer.review(change, Project.of(change)).failed
