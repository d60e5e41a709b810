import re
from concurrent.futures import ThreadPoolExecutor
from operator import call

import pytest

import reviewlab
from reviewlab.analysis.syntax.nodes import Node
from reviewlab.rules.registry import get_rule


def spin(*_):
    while True:
        pass


def backtrack(*_):
    re.match("(a+)+$", "a" * 60 + "b")


def on_a_thread(function, *arguments):
    with ThreadPoolExecutor() as threads:
        return threads.submit(function, *arguments).result()


@pytest.mark.parametrize("name", ["guard-removed", "test-weakened"])
@pytest.mark.parametrize(("run", "endless"), [(call, spin), (call, backtrack), (on_a_thread, spin)])
def test_a_rule_that_never_ends_is_stopped_and_escalates(monkeypatch, name, run, endless):
    for module in ("rules.scan", "engine.reviewers.builtin"):
        monkeypatch.setattr(f"reviewlab.{module}.MAX_RULE_SECONDS", 0.3)
    monkeypatch.setattr(get_rule(name), "check", endless)
    review = run(reviewlab.review, reviewlab.Change.from_texts({"a.py": ("x = 1\n", "x = 2\n")}))
    assert (review.decision, review.files[0].coverage) == ("escalate", "failed")
    assert "needed over" in review.files[0].reason


def test_code_cannot_hide_behind_a_lone_carriage_return():
    def decide(ending):
        return reviewlab.review(
            reviewlab.Change.from_texts({"a.py": (None, f"# note{ending}print(absent)\n")})
        ).decision

    assert [decide(ending) for ending in ("\n", "\r\n", "\r")] == ["reject", "reject", "escalate"]


def test_a_minified_line_gets_no_minor_findings_and_says_so():
    def review_line(padding):
        text = f"function f(){{debugger;g('{'x' * padding}')}}\n"
        return reviewlab.review(reviewlab.Change.from_texts({"a.js": (None, text)}))

    assert [finding.rule for finding in review_line(10).findings] == ["debugger-left-in"]
    assert (review_line(1000).findings, "minified" in review_line(1000).files[0].reason) == ((), True)


def test_minified_code_does_not_block_for_a_bug():
    def decide(separator):
        text = f"function f(e){{{separator.join(['g(1234567);'] * 200)}if(!e)return e.touches}}\n"
        return reviewlab.review(reviewlab.Change.from_texts({"a.js": (None, text)})).decision

    assert (decide("\n"), decide("")) == ("reject", "approve")


def test_a_function_is_not_walked_again_for_each_check_that_it_lost(monkeypatch):
    def count_visits(number):
        def count_walk(node):
            for descendant in walk(node):
                visited.append(descendant)
                yield descendant

        visited = []
        monkeypatch.setattr(Node, "walk", count_walk)
        before = "".join(f"    if a{i} is None:\n        return {i}\n    use(a{i}.x)\n" for i in range(number))
        after = "".join(f"    use(a{i}.x)\n" for i in range(number))
        change = reviewlab.Change.from_texts({"a.py": (f"def f():\n{before}", f"def f():\n{after}")})
        assert len(reviewlab.review(change).findings) == number
        return len(visited)

    walk = Node.walk
    assert count_visits(80) < 4.5 * count_visits(20)


def test_a_name_that_many_modules_lack_is_one_hint():
    def list_severities(count):
        texts = {f"engine{number}.py": (None, "logger.info(1)\n") for number in range(count)}
        return [finding.severity for finding in reviewlab.review(reviewlab.Change.from_texts(texts)).findings]

    assert (list_severities(2), list_severities(5)) == (["major", "major"], ["minor"])
