"""`--mutants`, with real runs of pytest."""

import pytest

from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.prove.old_code import OldCode
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.sources.target import ChangeSelection, open_target
from tests.engine.prove.projects import PYTEST
from tests.support.sandboxes import sandbox_or_skip

SHOP = """\
def is_bulk(count):
    return count >= 10


def is_free(total):
    return total > 50


def is_unused(count):
    return count < 3
"""
TESTS = """\
import shop

def test_bulk():
    assert shop.is_bulk(10)

def test_free():
    assert shop.is_free(60)
"""
SURVIVOR = "With `>` changed to `>=` on this line, every test still passes"


def review(repo, code, tests, policy="", **request):
    """Reviews the addition of `code` and `tests`, and returns the review, its surviving mutants and their summary."""
    sandbox_or_skip()
    repo.commit({"tests/test_old.py": "def test_old(): pass\n", "reviewlab.toml": policy})
    repo.write({"shop.py": code, "tests/test_shop.py": tests})
    with open_target(ChangeSelection(repo.root)) as target:
        result = run_review(target, ReviewOptions(prove=RunRequest(PYTEST, **{"mutants": 10, **request})))
    survivors = [finding for finding in result.findings if finding.rule == "surviving-mutant"]
    return result, survivors, " ".join(note for note in result.notes if "mutant" in note)


def test_a_boundary_that_no_test_checks_survives(repo):
    result, (survivor,), summary = review(repo, SHOP, TESTS)

    assert (survivor.start_line, survivor.severity, survivor.title) == (6, "minor", SURVIVOR)
    assert summary == "Of 2 mutants on changed lines that tests run: 1 killed, 1 survived."
    assert result.decision == "approve"


@pytest.mark.heavy
def test_an_unchecked_argument_result_and_effect_survive_once_for_each_cause(repo):
    code = """\
def rank(names, backwards=False):
    return sorted(names, reverse=backwards)


def price(count):
    return count * 3


def label(tags):
    tags.append("new")
    tags.append("sale")
"""
    tests = (
        "import shop\ndef test_all():\n    assert shop.rank('ba') == ['a', 'b']\n    shop.price(1), shop.label([])\n"
    )

    result, survivors, _ = review(repo, code, tests)

    assert {survivor.start_line: survivor.title.partition(", every")[0] for survivor in survivors} == {
        2: "With `reverse=backwards` removed",
        6: "With `count * 3` changed to `None` on this line",
        10: 'With `tags.append("new")` removed',
    }
    assert [held.finding.start_line for held in result.withheld if "same cause" in held.why] == [11]
    assert 11 in [evidence.start_line for survivor in survivors for evidence in survivor.evidence]


@pytest.mark.parametrize(
    ("new", "kept"),
    [
        ("def f(a):\n    g(\n        a < 1)\n    h(a)\n    return a + 1\n", {2, 3}),
        ("def k(a):\n  g(a < 1)\n  h(a)\n  i(a)\n  return a\n", {2, 3, 5}),
        ("def k(a):\n  g(a < 1)\n  return 1\n", set()),
    ],
)
def test_code_that_only_moved_or_was_laid_out_anew_is_not_new(repo, new, kept):
    repo.commit({"a.py": "def f(a):\n    g(a < 1)\n    h(a)\n    return a\n"})
    repo.write({"a.py": new})
    with open_target(ChangeSelection(repo.root)) as target:
        change = target.unmasked_change

        assert OldCode(change).list_kept_lines(change.by_path["a.py"]) == kept


@pytest.mark.heavy
def test_a_test_that_reads_what_another_cached_kills(repo):
    code = "import functools\n" + SHOP.replace("def is_free", "@functools.cache\ndef is_free").replace(">= 10", "> 5")
    tests = TESTS + "def test_a(): shop.is_free(50)\ndef test_b(): assert not shop.is_free(50)\n"

    _, survivors, summary = review(repo, code, tests)

    assert [survivor.quote for survivor in survivors] == ["return count > 5"]
    assert "1 killed, 1 survived" in summary


@pytest.mark.heavy
def test_a_test_that_fails_without_the_mutant_kills_nothing(repo):
    tests = """\
import shop
ready = []
def test_broken(): assert not shop.is_free(60)
def test_first(): ready.append(1)
def test_needs_the_first(): assert shop.is_free(60) and ready
"""
    _, (survivor,), _ = review(repo, SHOP, tests)

    assert survivor.title == SURVIVOR.replace("every test", "every test that passed")


@pytest.mark.heavy
def test_a_hang_is_killed(repo):
    code = "def drain(items):\n    while items:\n        items.pop()\n    return not items\n"

    _, survivors, summary = review(repo, code, "import shop\ndef test_drain(): shop.drain([1])\n", mutants=1)

    assert survivors == []
    assert "1 killed, 1 not tried beyond --mutants 1" in summary


def test_what_the_budget_cuts_off_is_not_tried(repo):
    result, survivors, summary = review(repo, SHOP, TESTS, mutant_seconds=0.01)

    assert survivors == []
    assert "2 not tried in the time budget" in summary
    assert result.decision == "approve"


@pytest.mark.heavy
def test_no_mutant_runs_with_the_rule_off(repo):
    steps = []

    _, survivors, _ = review(repo, SHOP, TESTS, '[rules]\nsurviving-mutant = "off"\n', progress=steps.append)

    assert survivors == []
    assert steps
    assert not [step for step in steps if "mutant" in step]
