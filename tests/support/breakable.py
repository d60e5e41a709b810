"""A small repository that takes every kind of bug, with a fix in its history and some tests that cannot be trusted."""

import re
import shlex
import sys
from pathlib import Path

from reviewlab.engine.prove.results import get_function_name
from tests.support.repo import Repo

COMMAND = f"{shlex.quote(sys.executable)} -m pytest -q"
PRICES = '''def total(prices, discount=0):
    """What the buyer pays."""
    amount = _add_up(prices)
    return amount - discount


def _add_up(prices):
    amount = 0
    for price in prices:
        amount += price
    return amount


def is_free(prices):
    return total(prices) == 0


def never_called(prices):
    cheapest = min(prices)
    return cheapest - 1
'''
NAMES = """def tidy(name):
%s    return name.strip().lower()
"""
GUARD = '    # A form may leave it out.\n    if name is None:\n        return ""\n'
TESTS = """import datetime

import pytest

from shop.names import tidy
from shop.prices import is_free, total

SEEN = []


def test_prepares():
    SEEN.append(1)


def test_needs_the_one_before():
    assert SEEN
    assert total([4, 5], 1) == 8


@pytest.mark.parametrize(("prices", "expected"), [([1101, 2202], 3293), ([4404], 4394)])
def test_discount(prices, expected):
    assert total(prices, 10) == expected


def test_large_order():
    assert total([710001, 20002], 3) == 730000


def test_free():
    assert is_free([])


def test_not_free():
    assert not is_free([55055])


def test_tidy():
    assert tidy(" Ab ") == "ab"


def test_no_name():
    assert tidy(None) == ""


def test_two_missing_names():
    assert [tidy(None), tidy("Cd")] == ["", "cd"]


def test_fails_anyway():
    assert total([1]) == 2


@pytest.mark.parametrize("day", [str(datetime.date.today())])
def test_dated(day):
    assert total([7, 8]) == 15


def test_passes_once():
    import sys

    assert total([2], 1) == 1
    assert "reviewlab_coverage" not in sys.modules
"""


def make_repository(root):
    repo = Repo.create(root)
    repo.commit({"shop/__init__.py": "", "shop/prices.py": PRICES, "shop/names.py": NAMES % ""}, "Open the shop")
    repo.commit({"shop/names.py": NAMES % GUARD, "tests/test_shop.py": TESTS}, "Fix a crash on a missing name")
    repo.commit({"shop/names.py": (NAMES % GUARD).replace('""', "''").replace("\n", "\r\n")}, "Reformat")
    return repo


def check_text(task):
    assert set() < set(task.hidden_tests) < set(task.fail_to_pass)
    assert "Expected: " in task.description
    files = [Path(path).name for path in re.findall(r"^\+\+\+ b/(\S+)", task.bug_patch, re.M)]
    for secret in [*files, *map(get_function_name, task.hidden_tests), "_add_up"]:
        assert not re.search(rf"\b{re.escape(secret)}\b", task.description)
